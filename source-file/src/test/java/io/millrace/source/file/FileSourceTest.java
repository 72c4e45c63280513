package io.millrace.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Context;
import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.testkit.RecordingFeed;
import io.millrace.testkit.RecordingFeed.ReceivedMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class FileSourceTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *.csv          | a.csv [b].csv
            **/*.csv       | a.csv [b].csv in/c.csv in/deep/d.csv
            */?.{csv,txt}  | in/c.csv in/e.txt
            in/../a.csv    | a.csv
            \\[b\\].csv    | [b].csv
            .*.csv         | .draft.csv
            """)
    void globFollowsShellSemantics(String glob, String expected) throws IOException {
        for (String name : List.of("a.csv", "[b].csv", ".draft.csv", "in/c.csv", "in/deep/d.csv", "in/e.txt")) {
            writeFile(name, "");
        }

        assertThat(createSource(glob).start(Set.of()).keySet())
                .map(split -> directory.relativize(Path.of(split.id())).toString())
                .containsExactlyInAnyOrder(expected.split(" ", -1));
    }

    @Test
    void relativePathIsStoredAsAbsolute() {
        assertThat(Settings.NONE
                        .with("path", "data/*.csv")
                        .normalizeKeys(FileSource.OPTIONS)
                        .values()
                        .get("path"))
                .containsExactly(Path.of("data/*.csv").toAbsolutePath().toString());
    }

    @Test
    void globWithoutMatchesIsRejected() {
        assertThatThrownBy(() -> createSource("*.csv").start(Set.of())).hasMessageContaining("No file matches");
        assertThatThrownBy(() -> createSource("").start(Set.of())).hasMessageContaining("The path is a directory");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeFileResumesAtAnyRecord(boolean gzipped) throws IOException {
        List<String> lines = IntStream.range(0, 40_000)
                .mapToObj(i -> i + "x".repeat(i == 20_000 ? 3 << 20 : 60) + "\n")
                .toList();
        writeFile(
                "big",
                gzipped
                        ? compressText(String.join("", lines))
                        : String.join("", lines).getBytes(UTF_8));
        Source source = createSource("big");

        List<ReceivedMessage> all =
                RecordingFeed.readAll(source, source.start(Set.of())).getMessages();

        assertThat(all).map(ReceivedMessage::value).isEqualTo(lines);
        for (int first : List.of(0, 1, 16_300, 20_000, 20_001, 39_999)) {
            ReceivedMessage message = all.get(first);
            assertThat(RecordingFeed.readAll(source, Map.of(message.split(), message.position()))
                            .getValues())
                    .isEqualTo(lines.subList(first, lines.size()));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a/b/ | a/b/   | ''
            a/b/ | a/b/c/ | c/
            a/b  | a/b/   | ''
            a/b  | a/b/c  | c
            """)
    void appendedContentIsRead(String before, String after, String expectedAppended) throws IOException {
        Map<Split, Position> committedPositions = readAll(before.replace('/', '\n'));
        writeFile("f", after.replace('/', '\n'));

        RecordingFeed feed = RecordingFeed.readAll(createSource("f"), committedPositions);

        assertThat(String.join("", feed.getValues())).isEqualTo(expectedAppended.replace('/', '\n'));
        assertThat(((Gauge) createSource("f")).lag(feed.getPositions()).values())
                .containsExactly(0L);
    }

    @ParameterizedTest
    @CsvSource({"a/b/, a/x/", "a/b/, a/", "a/b/, x/a/b/", "a/b, a/bc/"})
    void changeInTheReadPrefixIsDetected(String before, String after) throws IOException {
        Map<Split, Position> committedPositions = readAll(before.replace('/', '\n'));
        writeFile("f", after.replace('/', '\n'));

        assertThatThrownBy(() -> RecordingFeed.readAll(createSource("f"), committedPositions))
                .hasMessageContainingAll("has changed", "'file_offsets' = 'OFFSET_BEGINNING'")
                .satisfies(error ->
                        assertDataLoss(error, Remediation.Action.REWIND_SPLITS, Remediation.Action.ADVANCE_SPLITS));
    }

    @Test
    void onlyAFinishedFileMayBeDeleted() throws IOException {
        Map<Split, Position> finished = readAll("a\n");
        Map<Split, Position> unread = createSource("f").start(Set.of());
        Files.delete(directory.resolve("f"));

        assertThat(RecordingFeed.readAll(createSource("f"), finished).getValues())
                .isEmpty();
        assertThatThrownBy(() -> RecordingFeed.readAll(createSource("f"), unread))
                .hasMessageContainingAll("no longer exists", "OFFSET_END")
                .satisfies(
                        error -> assertDataLoss(error, Remediation.Action.RESUME, Remediation.Action.ADVANCE_SPLITS));
    }

    @Test
    void truncatedGzipIsReported() throws IOException {
        byte[] complete = compressText("a\nb\n");
        writeFile("f", Arrays.copyOf(complete, complete.length - 4));

        assertThatThrownBy(() -> RecordingFeed.readAll(
                        createSource("f"), createSource("f").start(Set.of())))
                .hasMessageContaining("truncated or corrupt gzip");
    }

    @Test
    void recordOverTheSizeLimitIsRejected() {
        assertThatThrownBy(() -> readAll("a\n" + "x".repeat(17 << 20)))
                .hasMessageContainingAll("line 2", "longer than 16 MiB");
    }

    private Map<Split, Position> readAll(String content) throws IOException {
        writeFile("f", content);
        return RecordingFeed.readAll(createSource("f"), createSource("f").start(Set.of()))
                .getPositions();
    }

    private static void assertDataLoss(Throwable failure, Remediation.Action... expectedActions) {
        var error = (MillraceException) failure;
        assertThat(error.getErrorCode()).isEqualTo(ErrorCode.SOURCE_DATA_LOSS);
        assertThat(error.getRemediations()).extracting(Remediation::action).containsExactly(expectedActions);
    }

    private Source createSource(String glob) {
        return FilePlugin.FACTORY.create(new Context(
                "j", Settings.NONE.with("path", directory + "/" + glob).with("line_idle_timeout", "0"), _ -> {}));
    }

    private void writeFile(String name, String content) throws IOException {
        writeFile(name, content.getBytes(UTF_8));
    }

    /// Backdates the file, so that no reader waits for the write quiet period.
    private void writeFile(String name, byte[] content) throws IOException {
        Path file = directory.resolve(name);
        Files.createDirectories(file.getParent());
        Files.setLastModifiedTime(
                Files.write(file, content), FileTime.from(Instant.now().minusSeconds(10)));
    }

    private static byte[] compressText(String text) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
