package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.assertThatInvalidJobMessage;
import static io.millrace.sql.ParserTestUtils.assertThatParseError;
import static io.millrace.sql.ParserTestUtils.parseStatements;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ScriptTest {
    private static final Statement PAUSE = new Statement.Pause("a");
    private static final Statement STOP = new Statement.Stop("b");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "PAUSE ROUTINE LOAD a;STOP ROUTINE LOAD b",
                "\uFEFFPAUSE ROUTINE LOAD a;\r\n\uFEFFSTOP ROUTINE LOAD b;\r\n",
                "-- it's; first\rPAUSE ROUTINE LOAD a; # it's; next\rSTOP ROUTINE LOAD b -- it's; last",
                "/* ; */ PAUSE /* ' */ ROUTINE # '\n LOAD a;;; STOP ROUTINE LOAD b; /* end */",
                "PAUSE\u00A0ROUTINE\u3000LOAD a\u200B;\u00A0STOP ROUTINE LOAD b\\G",
                "obclient> PAUSE ROUTINE LOAD a;\nobclient [test]> STOP ROUTINE LOAD b;\nobclient> ",
                "MySQL [test]> PAUSE ROUTINE\n    -> LOAD a;\nmysql> STOP ROUTINE LOAD b;",
                "millrace> PAUSE\r\n       -> ROUTINE LOAD a;\r\nmillrace> STOP ROUTINE LOAD b;"
            })
    void parsesScriptsWithCommentsPromptsAndUnicodeWhitespace(String script) {
        assertThat(Script.parse(script.getBytes(UTF_8)).entries())
                .extracting(Script.Entry::statement)
                .containsExactly(PAUSE, STOP);
    }

    @Test
    void entriesHaveLineNumberAndTerminator() {
        assertThat(Script.parse("-- a\r\n\r\nPAUSE ROUTINE\rLOAD a;\nSTOP ROUTINE LOAD b\\G")
                        .entries())
                .containsExactly(new Script.Entry(3, PAUSE, false), new Script.Entry(5, STOP, true));
        assertThat(parseStatements(" ; -- nothing")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES ('a;''b', 'C:\\', E'\\';', \"x;\")",
                "SELECT 'CREATE ROUTINE LOAD' /* ; */ -- ;\n FROM t",
                "SELECT doc\n  -> 'a' #> '{b}' FROM t",
                "CREATE FUNCTION f() RETURNS int AS $body$ BEGIN RETURN 1; END $body$ LANGUAGE plpgsql",
                "DO $$ BEGIN PERFORM 1; END $$",
                "CREATE TRIGGER g AFTER INSERT ON t WHEN new.end > 0 BEGIN SELECT CASE WHEN 1 THEN 2 END; SELECT 3; END",
                "BEGIN",
                "TRUNCATE routine_runs",
                "TRUNCATE routine",
                "WITH routine AS (SELECT 1) SELECT * FROM routine",
                "ALTER ROUTINE f RENAME TO g",
                "ALTER TABLE t DROP datasource",
                "CREATE TABLE routine_load (datasource text)",
                "CREATE LOCAL TEMPORARY TABLE t (a int)",
                "CREATE OR REPLACE VIEW v AS SELECT 1",
                "CREATE ROLE r",
                "CREATE DATABASE d",
                "SHOW ALL",
                "SHOW DateStyle"
            })
    void passThroughStatementIsUnchanged(String sql) {
        assertThat(parseStatements(sql + ";STOP ROUTINE LOAD b")).containsExactly(new Statement.PassThrough(sql), STOP);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CRATE ROUTINE LOAD j", "CREATE ROUTNE LOAD j", "CREATE ROUTINE j", "CREATE LOAD j",
                        "CREATE ROUTINE_LOAD j",
                "ALTER ROUTINELOAD j", "CREATE OR REPALCE DATASOURCE d", "CRAETE DATASOURCE d", "CREATE DATA SOURCE d",
                        "ALTER DATASOURCE d"
            })
    void misspelledStatementIsNotPassedThrough(String start) {
        assertThatParseError(start + " ('password' = 'hunter2')").startsWith("Line 1, column ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (a int)\nCREATE ROUTINE LOAD j ON t FROM STREAM ()",
                "DELETE FROM t\nALTER ROUTINE LOAD FOR j RESET",
                "DELETE FROM t\nCREATE DATASOURCE d (a = 1)",
                "PAUSE ROUTINE LOAD FOR a\nRESUME ROUTINE LOAD FOR a",
                "CREATE ROUTINE LOAD j ON t FROM STREAM ()\nCREATE TABLE u (a int)"
            })
    void missingSemicolonIsReported(String script) {
        assertThatParseError(script).startsWith("Line 2, column 1: a semicolon is missing before this statement.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/* note", "SELECT 'a", "SELECT \"a", "DO $$ BEGIN"})
    void unterminatedQuoteOrCommentIsReported(String start) {
        assertThatParseError(start + ";\nSTOP ROUTINE LOAD b;")
                .startsWith("Line 1, ")
                .contains("unterminated quote or comment");
    }

    @Test
    void scriptIsCompleteOnlyAfterTerminator() {
        assertThat(new String[] {
                    "",
                    "-- a",
                    "SELECT 1; -- a",
                    "SHOW ROUTINE LOAD\\G",
                    "ALTER ROUTINE LOAD j FROM STREAM (FORMAT (ESCAPE = '\\'));"
                })
                .allMatch(Script::isComplete);
        assertThat(new String[] {
                    "SELECT 1", "SELECT ';", "SELECT 1 -- ;", "/* ;", "SELECT 1; SELECT", "STOP ROUTINE LOAD 'a\\';"
                })
                .noneMatch(Script::isComplete);
    }

    @Test
    void nonUtf8EncodingIsReported() {
        assertThat(List.of(
                        "SELECT 'é'".getBytes(ISO_8859_1), "SELECT 1".getBytes(UTF_16), "SELECT 1".getBytes(UTF_16LE)))
                .allSatisfy(bytes ->
                        assertThatInvalidJobMessage(() -> Script.parse(bytes)).contains("UTF-8"));
    }

    @Test
    void lengthIsLimited() {
        assertThat(parseStatements("STOP ROUTINE LOAD b;" + " ".repeat(Script.MAX_BYTES - 20)))
                .containsExactly(STOP);
        assertThatParseError(" ".repeat(Script.MAX_BYTES + 1)).contains("longer than 16 MiB");
    }

    @Test
    void manyCommentsDoNotOverflowStack() {
        assertThat(parseStatements("-- a\n".repeat(50_000) + "STOP" + "/**/ ".repeat(50_000) + "ROUTINE LOAD b"))
                .containsExactly(STOP);
    }
}
