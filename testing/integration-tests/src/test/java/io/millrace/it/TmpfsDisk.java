package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/// A tmpfs file system that can simulate a full disk. Mounting requires the privileges that
/// `testing/integration-tests/run` obtains.
record TmpfsDisk(Path directory) implements AutoCloseable {
    private static final String CAPACITY = "8g";

    static TmpfsDisk mount(Path directory) throws IOException {
        assertThat(runCommand(
                        "mount", "-t", "tmpfs", "-o", "mode=1777,size=" + CAPACITY, "tmpfs", directory.toString()))
                .isEmpty();
        return new TmpfsDisk(directory);
    }

    /// Shrinks the file system to its used size. Retries, because a concurrent write makes the resize fail.
    void exhaustSpace() {
        MillraceFixture.waitUntilAsserted(() -> {
            var store = Files.getFileStore(directory);
            assertThat(resize(String.valueOf(store.getTotalSpace() - store.getUnallocatedSpace())))
                    .isEmpty();
        });
    }

    void restoreCapacity() throws IOException {
        assertThat(resize(CAPACITY)).isEmpty();
    }

    @Override
    public void close() throws IOException {
        assertThat(runCommand("umount", "--lazy", directory.toString())).isEmpty();
    }

    private String resize(String size) throws IOException {
        return runCommand("mount", "--options-mode=ignore", "-o", "remount,size=" + size, directory.toString());
    }

    /// Returns the output of `command`, which is empty unless it failed.
    private static String runCommand(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }
}
