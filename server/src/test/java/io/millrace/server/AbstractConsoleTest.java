package io.millrace.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.Browser;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/// Starts a server for each test, whose console is operated in one shared Chromium. Screenshots are saved in `target`.
abstract class AbstractConsoleTest {
    static final String TOKEN = "k+e&y#1";
    static final Browser BROWSER = new Browser();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(BROWSER::close));
    }

    @TempDir
    Path directory;

    Path fileRoot;

    @AutoClose
    MillraceFixture fixture;

    @AutoClose
    ApiServer server;

    @BeforeEach
    final void startServer() throws IOException {
        fileRoot = Files.createDirectory(directory.resolve("root"));
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        server = new ApiServer(
                fixture.getMillrace(),
                new ServerAccess(ApiToken.of(TOKEN), Optional.of(ApiToken.of("read")), Optional.of(fileRoot)),
                new PrometheusExporter(false),
                "127.0.0.1",
                0);
        BROWSER.resize(1100, 900);
        BROWSER.setColorScheme("light");
        BROWSER.requestUrls.clear();
        BROWSER.pageErrors.clear();
    }

    @AfterEach
    final void assertNoPageErrorsOrExternalRequests() {
        BROWSER.open("about:blank");

        assertThat(BROWSER.pageErrors).isEmpty();
        assertThat(BROWSER.requestUrls).allMatch(url -> url.startsWith("http://127.0.0.1:") && !url.contains("?"));
    }

    final void openJobPage() {
        BROWSER.open(server.getConsoleUrl() + "&job=j");
        BROWSER.awaitText("#definition", "CREATE ROUTINE LOAD");
    }

    static void activateAndConfirm(String label, String expectedWarning) {
        BROWSER.activateControl(label);
        BROWSER.awaitText("dialog", expectedWarning);
        BROWSER.activateControl(label);
    }

    /// Makes the page poll the server now, instead of after its interval.
    static void triggerPoll() {
        var _ = BROWSER.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    }

    /// Returns the labels of the visible controls that change something, separated by commas.
    static String getVisibleActions() {
        return listTexts("main .actions > *, .note button");
    }

    /// Returns the texts of the visible elements that match `selector`, separated by commas.
    static String listTexts(String selector) {
        return BROWSER.evaluate(
                "[...document.querySelectorAll('%s')].filter(e => e.checkVisibility()).map(e => e.innerText)"
                        .formatted(selector));
    }

    static long countRequests(String endpoint) {
        return BROWSER.requestUrls.stream()
                .filter(url -> url.endsWith("/api/console/" + endpoint))
                .count();
    }

    /// Saves a screenshot at desktop and at phone width. At phone width, the page must not scroll horizontally, and
    /// each control must be at least 44 pixels high and wide.
    static void assertResponsiveLayout(String screenshotName) throws IOException {
        BROWSER.saveScreenshot(Path.of("target", "console-%s.png".formatted(screenshotName)));
        BROWSER.resize(390, 1400);
        BROWSER.saveScreenshot(Path.of("target", "console-%s-phone.png".formatted(screenshotName)));
        assertThat(BROWSER.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo("true");
        assertThat(BROWSER.evaluate("""
                [...document.querySelectorAll('a, button, select, summary, input:not([type=checkbox])')]
                  .filter(e => e.checkVisibility() && Math.min(e.offsetWidth, e.offsetHeight) < 44).map(e => e.outerHTML)""")).isEmpty();
        assertThat(BROWSER.evaluate("""
                [...document.querySelectorAll('.scroll:has(#jobs, #rejects)')].some(e => e.scrollWidth > e.clientWidth)""")).isEqualTo("false");
        BROWSER.resize(1100, 900);
    }
}
