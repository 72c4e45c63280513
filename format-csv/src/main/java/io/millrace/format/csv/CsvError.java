package io.millrace.format.csv;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.format.Fields;
import java.util.List;

/// The reason why a row or a header is invalid, and the options that may make it valid.
record CsvError(String reason, List<Remediation> remediations) {
    /// The option name by which a remediation refers to the job's column list.
    static final String COLUMNS = "COLUMNS";

    static final Remediation SET_FIELD_DELIMITER =
            Remediation.setOption("If the field delimiter is wrong", CsvOptions.FIELD_DELIMITER.name(), "");
    static final Remediation SET_LINE_DELIMITER =
            Remediation.setOption("If the line delimiter is wrong", CsvOptions.LINE_DELIMITER.name(), "");
    static final Remediation SET_SKIP_HEADER =
            Remediation.setOption("To change the number of skipped lines", CsvOptions.SKIP_HEADER.name(), "");
    static final Remediation SET_ENCODING =
            Remediation.setOption("To decode another character set, such as latin1", CsvOptions.ENCODING.name(), "");
    static final Remediation MAP_BY_POSITION =
            Remediation.setOption("To map fields by position", CsvOptions.PARSE_HEADER.name(), "FALSE");

    static CsvError of(String reason, Remediation... remediations) {
        return new CsvError(reason, List.of(remediations));
    }

    /// @param subject the line or header that has too many fields, as the start of a sentence
    static CsvError createTooManyFields(String subject) {
        return of(
                "%s has more than %s.".formatted(subject, Wording.formatCount(Fields.MAX_FIELD_COUNT, "field")),
                SET_FIELD_DELIMITER,
                SET_LINE_DELIMITER);
    }

    MillraceException toException() {
        return new MillraceException(ErrorCode.GENERIC_ERROR, reason, remediations, null);
    }
}
