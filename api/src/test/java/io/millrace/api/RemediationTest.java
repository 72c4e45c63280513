package io.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Remediation.Action;
import org.junit.jupiter.api.Test;

final class RemediationTest {
    @Test
    void messageIsReasonFollowedByRemediations() {
        var error = new MillraceException(
                ErrorCode.INVALID_ROW,
                "The row is invalid.",
                Remediation.setOption("For decimal commas", "DECIMAL_SEPARATOR", "','"),
                Remediation.of(Action.SHOW_REJECTS, "To list the rows", "j"),
                Remediation.of(Action.SKIP_ROW, "To skip the row", "j"));

        assertThat(error.getReason()).isEqualTo("The row is invalid.");
        assertThat(error).hasMessage("""
                The row is invalid. For decimal commas, set DECIMAL_SEPARATOR = ','. \
                To list the rows: SHOW ROUTINE LOAD ERRORS FOR j. To skip the row: RESUME ROUTINE LOAD FOR j SKIP ERROR""");
    }

    @Test
    void alterIsFollowedByResume() {
        var remediation = new Remediation(Action.ALTER, "To load the field", "j", "COLUMNS (a, b)");

        assertThat(remediation.formatStatements())
                .contains("ALTER ROUTINE LOAD FOR j COLUMNS (a, b); RESUME ROUTINE LOAD FOR j");
    }
}
