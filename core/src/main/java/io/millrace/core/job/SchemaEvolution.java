package io.millrace.core.job;

import java.util.stream.Stream;

/// How a job handles a field that has no column.
public enum SchemaEvolution {
    /// The field is not loaded, and is logged and counted.
    IGNORE,
    /// The job pauses before the message.
    PAUSE,
    /// A column is added for the field, and a column whose type is too narrow for a value is widened.
    ADD_COLUMNS;

    static SchemaEvolution parse(String text) {
        return Stream.of(values())
                .filter(policy -> policy.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected ignore, pause or add_columns"));
    }
}
