package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.Browser;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// `millrace demo --console`, viewed in Chromium. It saves a screenshot as `target/console.png`.
final class DemoConsoleTest {
    @TempDir
    Path directory;

    @AutoClose
    final Browser browser = new Browser();

    @Test
    void demoShowsRunningJobAndDeletesItsFiles() throws IOException {
        try (CliProcess demo = new CliProcess.Launcher(directory, "").start("demo", "--console")) {
            demo.awaitStdout("Ctrl-C ends the demo");
            browser.open(readConsoleLink());

            browser.activateControl("load_orders");
            browser.awaitText("#rejects", "n/a");
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(browser.getText(".metric")).matches("[1-9][\\d,]* rows/s"));
            assertThat(browser.evaluate("document.querySelectorAll('.plot .line[d^=M]').length"))
                    .isEqualTo("2");

            browser.resize(1100, 1140);
            browser.saveScreenshot(Path.of("target", "console.png"));

            demo.sendSignal("STOP");
            browser.awaitText("#error", "The server is not responding.");
            assertThat(browser.evaluate("document.title")).startsWith("(!) ");
            assertThat(browser.evaluate("getComputedStyle(document.querySelector('#error')).position"))
                    .isEqualTo("sticky");
            demo.sendSignal("CONT");
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(browser.getText("#error")).isEmpty());

            demo.sendSignal("INT");
            assertThat(demo.awaitExit().exitCode()).isZero();
        }
        browser.awaitText("#error", "The server is unreachable.");
        assertThat(directory).isDirectoryNotContaining("glob:**/millrace-*");
        assertThat(browser.pageErrors).isEmpty();
        assertThat(browser.requestUrls).allMatch(url -> url.startsWith("http://127.0.0.1:") && !url.contains("?"));
    }

    private String readConsoleLink() throws IOException {
        try (var outputs = Files.newDirectoryStream(directory, "out*.txt")) {
            return Files.readString(outputs.iterator().next()).replaceFirst("(?s).*console at (\\S+).*", "$1");
        }
    }
}
