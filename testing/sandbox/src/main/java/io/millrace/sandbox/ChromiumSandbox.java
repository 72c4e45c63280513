package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Debian's Chromium in headless mode, with an empty profile. It can resolve no host other than loopback.
public final class ChromiumSandbox implements AutoCloseable {
    private static final Duration STARTUP_TIMEOUT = Duration.ofMinutes(1);
    private static final List<String> FLAGS = List.of(
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-dev-shm-usage",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + SystemUtils.LOOPBACK,
            "--remote-debugging-port=0");

    private final ProcessReaper reaper;
    private final URI devToolsUri;

    private ChromiumSandbox(PackageBinaries binaries, Path directory) throws IOException, InterruptedException {
        Process browser = launchBrowser(binaries, directory);
        // Child processes also write to the profile, so the whole process group is killed.
        reaper = new ProcessReaper(directory, List.of("sh", "-c", "kill -KILL -" + browser.pid()));
        try {
            devToolsUri = awaitDevTools(browser, directory);
        } catch (IOException | InterruptedException e) {
            reaper.close();
            throw e;
        }
    }

    /// Starts the installed Chromium. If none is installed, downloads the Debian package once and starts that.
    public static ChromiumSandbox start() {
        PackageBinaries binaries = PackageBinaries.of(
                "chromium",
                root -> Optional.of(root.resolve("usr/lib/chromium"))
                        .filter(bin -> Files.isExecutable(bin.resolve("chromium"))));
        return callUnchecked(
                "start Chromium", () -> new ChromiumSandbox(binaries, SystemUtils.createTempDirectory("chromium")));
    }

    /// Returns the WebSocket endpoint of the DevTools protocol.
    public URI getDevToolsUri() {
        return devToolsUri;
    }

    @Override
    public void close() {
        reaper.close();
    }

    private static Process launchBrowser(PackageBinaries binaries, Path directory) throws IOException {
        var command = new ArrayList<>(
                List.of("setsid", binaries.binDirectory().resolve("chromium").toString()));
        command.addAll(FLAGS);
        command.add("--user-data-dir=" + directory.resolve("profile"));
        if (SystemUtils.isRoot()) {
            // Chromium does not start as root without this flag.
            command.add("--no-sandbox");
        }
        var builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile());
        builder.environment().clear();
        builder.environment().put("HOME", directory.toString());
        builder.environment().put("TMPDIR", directory.toString());
        if (!binaries.libraryDirectories().isEmpty()) {
            builder.environment()
                    .put(
                            "LD_LIBRARY_PATH",
                            binaries.libraryDirectories().stream()
                                    .map(libraries -> libraries + ":" + libraries.resolve("pulseaudio"))
                                    .collect(joining(":")));
            // The machine may have no fonts other than the downloaded ones.
            Path fonts = Files.writeString(directory.resolve("fonts.conf"), """
                    <fontconfig>
                      <dir>/usr/share/fonts</dir> <dir>%s</dir> <cachedir>%s</cachedir>
                      <include ignore_missing="yes">/etc/fonts/conf.d</include>
                    </fontconfig>
                    """.formatted(
                    binaries.binDirectory().resolve("../../share/fonts").normalize(), directory.resolve("fonts")));
            builder.environment().put("FONTCONFIG_FILE", fonts.toString());
        }
        return builder.start();
    }

    private static URI awaitDevTools(Process browser, Path directory) throws IOException, InterruptedException {
        Path portFile = directory.resolve("profile/DevToolsActivePort");
        long deadline = System.nanoTime() + STARTUP_TIMEOUT.toNanos();
        do {
            List<String> lines = Files.exists(portFile) ? Files.readAllLines(portFile) : List.of();
            if (lines.size() == 2) {
                return URI.create("ws://%s:%s%s".formatted(SystemUtils.LOOPBACK, lines.getFirst(), lines.getLast()));
            }
        } while (!browser.waitFor(Duration.ofMillis(20)) && System.nanoTime() < deadline);
        throw new IOException("DevTools did not start. Install Chromium with 'sudo apt-get install chromium'. Log: "
                + Files.readString(directory.resolve("log")));
    }
}
