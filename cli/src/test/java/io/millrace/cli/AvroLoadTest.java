package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import io.millrace.sandbox.StubSchemaRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// `millrace load` with Avro container files.
final class AvroLoadTest {
    private static final Schema SCHEMA = new Schema.Parser().parse("""
            {"type": "record", "name": "Order", "fields": [
              {"name": "id", "type": "int"},
              {"name": "day", "type": {"type": "int", "logicalType": "date"}},
              {"name": "tags", "type": {"type": "array", "items": "string"}},
              {"name": "extra", "type": ["null", {"type": "map", "values": "long"}]}]}""");
    private static final int RECORDS_PER_BLOCK = 10;

    @TempDir
    Path directory;

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    private Path file;

    @BeforeEach
    void createTable() {
        file = directory.resolve("orders");
        fixture.execute(
                "CREATE TABLE t (id INT CONSTRAINT allowed CHECK (id <> 15), day DATE, tags TEXT[], extra JSONB)");
    }

    @Test
    void detectsTheFormatAndReplaysARejectedRecord() throws IOException {
        writeFile(encodeFile(30, "a,b"));

        assertThat(runLoad(1).stderr()).contains("line 15");
        assertThat(runLoad(0, "--max-errors", "1").stdout()).contains("19 rows loaded", "1 rejected");
        fixture.execute("ALTER TABLE t DROP CONSTRAINT allowed");
        runLoad(0, "--max-errors", "1");

        assertThat(fixture.queryRows("SELECT count(*), count(DISTINCT id) FROM t"))
                .containsExactly("30|30");
        assertThat(fixture.queryRows("SELECT day, tags[1], extra FROM t WHERE id = 15"))
                .containsExactly("1970-01-16|a,b|{\"n\": 15}");
    }

    @Test
    void registryOutageLoadsNothingAndTheSameCommandSucceedsAfterIt() throws IOException {
        writeFile(encodeFile(10, "a"));
        try (var registry = StubSchemaRegistry.start()) {
            String[] flags = {"--format", "avro", "--max-errors", "10", "-o", "schema_registry_url=" + registry.getUrl()
            };
            registry.setFailure(StubSchemaRegistry.Response.of(503, ""));
            assertThat(runLoad(1, flags).stderr()).contains("is unavailable (HTTP 503)");
            assertThat(fixture.queryRows("SELECT count(*) FROM t")).containsExactly("0");

            registry.setFailure(null);
            assertThat(runLoad(0, flags).stdout()).contains("10 rows loaded");
        }
    }

    @Test
    void rejectedRecordIsShownAsJson() throws IOException {
        writeFile(encodeFile(15, "é"));
        String expectedJson = "{\"id\":15,\"day\":\"1970-01-16\",\"tags\":[\"é\"],\"extra\":{\"n\":15}}";

        assertThat(runLoad(1).stderr()).contains(expectedJson);
        String hint = runLoad(0, "--max-errors", "1").stderr();

        assertThat(fixture.showJob(hint.replaceFirst("(?s).*sql -e '(.*)'.*", "$1")))
                .containsEntry("Row", expectedJson);
    }

    @Test
    void truncatedFileFailsAndContinuesOnceItIsComplete() throws IOException {
        byte[] content = encodeFile(14, "a");
        writeFile(Arrays.copyOf(content, content.length - 20));

        assertThat(runLoad(1).stderr()).contains("line 11", "The Avro file is truncated");
        writeFile(content);
        runLoad(0);

        assertThat(fixture.queryRows("SELECT count(*), count(DISTINCT id) FROM t"))
                .containsExactly("14|14");
    }

    @Test
    void rewrittenVersionOfAnUnfinishedFileIsNotLoadedTwice() throws IOException {
        writeFile(encodeFile(30, "a"));
        runLoad(1);
        fixture.execute("ALTER TABLE t DROP CONSTRAINT allowed");
        writeFile(encodeFile(14, "a"));

        assertThat(runLoad(1).stderr()).contains("has changed", "--again");
        assertThat(fixture.countRows()).isEqualTo(10);
    }

    @Test
    void loadsLargeBlockAndReportsOneBeyondTheLimit() throws IOException {
        writeFile(encodeFile(1, "x".repeat(3 << 20)));
        runLoad(0);
        file = directory.resolve("larger");
        writeFile(encodeFile(1, "x".repeat(16 << 20)));

        assertThat(runLoad(1).stderr()).contains("The block is larger than 16 MiB");
        assertThat(fixture.queryRows("SELECT length(tags[1]) FROM t")).containsExactly(Integer.toString(3 << 20));
    }

    @Test
    void createsTheTable() throws IOException {
        fixture.execute("DROP TABLE t");
        writeFile(encodeFile(2, "a"));
        runLoad(0, "--create");

        assertThat(fixture.queryRows("SELECT id + 1, day + 1 FROM t ORDER BY id"))
                .containsExactly("2|1970-01-03", "3|1970-01-04");
    }

    @Test
    void csvFormatNamesTheActualFormat() throws IOException {
        writeFile(encodeFile(1, "a"));

        assertThat(runLoad(2, "--format", "csv").stderr()).contains("is an Avro container file");
    }

    /// Each file has another sync marker.
    private static byte[] encodeFile(int recordCount, String tag) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var writer = new DataFileWriter<>(new GenericDatumWriter<>()).create(SCHEMA, out)) {
            for (int id = 1; id <= recordCount; id++) {
                writer.append(new GenericRecordBuilder(SCHEMA)
                        .set("id", id)
                        .set("day", id)
                        .set("tags", List.of(tag))
                        .set("extra", Map.of("n", (long) id))
                        .build());
                if (id % RECORDS_PER_BLOCK == 0) {
                    writer.sync();
                }
            }
        }
        return out.toByteArray();
    }

    /// A reader waits for the remainder of a file that was modified just now.
    private void writeFile(byte[] content) throws IOException {
        Files.setLastModifiedTime(
                Files.write(file, content), FileTime.from(Instant.now().minusSeconds(5)));
    }

    private CliProcess.Result runLoad(int expectedExitCode, String... flags) {
        CliProcess.Result result = InProcessCli.runCommand(
                new CliProcess.Launcher(directory, fixture.url),
                Stream.concat(Stream.of("load", file.toString(), "--table", "t"), Stream.of(flags))
                        .toArray(String[]::new));
        assertThat(result.exitCode()).as(result.stderr()).isEqualTo(expectedExitCode);
        return result;
    }
}
