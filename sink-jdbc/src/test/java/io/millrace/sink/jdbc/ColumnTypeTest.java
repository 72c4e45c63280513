package io.millrace.sink.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Database-specific column types. Each test creates a table with one column per case.
final class ColumnTypeTest {
    /// A column type, a valid value, a condition that the column `c` satisfies after loading it, and an invalid value.
    private record Case(String type, String validValue, String condition, String invalidValue) {}

    private static final String MARIADB = """
            TINYINT;           -128;                  c = -128;                   128
            TINYINT UNSIGNED;  255;                   c = 255;                    -1
            MEDIUMINT;         -8388608;              c = -8388608;               8388608
            INT UNSIGNED;      4294967295;            c = 4294967295;             4294967296
            BIGINT UNSIGNED;   18446744073709551615;  c = 18446744073709551615;   -1
            BOOLEAN;           yes;                   c = 1;                      maybe
            TINYINT(1);        2;                     c = 2;                      128
            BIT(1);            true;                  c = 1;                      2
            BIT(64);           18446744073709551615;  c + 0 = 18446744073709551615;  -1
            YEAR;              2024;                  c = 2024;                   24
            DECIMAL(65,30);    1.000000000000000000000000000001;  c = 1.000000000000000000000000000001;  1e40
            DECIMAL(5,2) UNSIGNED;  1.005;            c = 1.01;                   -1
            FLOAT;             0.5;                   c = 0.5;                    NaN
            DOUBLE;            1e308;                 c = 1e308;                  Infinity
            VARCHAR(1);        😀;                    hex(c) = 'F09F9880';        ab
            CHAR(1) CHARACTER SET latin1;  é;         hex(c) = 'E9';              杭
            VARBINARY(2);      é;                     hex(c) = 'C3A9';            abc
            DATETIME;          2024-01-01 10:00:00.5; c = '2024-01-01 10:00:01';  2024-02-30
            TIME(1);           10:00:00.25;           c = '10:00:00.3';           25:00
            TIMESTAMP(3) NULL; 1970-01-01 08:00:01+08;  unix_timestamp(c) = 1;    1800-01-01
            JSON;              {"a":[1,2]};           json_value(c, '$.a[1]') = 2;  {a
            ENUM('a','7');     7;                     c = '7';                    1
            ENUM('glad');      glad;                  c = 'glad';                 sad
            SET('a','b');      a,b;                   c = 'a,b';                  a,z
            UUID;              00000000-0000-0000-0000-000000000001;  c = '00000000-0000-0000-0000-000000000001';  1
            INET6;             ::1;                   c = '::1';                  x
            """;

