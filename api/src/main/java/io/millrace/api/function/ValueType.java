package io.millrace.api.function;

/// The type of a function's parameter or result. Times have a precision of microseconds.
public enum ValueType implements ParameterType {
    /// A `String`.
    TEXT,
    /// A `byte[]`. A string argument is converted to its bytes.
    BINARY,
    /// A `Boolean`.
    BOOLEAN,
    /// A `Long`. A result may also be an `Integer`, a `Short` or a `Byte`.
    INTEGER,
    /// A `BigDecimal`.
    DECIMAL,
    /// A `Double`.
    REAL,
    /// A `LocalDate`.
    DATE,
    /// A `LocalDateTime` in the job's time zone.
    DATETIME,
    /// An `Instant`.
    INSTANT,
    /// A `LocalTime`.
    TIME
}
