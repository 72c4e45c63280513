package io.millrace.source.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class FileRotationTest {
    @TempDir
    Path directory;

    private FileJobFixture job;

    @BeforeEach
    void createJob() {
        job = new FileJobFixture(directory);
    }

    @AfterEach
    void closeJob() {
        job.close();
    }

    @ParameterizedTest
    @CsvSource({
        "app.log*, app.log.1",
        "app.log, app.log.1",
        "app.log, old/app.log",
        "*.log, app-1.log",
        "app.log, app.log.bak"
    })
    void renameRotationLoadsEachLineOnce(String glob, String rotatedName) throws IOException {
        loadLog(glob);
        job.appendLines("app.log", "c/");
        job.moveFile("app.log", rotatedName);
        job.writeFile("app.log", "#/e/");
        job.loadFiles();
        job.appendLines(rotatedName, "d/");
        job.restartJob();
        job.loadFiles();

        assertThat(job.rows).containsExactlyInAnyOrder("a", "b", "c", "d", "e");
        assertThat(job.getLagBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"app.log*", "app.log"})
    void newFileAfterRotationIsNewEvenWithIdenticalContent(String glob) throws IOException {
        loadLog(glob);
        job.moveFile("app.log", "app.log.1");
        job.writeFile("app.log", "#/a/b/");
        job.loadFiles();

        assertThat(job.rows).containsExactly("a", "b", "a", "b");
    }

    /// The job polls, discovers or restarts at random points, also between the renames of one rotation.
    @ParameterizedTest
    @CsvSource({"app.log*, 1", "app.log*, 2", "app.log*, 3", "app.log, 4", "app.log, 5", "app.log, 6"})
    void randomRotationsLoadEachLineOnce(String glob, long seed) throws IOException {
        var random = new Random(seed);
        var expected = new ArrayList<>(List.of("a", "b"));
        loadLog(glob);
        for (int generation = 0; generation < 8; generation++) {
            for (int index = generation; index >= 0; index--) {
                job.moveFile(index == 0 ? "app.log" : "app.log." + index, "app.log." + (index + 1));
                runRandomStep(random);
            }
            job.writeFile("app.log", random.nextBoolean() ? "#/" : "");
            runRandomStep(random);
            for (int count = random.nextInt(3); count > 0; count--) {
                expected.add("row" + expected.size());
                job.appendLines("app.log", expected.getLast() + "/");
                runRandomStep(random);
            }
        }
        job.loadFiles();

        assertThat(job.rows).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void renamedPartFileContinues() throws IOException {
        job.writeFile("x.csv.part", "#/a/");
        job.defineJob("x.*");
        job.loadFiles();
        job.appendLines("x.csv.part", "b/");
        job.moveFile("x.csv.part", "x.csv");
        job.defineJob("x.*");
        job.loadFiles();

        assertThat(job.rows).containsExactly("a", "b");
    }

    @Test
    void copytruncateAndCompressionOutsideTheGlobAreFollowed() throws IOException {
        loadLog("app.log");
        job.appendLines("app.log", "c/");
        job.copyFile("app.log", "app.log.1");
        job.writeFile("app.log", "#/d/e/f/g/");
        job.loadFiles();
        job.appendLines("app.log", "h/");
        job.moveFile("app.log", "app.log.2");
        job.compressFile("app.log.2");
        job.loadFiles();

        assertThat(job.rows).containsExactly("a", "b", "c", "d", "e", "f", "g", "h");
    }

    @Test
    void compressedRotationThatKeepsOnlyTheStemIsFollowed() throws IOException {
        loadLog("app.log");
        job.appendLines("app.log", "c/");
        job.moveFile("app.log", "app-2026-01-05.log");
        job.compressFile("app-2026-01-05.log");
        job.writeFile("app-errors.log", "#/x/");
        job.writeFile("app.log", "#/d/");
        job.loadFiles();

        assertThat(job.rows).containsExactlyInAnyOrder("a", "b", "c", "d");
    }

    @Test
    void copytruncateInsideTheGlobPausesUntilContentSuffices() throws IOException {
        loadLog("app.log*");
        job.appendLines("app.log", "c/");
        job.copyFile("app.log", "app.log.1");
        job.writeFile("app.log", "#/d/");

        assertThatThrownBy(job::loadFiles)
                .hasMessageContainingAll("app.log.1 starts with", "'file_identity' = 'content'", "'OFFSET_BEGINNING'");
        job.defineJob("app.log*", "file_identity", "content");
        job.loadFiles();
        job.compressFile("app.log.1");
        job.loadFiles();
        assertThat(job.rows).containsExactly("a", "b", "c", "d");
    }

    @Test
    void compressedRotationPausesAndCanBeLoadedAsNew() throws IOException {
        loadLog("app.log*");
        job.compressFile("app.log");

        assertThatThrownBy(job::loadFiles).hasMessageContaining("another inode");
        job.moveFileOffset("app.log.gz", "OFFSET_BEGINNING");
        job.loadFiles();
        assertThat(job.rows).containsExactly("a", "b", "a", "b");
    }

    @Test
    void copyOfAnExistingFileStaysNewAfterTheOriginalIsDeleted() throws IOException {
        loadLog("*.log");
        job.copyFile("app.log", "copy.log");
        Files.createSymbolicLink(directory.resolve("link.log"), directory.resolve("copy.log"));
        job.loadFiles();
        job.deleteFile("app.log");
        job.appendLines("copy.log", "c/");
        job.loadFiles();

        assertThat(job.rows).containsExactly("a", "b", "a", "b", "c");
    }

    @Test
    void copyInProgressIsRecognized() throws IOException {
        loadLog("app.log*");
        Files.writeString(directory.resolve("app.log.1"), "#\na\n");
        Files.writeString(directory.resolve("app.log.2"), "#\nx\n");
        FilePosition position = job.committed.entrySet().stream()
                .map(entry -> FilePosition.decode(entry.getKey(), entry.getValue()))
                .findFirst()
                .orElseThrow();
        var knownFiles = List.of(new FileMatcher.KnownFile<>("log", position.path(), position, true));
        var match = FileMatcher.matchFiles(
                knownFiles, new Glob(directory + "/*")::listFiles, FileMatcher.IdentityMode.INODE);
        Instant writeTime =
                Files.getLastModifiedTime(directory.resolve("app.log.1")).toInstant();

        assertThat(new FileDiscovery<>(knownFiles, match).listRecentCopies(writeTime))
                .map(FileStat::getName)
                .containsExactly("app.log.1");
    }

    @ParameterizedTest
    @CsvSource({"#/, #/c/, c", "#/a/, #/c/, a c"})
    void fileThatSharesOnlyAHeaderWithADeletedOneIsNew(String first, String second, String expected)
            throws IOException {
        job.writeFile("1.csv", first);
        job.defineJob("*.csv");
        job.loadFiles();
        job.deleteFile("1.csv");
        job.writeFile("2.csv", second);
        job.loadFiles();

        assertThat(job.rows).containsExactly(expected.split(" ", -1));
    }

    @Test
    void reusedInodeWithOtherContentIsNew() throws IOException {
        loadLog("*.log");
        job.moveFile("app.log", "other.log");
        job.writeFile("other.log", "#/x/y/z/");
        job.loadFiles();

        assertThat(job.rows).containsExactly("a", "b", "x", "y", "z");
    }

    @Test
    void replacementWithoutCommonRowsIsNew() throws IOException {
        loadLog("app.log");
        job.writeFile("next", "#/c/");
        job.moveFile("next", "app.log");
        job.loadFiles();

        assertThat(job.rows).containsExactly("a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fileSavedByAnEditorContinuesUnlessALoadedRowChanged(boolean keepsBackup) throws IOException {
        loadLog("app.log");
        saveLog("#/a/b/c/", keepsBackup);
        job.loadFiles();
        saveLog("#/edited/b/c/", keepsBackup);

        assertThatThrownBy(job::loadFiles).hasMessageContaining("app.log has changed");
        assertThat(job.rows).containsExactly("a", "b", "c");
    }

    @Test
    void skippingAMissingFileDoesNotSkipItsReplacement() throws IOException {
        job.writeFile("app.log", "#/a/unterminated");
        job.defineJob("app.log");
        job.loadFiles();
        job.writeFile("next", "#/c/");
        job.moveFile("next", "app.log");

        assertThatThrownBy(job::loadFiles).hasMessageContainingAll("no longer exists", "OFFSET_END");
        job.moveFileOffset("app.log", "OFFSET_END");
        job.loadFiles();
        assertThat(job.rows).containsExactly("a", "c");
    }

    @Test
    void offsetOfAPathMovesTheFileThatIsThereNow() throws IOException {
        loadLog("app.log*");
        job.moveFile("app.log", "app.log.1");
        job.writeFile("app.log", "#/c/");
        job.loadFiles();
        job.moveFileOffset("app.log", "OFFSET_BEGINNING");
        job.loadFiles();

        assertThat(job.rows).containsExactly("a", "b", "c", "c");
    }

    @Test
    void movedDirectoryContinuesUnderANewGlob() throws IOException {
        loadLog("*.log");
        job.moveFile("app.log", "x/y/app.log");
        job.appendLines("x/y/app.log", "c/");
        job.defineJob("x/y/*.log");
        job.loadFiles();
        job.appendLines("x/y/app.log", "d/");
        job.defineJob("**/*.log");
        job.loadFiles();

        assertThat(job.rows).containsExactly("a", "b", "c", "d");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void positionWithoutIdentityContinues(boolean isRotatedBeforeUpgrade) throws IOException {
        job.writeFile("app.log", "#/a/b/");
        var checksum = new CRC32C();
        checksum.update("#\na\n".getBytes(StandardCharsets.UTF_8));
        job.committed.put(
                new Split(directory + "/app.log"), new Position("4:3:%d:4:1:0".formatted(checksum.getValue())));
        if (!isRotatedBeforeUpgrade) {
            job.loadFiles();
        }
        job.moveFile("app.log", "app.log.1");
        job.writeFile("app.log", "#/c/");
        job.loadFiles();

        assertThat(job.rows).containsExactly("b", "c");
    }

    private void loadLog(String glob) throws IOException {
        job.writeFile("app.log", "#/a/b/");
        job.defineJob(glob);
        job.loadFiles();
    }

    private void saveLog(String lines, boolean keepsBackup) throws IOException {
        job.writeFile("temporary", lines);
        if (keepsBackup) {
            job.moveFile("app.log", "app.log~");
        }
        job.moveFile("temporary", "app.log");
    }

    private void runRandomStep(Random random) {
        switch (random.nextInt(8)) {
            case 0 -> job.loadFiles();
            case 1 -> job.pollReaders();
            case 2 -> job.restartJob();
            default -> {}
        }
    }
}