    private static final String DUCKDB = """
            TINYINT;       -128;                  c = -128;                  128
            UTINYINT;      255;                   c = 255;                   -1
            USMALLINT;     65535;                 c = 65535;                 65536
            UINTEGER;      4294967295;            c = 4294967295;            -1
            UBIGINT;       18446744073709551615;  c = 18446744073709551615;  -1
            HUGEINT;       -1e38;                 c = -('1' || repeat('0', 38))::HUGEINT;  2e38
            UHUGEINT;      3e38;                  c::TEXT = '3' || repeat('0', 38);  4e38
            BIGNUM;        1e50;                  c::TEXT = '1' || repeat('0', 50);  1.5
            BOOLEAN;       yes;                   c;                         maybe
            DECIMAL(4,1);  -1.25;                 c = -1.3;                  1000
            DECIMAL(9,1);  1e7;                   c = 10000000;              1e8
            DECIMAL(18,1); 1e16;                  c = 10000000000000000;     1e17
            FLOAT;         NaN;                   isnan(c);                  1e39
            TIME_NS;       10:00:00.25;           c = '10:00:00.25';         25:00
            TIMESTAMP_S;   2024-01-01 10:00:00.5; c = '2024-01-01 10:00:01'; 2024-02-30
            TIMESTAMP_NS;  2024-01-01 10:00:00.5; c = '2024-01-01 10:00:00.5';  9999-01-01
            TIMESTAMPTZ;   1970-01-01 08:00:01+08;  epoch(c) = 1;            x
            INTERVAL;      2 days;                c = INTERVAL 2 DAY;        soon
            JSON;          {"a":1};               (c ->> 'a') = '1';         {a
            ENUM('glad');  glad;                  c = 'glad';                sad
            UUID;          00000000-0000-0000-0000-000000000001;  c = '00000000-0000-0000-0000-000000000001';  1
            INT[];         {1,2};                 c = [1, 2];                [1,"x"]
            INT[][];       [[1],null,[]];         c::TEXT = '[[1], NULL, []]';  [[1.5]]
            INT[2];        [1, 2];                c = [1, 2];                [1]
            TEXT[];        ["a,b",null,"null","\\u00e9\\n\\"\\\\"];  c::JSON = ['a,b', NULL, 'null', 'é' || chr(10) || '"' || chr(92)]::JSON;  a
            TEXT[];        ['it''s', b];          len(c) = 2 AND c[2] = 'b'; {"a":1}
            DECIMAL(38,3)[];  [12345678901234567890123.123];  c[1] = 12345678901234567890123.123;  [1e40]
            JSON[];        [{"a":1},"x"];         (c[1] ->> 'a') = '1' AND c[2]::TEXT = '"x"';  a
            STRUCT(a INT, b TEXT);  {"b":"x\\ty","a":1};  c.a = 1 AND c.b = 'x' || chr(9) || 'y';  {"z":1}
            STRUCT(j JSON, "a ,b" TEXT, n INT[]);  {"j":{"n":1,"s":"1"},"A ,b":{"n":[1]},"n":[1]};  c.j::TEXT = '{"n":1,"s":"1"}' AND c."a ,b" = '{"n":[1]}';  {"n":[1.5]}
            STRUCT(j JSON)[];  [{"j":"123"}];     c[1].j::TEXT = '"123"';    [{"z":1}]
            MAP(TEXT, TEXT);  {"k":{"n":1}};      c['k'] = '{"n":1}';        x
            TEXT[];        [[1,2]];               c = ['[1,2]'];             x
            DATE[];        ["2024-01-05T00:00:00"];  c[1] = '2024-01-05';    ["2024-01-05 00:00:01"]
            TIMESTAMP[];   ["2024-01-05T10:00:00Z"]; hour(c[1]) = 10;        ["2024-01-05T10:00:00+02:00"]
            STRUCT(a INT, f FLOAT);  {'a': 1, f: 0.5};  c.a = 1 AND c.f = 0.5;  {'a': 1.5, f: 0.5}
            STRUCT(a INT, f FLOAT);  (1, 0.5);    c.a = 1 AND c.f = 0.5;     (1, 1e39)
            STRUCT(a TEXT, b TEXT);  (,"x ""y\""");  c.a IS NULL AND c.b = 'x "y"';  (a,b,c)
            MAP(INT, FLOAT);  {1=0.5};            c[1] = 0.5;                {1.5=0.5}
            MAP(TEXT, FLOAT[]);  {'1.5'=[0.5]};   c['1.5'] = [0.5];          {a=[1e-50]}
            MAP(TEXT, INT);  {"a":1};             c['a'] = 1;                {"a":"x"}
            """;

    private static final String H2 = """
            TINYINT;       -128;                  c = -128;                  128
            BOOLEAN;       yes;                   c;                         maybe
            DECFLOAT;      1.25;                  c = 1.25;                  x
            REAL;          0.5;                   c = 0.5;                   1e39
            VARBINARY(2);  é;                     c = X'C3A9';               abc
            TIME;          10:00:00.5;            c = TIME '10:00:01';       25:00
            TIMESTAMP WITH TIME ZONE;  2024-01-01 08:00+08;  c = TIMESTAMP WITH TIME ZONE '2024-01-01 00:00:00Z';  x
            INTERVAL DAY;  2;                     c = INTERVAL '2' DAY;      soon
            JSON;          {"a":1};               c = JSON '{"a":1}';        {a
            ENUM('glad');  glad;                  c = 'glad';                sad
            UUID;          00000000-0000-0000-0000-000000000001;  c = UUID '00000000-0000-0000-0000-000000000001';  1
            INT ARRAY;     {1,2};                 c = ARRAY[1, 2];           [1.5]
            VARCHAR(3) ARRAY;  ["a,b",null];      c[1] = 'a,b' AND c[2] IS NULL;  ["abcd"]
            VARCHAR(4) ARRAY;  {007,"a b"};       c[1] = '007' AND c[2] = 'a b';  {0,abcde}
            """;

