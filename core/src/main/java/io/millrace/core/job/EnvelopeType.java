package io.millrace.core.job;

import io.millrace.api.Option;
import java.util.stream.Stream;

/// The structure in which a change data capture tool describes a change.
public enum EnvelopeType {
    DEBEZIUM,
    CANAL,
    MAXWELL;

    /// An option of every format.
    public static final Option<EnvelopeType> OPTION = Option.text("ENVELOPE")
            .map(EnvelopeType::parse)
            .help("Reads the messages as the change events of DEBEZIUM, CANAL or MAXWELL.");

    private static EnvelopeType parse(String text) {
        return Stream.of(values())
                .filter(type -> type.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected DEBEZIUM, CANAL or MAXWELL"));
    }
}
