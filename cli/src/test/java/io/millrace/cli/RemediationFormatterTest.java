package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RemediationFormatterTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            LOAD     | DATE_FORMAT                  | 'DD/MM/YYYY' | add --date-format DD/MM/YYYY
            LOAD     | NULL_IF                      | ~~           | add --null-if TEXT
            LOAD     | NULL_IF                      | 'it''s'      | add --null-if 'it'\\''s'
            LOAD     | NULL_IF                      | '\\\\N'      | add --null-if '\\N'
            LOAD     | FIELD_OPTIONALLY_ENCLOSED_BY | ''           | add --quote ''
            INFER    | json_root                    | '$.data'     | add --json-root '$.data'
            INFER    | PARSE_HEADER                 | FALSE        | add --no-header
            INFER    | PARSE_HEADER                 | TRUE         | add --header
            INFER    | COLUMNS                      | ~~           | add --columns NAMES
            LOAD     | allow_missing_columns        | TRUE         | add -o allow_missing_columns=TRUE
            LOAD     | LINE_DELIMITER               | ~~           | add -o LINE_DELIMITER=VALUE
            LOAD     | max_error_number             | ~~           | add --max-errors N
            LOAD     | schema_evolution             | 'ignore'     | set schema_evolution = 'ignore'
            JOB_FILE | max_error_number             | ~~           | raise errorLimit.record in the job file
            JOB_FILE | ledger_schema                | ~~           | add --ledger-schema SCHEMA
            SQL      | home                         | ~~           | add --home DIR
            SQL      | DATE_FORMAT                  | 'DD/MM/YYYY' | set DATE_FORMAT = 'DD/MM/YYYY'
            """)
    void optionIsFormattedInTermsOfCommand(
            RemediationFormatter formatter, String name, String literal, String expected) {
        assertThat(formatter.formatMessage("Failed.", List.of(Remediation.setOption("To fix it", name, literal))))
                .isEqualTo("Failed. To fix it, %s.".formatted(expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LOAD     | SKIP_ROW      | --max-errors N
            LOAD     | REWIND_SPLITS | --again
            LOAD     | RESTART_RUN   | --again
            LOAD     | RESUME_RUN    | --keep-progress
            JOB_FILE | SKIP_ROW      | errorLimit
            JOB_FILE | RESOLVE_BATCH | --assume done or --assume not-done
            JOB_FILE | RESOLVE_STEP  | --assume done or --assume not-done
            JOB_FILE | RESUME_RUN    | --resume
            JOB_FILE | RESTART_RUN   | --restart
            SQL      | RESUME_RUN    | run the job file with --resume
            """)
    void actionIsFormattedAsFlag(RemediationFormatter formatter, Action action, String expected) {
        assertThat(formatter.formatMessage("Failed.", List.of(Remediation.of(action, "To fix it", "j"))))
                .contains(expected)
                .doesNotContain("ROUTINE LOAD");
    }

    @Test
    void sqlCommandsShowStatements() {
        var error = new MillraceException(
                ErrorCode.INVALID_ROW,
                "Failed.",
                Remediation.of(Action.SKIP_ROW, "To skip the row", "j"),
                Remediation.of(Action.RESUME, "To retry", "j"));

        assertThat(RemediationFormatter.SQL.formatMessage(error)).isEqualTo(error.getMessage());
    }

    @Test
    void resumeKeepsItsPurposeAndIsShownOnce() {
        var error = new MillraceException(
                ErrorCode.MISSING_DEPENDENCY,
                "Failed.",
                Remediation.of(Action.RESUME, "To resume after creating the parent row", "j"));

        assertThat(RemediationFormatter.LOAD.formatJobFailure(error, "run the command again"))
                .isEqualTo("Failed. To resume after creating the parent row, run the command again.");
    }

    @Test
    void optionNameInReasonIsNotTreatedAsRemediation() {
        String reason = "Value 'NULL_IF SKIP ERROR' is invalid.";

        assertThat(RemediationFormatter.LOAD.formatMessage(new MillraceException(reason)))
                .isEqualTo(reason);
    }

    @ParameterizedTest
    @CsvSource({
        "LOAD, INVALID_ROW, --max-errors",
        "LOAD, ERROR_LIMIT_EXCEEDED, --max-errors",
        "JOB_FILE, INVALID_ROW, errorLimit",
        "JOB_FILE, UNRESOLVED_BATCH, --assume"
    })
    void errorCodeSelectsFlagsOfErrorWithoutRemediations(
            RemediationFormatter formatter, ErrorCode errorCode, String expected) {
        assertThat(formatter.formatJobFailure(new MillraceException(errorCode, "A stored reason."), "add --resume"))
                .startsWith("A stored reason. ")
                .endsWith("To resume, add --resume.")
                .contains(expected);
    }
}
