package io.millrace.core.internal.envelope;

import io.millrace.api.MillraceException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.format.RowSchema;
import io.millrace.core.internal.envelope.EnvelopeOptions.DecimalEncoding;
import io.millrace.core.internal.envelope.EnvelopeOptions.EpochUnit;
import java.util.Optional;
import java.util.function.Supplier;

/// What the current event and the job's options state about the encoding of one table's values. Where neither states
/// it, a method throws an [AmbiguousValueException] that names the option, so that the job pauses. Not thread-safe.
final class DebeziumValueContext {
    private final DebeziumSettings settings;
    private final String table;
    private Supplier<Optional<RowSchema>> schemaSupplier = Optional::empty;
    private boolean isFromMySql;

    DebeziumValueContext(DebeziumSettings settings, String table) {
        this.settings = settings;
        this.table = table;
    }

    void setSchemaSupplier(Supplier<Optional<RowSchema>> supplier) {
        schemaSupplier = supplier;
    }

    void setFromMySql(boolean fromMySql) {
        isFromMySql = fromMySql;
    }

    boolean isFromMySql() {
        return isFromMySql;
    }

    /// Returns the declared schema of the current row.
    Optional<RowSchema> getSchema() {
        return schemaSupplier.get();
    }

    EpochUnit getTimeUnit(String column) {
        return settings.timeUnits()
                .findValue(table, column)
                .orElseThrow(() -> createError(
                        column,
                        "a number, and no schema states its unit",
                        EnvelopeOptions.TIME_UNIT,
                        "If the connector has the default time.precision.mode, and the column has its precision in the source",
                        "'by_precision'",
                        "milliseconds"));
    }

    /// Debezium counts intervals in microseconds in every `time.precision.mode`.
    EpochUnit getIntervalUnit(String column) {
        EpochUnit unit = getTimeUnit(column);
        return settings.timeUnits().findOverride(table, column).isPresent() ? unit : EpochUnit.MICROSECONDS;
    }

    DecimalEncoding getDecimalEncoding(String column) {
        return settings.decimalEncodings()
                .findValue(table, column)
                .orElseThrow(() -> createError(
                        column,
                        "a string, which may be digits or Base64",
                        EnvelopeOptions.DECIMAL_ENCODING,
                        "If the connector has decimal.handling.mode=string",
                        "'string'",
                        "base64(2)"));
    }

    BinaryEncoding getBinaryEncoding(String column) {
        return settings.binaryEncodings()
                .findValue(table, column)
                .orElseThrow(() -> createError(
                        column,
                        "a string, and no schema states its encoding",
                        EnvelopeOptions.BINARY_ENCODING,
                        "If the connector has the default binary.handling.mode",
                        "'base64'",
                        "hex"));
    }

    MillraceException createMissingScaleError(String column) {
        return new AmbiguousValueException(
                describeValue(column, "a Base64 decimal, and neither a schema nor the column states its scale"),
                suggestOverride(column, EnvelopeOptions.DECIMAL_ENCODING, "base64(2)"));
    }

    private MillraceException createError(
            String column, String problem, Option<?> option, String condition, String literal, String exampleOverride) {
        return new AmbiguousValueException(
                describeValue(column, problem),
                Remediation.setOption(condition, option.name(), literal),
                suggestOverride(column, option, exampleOverride));
    }

    private String describeValue(String column, String problem) {
        return "The value for column %s of table %s is %s."
                .formatted(Wording.quote(column), Wording.quote(table), problem);
    }

    private Remediation suggestOverride(String column, Option<?> option, String example) {
        return Remediation.setOption(
                "To state it for this column, as in " + Wording.quote("%s.%s=%s".formatted(table, column, example)),
                option.name(),
                "");
    }
}
