package io.millrace.sink.doris;

import java.util.EnumSet;
import java.util.regex.Pattern;

/// The result of a Stream Load request. A failed load has no field for an error code, so its message is classified,
/// by the first constant that matches.
enum LoadOutcome {
    COMMITTED(""),
    LABEL_EXISTS(""),
    /// StarRocks aborts a load without a valid row.
    NO_ROWS("all partitions have no load data|No partitions have data available|No rows were imported"),
    /// The count of filtered rows does not indicate this outcome, because a failed commit reports that count too.
    INVALID_ROWS("DATA_QUALITY_ERROR|too many filtered rows"),
    NO_SEQUENCE_COLUMN("There is no sequence column"),
    SEQUENCE_COLUMN_REQUIRED("has sequence column, need to specify"),
    MISSING_PARTITION("unknown partition|table with empty partition"),
    /// A failure that a retry may resolve. The load may have been committed. The pattern has the messages that
    /// Doris reports as `ANALYSIS_ERROR`.
    TRANSIENT("running txns|alive replica|queryable replica|Failed to commit txn"),
    INVALID_REQUEST(
            "ANALYSIS_ERROR|INVALID_ARGUMENT|NOT_AUTHORIZED|access denied|unknown (column|table|database)"
                    // StarRocks omits the name of the error.
                    + "|primary key table|merge condition|no default value|can not be specified|partial update|Invalid .* format");

    private final Pattern messagePattern;

    LoadOutcome(String messageRegex) {
        messagePattern = Pattern.compile(messageRegex, Pattern.CASE_INSENSITIVE);
    }

    static LoadOutcome of(DorisResponse response) {
        return switch (response.getText("Status")) {
            case "Success", "Publish Timeout" -> COMMITTED;
            case "Label Already Exists" -> LABEL_EXISTS;
            default ->
                EnumSet.range(NO_ROWS, INVALID_REQUEST).stream()
                        .filter(outcome -> outcome.messagePattern
                                .matcher(response.getMessage())
                                .find())
                        .findFirst()
                        .orElse(TRANSIENT);
        };
    }
}
