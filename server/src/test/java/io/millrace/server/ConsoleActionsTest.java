package io.millrace.server;

import static io.millrace.fixtures.MillraceFixture.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.MillraceFixture;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The actions on a job's page.
final class ConsoleActionsTest extends AbstractConsoleTest {
    @Test
    void invalidRowIsSkippedAndReplayedAfterAlter() throws IOException {
        fixture.createJob("name TEXT, id INT", "");
        fixture.loadUntilFailure("ann,1", "😀 7.5,7.5", "cy,3");
        fixture.getMillrace().startAll();
        openJobPage();

        assertThat(BROWSER.evaluate("location.href")).isEqualTo(server.getUrl() + "/#job=j");
        assertThat(BROWSER.getText("#reason"))
                .contains("offset 1, line 1, column id: '7.5'")
                .doesNotContain("SKIP ERROR");
        assertThat(BROWSER.getText("#splits")).isEqualToIgnoringWhitespace("s 0 1 2");
        assertThat(getVisibleActions()).isEqualTo("Alter,Resume,Skip invalid row,Stop");
        assertResponsiveLayout("failed");
        assertThat(captureBackgroundColor("dark")).isNotEqualTo(captureBackgroundColor("light"));

        BROWSER.activateControl("Skip invalid row");
        BROWSER.awaitText("dialog", "will be rejected");
        assertResponsiveLayout("confirmation");
        BROWSER.activateControl("Cancel");
        assertThat(fixture.showJob()).containsEntry("State", "PAUSED");
        activateAndConfirm("Skip invalid row", "will be rejected");
        BROWSER.awaitText("mark", "7.5");
        assertThat(BROWSER.evaluate("document.querySelector('mark').previousSibling.data"))
                .isEqualTo("😀 7.5,");

        BROWSER.activateControl("Replay");
        BROWSER.awaitText("#rejects-outcome.warning", "0 loaded, 0 filtered, 0 ignored, 1 still rejected");

        BROWSER.activateControl("Alter");
        BROWSER.fillField("ALTER statement", "ALTER ROUTINE LOAD FOR j COLUMNS (name, exact, id = floor(exact))");
        assertResponsiveLayout("alter");
        BROWSER.activateControl("Apply");
        BROWSER.awaitText("#outcome", "Altered the job j.");
        assertThat(BROWSER.getText("#outcome")).doesNotContain("RESUME");
        assertThat(BROWSER.getText("#definition")).contains("floor(");
        assertThat(fixture.showJob()).containsEntry("State", "RUNNING");

        BROWSER.activateControl("Replay");
        BROWSER.awaitText("#rejects-outcome", "Replayed: 1 loaded");
        BROWSER.awaitText("#reject-summary", "No rejected rows.");
        waitUntilAsserted(() -> assertThat(fixture.selectRows()).containsExactly("ann|1", "cy|3", "😀 7.5|7"));
    }

    @Test
    void failedAlterKeepsJobRunningAndResetRequiresConfirmation() {
        fixture.createJob("id INT", "");
        fixture.load("1");
        openJobPage();

        BROWSER.activateControl("Alter");
        BROWSER.fillField("ALTER statement", "ALTER ROUTINE LOAD FOR j WHERE missing > 0");
        BROWSER.activateControl("Apply");
        BROWSER.awaitText("#alter-outcome.error", "missing");
        assertThat(fixture.showJob()).containsEntry("State", "RUNNING");

        BROWSER.fillField("ALTER statement", "ALTER ROUTINE LOAD FOR j RESET");
        activateAndConfirm("Apply", "will discard its progress");
        BROWSER.awaitText("#outcome", "Altered");
        assertThat(BROWSER.getText("#splits")).isEqualToIgnoringWhitespace("s – 0 1");
    }

    @Test
    void secondClickOfDoubleClickIsIgnored() {
        fixture.createJob("id INT", "");
        openJobPage();

        BROWSER.clickButton("Pause", 1);
        BROWSER.awaitText("#outcome", "Paused the job j.");
        BROWSER.clickButton("Resume", 2);

        assertThat(BROWSER.getText("#outcome")).isEqualTo("Paused the job j.");
        assertThat(BROWSER.getText(":focus")).isEqualTo("Resume");
        assertThat(countRequests("execute")).isOne();
    }

    @Test
    void replayThatCouldOverwriteRowsMustBeForcedAndConfirmed() {
        fixture.createJob("id INT PRIMARY KEY", "REPLACE PROPERTIES ('max_error_number' = '1')");
        fixture.load("x");
        openJobPage();

        BROWSER.clickButton("Replay", 1);
        BROWSER.awaitText("#rejects-outcome.error", "overwrite");
        BROWSER.clickButton("Force replay", 2);
        assertThat(BROWSER.getText("#rejects-outcome")).contains("overwrite").doesNotContain("FORCE");

        activateAndConfirm("Force replay", "will overwrite a newer row");
        BROWSER.awaitText("#rejects-outcome", "1 still rejected");
    }