    private static final String POSTGRES = """
            INT[];      {1,2};            c = ARRAY[1, 2];             [1.5]
            INT[];      [0:1]={1,2};      c[0] = 1;                    [1,
            INT[][];    [[1,2],[3,null]]; c = '{{1,2},{3,NULL}}';      [[1],[2,3]]
            TEXT[];     ["a,b",null,"null","\\u00e9\\n\\"\\\\",{"a":1}];  c = ARRAY['a,b', NULL, 'null', 'é' || chr(10) || '"' || chr(92), '{"a":1}'];  ["\\u0000"]
            TEXT[];     [];               c = '{}';                    ["\\ud800"]
            DATE[];     {2024-01-05};     c[1] = '2024-01-05';         {2024-01-05 10:00}
            TIMESTAMP[];  ["2024-01-05T10:00:00Z"];  c[1] = '2024-01-05 10:00';  ["2024-01-05T10:00:00+02:00"]
            NUMERIC[];  [12345678901234567890123.123];  c[1] = 12345678901234567890123.123;  ["x"]
            JSONB[];    [{"a":1},"x",[1]];  c = ARRAY['{"a":1}', '"x"', '[1]']::jsonb[];  {x}
            JSONB;      [1,2];            c = '[1, 2]';                [1,
            """;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "MARIADB, ''",
        "MARIADB, REPLACE",
        "DUCKDB, ''",
        "DUCKDB, REPLACE",
        "H2, ''",
        "H2, REPLACE",
        "POSTGRES, REPLACE"
    })
    void eachTypeLoadsAValidValueAndRejectsAnInvalidOne(TestDatabase database, String mode) {
        List<Case> cases = parseCases(database);
        try (var fixture = new MillraceFixture(database.createDatabase(directory))) {
            String columns = IntStream.range(0, cases.size())
                    .mapToObj(i -> "c%d %s".formatted(i, cases.get(i).type()))
                    .collect(joining(", "));
            fixture.execute("""
                    CREATE TABLE t (id INT PRIMARY KEY, %s);
                    CREATE ROUTINE LOAD j ON t %s PROPERTIES ('max_error_number' = '99')
                    FROM STREAM (TYPE = 'memory', FORMAT = (FIELD_DELIMITER = '|', ESCAPE = ''))""".formatted(columns, mode));
            String validRow = cases.stream().map(Case::validValue).collect(joining("|"));
            fixture.load("-1|" + "|".repeat(cases.size() - 1), "-2|" + validRow);
            List<String> invalidRows = IntStream.range(0, cases.size())
                    .mapToObj(
                            i -> i + "|".repeat(i + 1) + cases.get(i).invalidValue() + "|".repeat(cases.size() - 1 - i))
                    .toList();
            fixture.memorySource.append("s", invalidRows.toArray(String[]::new));
            fixture.load("-3|" + validRow);

            assertThat(fixture.getMillrace().rejects("j", 99).stream()
                            .map(reject -> new String(reject.copyRawBytes(), UTF_8)))
                    .as("%s", fixture.getMillrace().rejects("j", 1))
                    .containsExactlyElementsOf(invalidRows);
            assertThat(IntStream.range(0, cases.size()))
                    .allSatisfy(i -> assertThat(
                                    fixture.queryRows("SELECT count(*) FROM (SELECT c%d AS c FROM t) x WHERE %s"
                                            .formatted(i, cases.get(i).condition())))
                            .as("%s", cases.get(i))
                            .containsExactly("2"));
        }
    }

    private static List<Case> parseCases(TestDatabase database) {
        boolean isMySql = database.isMySql();
        return Map.of(
                        TestDatabase.MARIADB,
                        MARIADB,
                        TestDatabase.DUCKDB,
                        DUCKDB,
                        TestDatabase.H2,
                        H2,
                        TestDatabase.POSTGRES,
                        POSTGRES)
                .get(database)
                .lines()
                .map(line -> line.split("; +", -1))
                .map(parts -> new Case(parts[0], parts[1], parts[2], parts[3]))
                .filter(typeCase -> !(isMySql && typeCase.type().matches("UUID|INET6")))
                .toList();
    }
}
