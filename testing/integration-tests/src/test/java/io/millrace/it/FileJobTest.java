package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class FileJobTest {
    @TempDir
    Path directory;

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @Test
    void eachFileHasItsOwnHeaderAndLaterFilesAreFound() throws IOException {
        writeFile("a.csv", "id,name\n1,a\n");
        writeFile("b.csv", "name,id\nb,2\n");
        createJob("PARALLEL 2");
        fixture.load();
        writeFile("c.csv", "ID,other,NAME\n3,x,c\n");
        writeFile("a.csv", "id,name\n1,a\n4,d\n");

        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b", "3|c", "4|d");
    }

    @Test
    void invalidRowIsLocatedByLineAndReplayedWithItsHeader() throws IOException {
        writeFile("a.csv", "name,id\n\"a\nb\",1\ntoo long,2\nc,3\n");
        createJob("");

        assertThat(fixture.loadUntilFailure()).contains("a.csv byte 16, line 4, column name");
        fixture.execute("RESUME ROUTINE LOAD FOR j SKIP ERROR");
        fixture.load();
        assertThat(fixture.getMillrace().rejects("j", 1).getFirst().copyRawBytes())
                .asString()
                .isEqualTo("too long,2");
        fixture.execute("ALTER TABLE t ALTER name TYPE TEXT; REPLAY ROUTINE LOAD ERRORS FOR j");

        assertThat(fixture.selectRows()).containsExactly("1|a\nb", "2|too long", "3|c");
    }

    @Test
    void changedFilePausesTheJobAndTheRemediationRewindsOnlyThatFile() throws IOException {
        writeFile("it's [a].csv", "id,name\n1,a\n");
        writeFile("b.csv", "id,name\n2,b\n");
        createJob("");
        fixture.load();
        writeFile("it's [a].csv", "id,name\n3,c\n");

        String reason = fixture.loadUntilFailure();
        fixture.execute(reason.substring(reason.indexOf("ALTER"), reason.indexOf(". To skip the file")));
        writeFile("b.csv", "id,name\n2,b\n4,d\n");
        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b", "3|c", "4|d");
    }

    @Test
    void deletedUnreadFilePausesTheJobAndTheRemediationSkipsIt() throws IOException {
        writeFile("a.csv", "id,name\n1,a\n");
        writeFile("b.csv", "id,name\n2,b\n");
        createJob("");
        Files.delete(directory.resolve("a.csv"));

        String reason = fixture.loadUntilFailure();
        fixture.execute(reason.substring(reason.indexOf("ALTER")));
        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("2|b");
    }

    @Test
    void parallelJobFollowsRotationsAndTheRemediationForACompressedFile() throws IOException {
        writeFile("a.csv", "id,name\n1,a\n");
        createJob("PARALLEL 3");
        fixture.load();
        writeFile("a.csv", "id,name\n1,a\n2,b\n");
        Path rotated = Files.move(directory.resolve("a.csv"), directory.resolve("a1.csv"));
        writeFile("a.csv", "id,name\n3,c\n");
        fixture.load();
        try (var out = new GZIPOutputStream(Files.newOutputStream(directory.resolve("a2.csv")))) {
            out.write((Files.readString(rotated) + "4,d\n").getBytes(UTF_8));
        }
        Files.delete(rotated);

        String reason = fixture.loadUntilFailure();
        fixture.execute(reason.substring(reason.indexOf("ALTER"), reason.indexOf(". To load it from its start")));
        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b", "3|c", "4|d");
    }

    @Test
    void runUntilCaughtUpWaitsForTheLineIdleTimeout() throws IOException {
        writeFile("a.csv", "id,name\n1,a\n2,b");
        createJob("");
        fixture.execute("PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j FROM STREAM ('line_idle_timeout' = '1')");
        fixture.execute("RESUME ROUTINE LOAD FOR j");

        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b");
    }

    @Test
    void jsonIsLoadedIntoJsonAndArrayColumns() throws IOException {
        writeFile("a.json", """
                [{"doc": {"k": [1.10]}, "tags": ["a,b", null]},
                 {"doc": "text", "tags": []},
                 {"doc": null, "tags": "{x}"}]""");
        fixture.execute("""
                CREATE TABLE t (doc JSONB, tags TEXT[]);
                CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'FILE', 'path' = '%s/a.json', FORMAT = (TYPE = 'JSON'))""".formatted(directory));

        fixture.load();

        assertThat(fixture.selectRows())
                .containsExactlyInAnyOrder("{\"k\": [1.10]}|{\"a,b\",NULL}", "\"text\"|{}", "NULL|{x}");
    }

    private void createJob(String clauses) {
        fixture.execute("""
                CREATE TABLE t (id INT, name VARCHAR(3));
                CREATE ROUTINE LOAD j ON t %s FROM STREAM (TYPE = 'FILE', 'path' = '%s/*.csv',
                    FORMAT = (FIELD_DELIMITER = ',', FIELD_OPTIONALLY_ENCLOSED_BY = '"', PARSE_HEADER = TRUE))""".formatted(clauses, directory));
    }

    private void writeFile(String name, String content) throws IOException {
        Files.writeString(directory.resolve(name), content);
    }
}