    @Test
    void successNoteIsRemovedWhenJobFailsAgain() {
        fixture.createJob("id INT", "");
        fixture.loadUntilFailure("x");
        openJobPage();
        BROWSER.activateControl("Resume");
        BROWSER.awaitText("#outcome", "Resumed the job j.");

        fixture.loadUntilFailure();
        triggerPoll();

        BROWSER.awaitText(".badge", "Failed");
        assertThat(BROWSER.getText("#outcome")).isEmpty();
    }

    @Test
    void purgeStopAndDropRequireConfirmation() {
        fixture.createJob("id INT", "PROPERTIES ('max_error_number' = '9')");
        fixture.load("x", "y");
        openJobPage();

        activateAndConfirm("Purge", "2 rejected rows will be deleted");
        BROWSER.awaitText("#rejects-outcome", "Deleted 2 rejected rows.");
        fixture.load("z");
        activateAndConfirm("Stop", "cannot be resumed");
        BROWSER.awaitText("#outcome", "Stopped the job j.");
        assertThat(getVisibleActions()).isEqualTo("Drop,Purge");

        activateAndConfirm("Drop", "Its rejected rows");
        BROWSER.awaitText("#outcome", "Dropped");
        assertThat(BROWSER.getText("#reason")).isEqualTo("This job does not exist.");
        assertThat(fixture.execute("SHOW ALL ROUTINE LOAD").rows()).isEmpty();
    }

    @Test
    void definitionShowsUserSettingsAndChangesFromTheShell() {
        fixture.createJob("id INT", "PROPERTIES ('max_batch_interval' = '60')");
        openJobPage();
        assertThat(BROWSER.getText("#definition"))
                .contains("'max_batch_interval' = '60'", "FIELD_DELIMITER")
                .doesNotContain("max_error_number", "max_batch_rows");

        fixture.execute(
                "PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j PROPERTIES ('max_error_number' = '7'); RESUME ROUTINE LOAD FOR j");
        triggerPoll();
        BROWSER.awaitText("#definition", "'max_error_number' = '7'");
        assertThat(BROWSER.getText("#definition")).doesNotContain("max_batch_rows");

        BROWSER.toggleCheckbox("Show defaults");
        BROWSER.awaitText("#definition", "max_batch_rows");
    }

    @Test
    void statementsOfRemediationOpenInEditor() {
        fixture.execute("CREATE TABLE t (id INT); CREATE ROUTINE LOAD j ON t PROPERTIES ('schema_evolution' = 'pause')"
                + MillraceFixture.FROM_JSON_MEMORY);
        fixture.loadUntilFailure("{\"id\": 1, \"name\": \"ann\"}");
        openJobPage();

        BROWSER.activateControl("Review statements");
        assertThat(BROWSER.evaluate("document.activeElement.value")).startsWith("ALTER TABLE");
        activateAndConfirm("Apply", "the database executes unchanged");

        BROWSER.awaitText("#outcome", "Resumed");
        fixture.load();
        assertThat(fixture.selectRows()).containsExactly("1|ann");
    }

    @ParameterizedTest
    @CsvSource({"COMMIT_AND_EXPIRE_LABELS, Assume loaded", "ABORT_AND_EXPIRE_LABELS, Assume not loaded"})
    void unresolvedBatchIsResolvedWithButton(FakeDorisServer.Fault fault, String label) throws IOException {
        try (var doris = new FakeDorisServer()) {
            fixture.execute(
                    "CREATE DATASOURCE doris ('url' = 'jdbc:mysql://127.0.0.1:1/db', 'load_url' = '%s', 'user' = 'loader', 'password' = '%s')"
                            .formatted(doris.getLoadUrl(), FakeDorisServer.PASSWORD));
            fixture.createJob("PROPERTIES ('datasource' = 'doris', 'ledger' = 'target')");
            doris.faults.add(fault);
            fixture.loadUntilFailure("1,a");
            openJobPage();
            assertThat(getVisibleActions()).isEqualTo("Alter,Resume,Assume loaded,Assume not loaded,Stop");

            activateAndConfirm(label, "unresolved batch");

            BROWSER.awaitText("#outcome", "Resumed");
            fixture.load("2,b");
            assertThat(doris.getRows()).containsExactly("1|a", "2|b");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INVALID_ROW      | Resume,Skip invalid row
            UNRESOLVED_BATCH | Resume,Assume loaded,Assume not loaded
            GENERIC_ERROR    | Resume
            """)
    void errorCodeSelectsButtonsOfStatusWithoutRemediations(ErrorCode errorCode, String expectedButtons) {
        fixture.createJob("id INT", "");
        fixture.execute("UPDATE millrace_jobs SET state = 'HALTED', error_code = '%s', reason = 'A stored reason.'"
                .formatted(errorCode));

        openJobPage();

        assertThat(BROWSER.getText("#reason")).isEqualTo("A stored reason.");
        assertThat(getVisibleActions()).isEqualTo("Alter," + expectedButtons + ",Stop");
    }

    private static String captureBackgroundColor(String scheme) throws IOException {
        BROWSER.setColorScheme(scheme);
        BROWSER.saveScreenshot(Path.of("target", "console-" + scheme + ".png"));
        return BROWSER.evaluate("getComputedStyle(document.body).backgroundColor");
    }
}
