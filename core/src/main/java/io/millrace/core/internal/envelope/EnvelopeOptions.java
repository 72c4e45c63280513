package io.millrace.core.internal.envelope;

import io.millrace.api.Option;
import io.millrace.core.job.EnvelopeType;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The options of every format that describe change events. None has a default value, so a job without an envelope
/// does not show them.
public final class EnvelopeOptions {
    private static final Pattern DECIMAL_ENCODING_SYNTAX = Pattern.compile("string|base64(?:\\((\\d{1,4})\\))?");

    /// Whether Debezium's events are only rows, because the connector applies `ExtractNewRecordState`.
    public static final Option<Boolean> FLATTENED = Option.flag("flattened")
            .help(
                    "Reads Debezium's events as flattened by `ExtractNewRecordState`, so that a tombstone deletes its row.");

    static final Option<ColumnOverrides<EpochUnit>> TIME_UNIT = Option.list("time_unit")
            .map(texts -> ColumnOverrides.parse(texts, text -> parseConstant(EpochUnit.values(), text)))
            .help(
                    "The unit of Debezium's numbers for times, if no schema states it: `milliseconds`, `microseconds`, `nanoseconds` or `by_precision`.");
    static final Option<ColumnOverrides<DecimalEncoding>> DECIMAL_ENCODING = Option.list("decimal_encoding")
            .map(texts -> ColumnOverrides.parse(texts, EnvelopeOptions::parseDecimalEncoding))
            .help(
                    "The encoding of Debezium's strings for numbers, if no schema states it: `string`, `base64` or `base64(scale)`.");
    static final Option<ColumnOverrides<BinaryEncoding>> BINARY_ENCODING = Option.list("binary_encoding")
            .map(texts -> ColumnOverrides.parse(texts, text -> parseConstant(BinaryEncoding.values(), text)))
            .help(
                    "The encoding of Debezium's strings for binary columns, if no schema states it: `base64`, `base64_url_safe` or `hex`.");

    /// The options that apply only to Debezium.
    static final List<Option<?>> DEBEZIUM = List.of(FLATTENED, TIME_UNIT, DECIMAL_ENCODING, BINARY_ENCODING);

    public static final List<Option<?>> ALL = Stream.concat(
                    Stream.<Option<?>>of(EnvelopeType.OPTION), DEBEZIUM.stream())
            .toList();

    /// The unit of a number that represents a time, a timestamp or an interval.
    enum EpochUnit {
        MILLISECONDS,
        MICROSECONDS,
        NANOSECONDS,
        /// The unit that Debezium selects by default for a source column with the target column's precision.
        BY_PRECISION
    }

    /// How a string represents a decimal.
    ///
    /// @param scale the scale of a Base64 value, or `null` for that of the target column
    record DecimalEncoding(boolean isBase64, @Nullable Integer scale) {}

    private EnvelopeOptions() {}

    private static DecimalEncoding parseDecimalEncoding(String text) {
        Matcher matcher = DECIMAL_ENCODING_SYNTAX.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException("expected string, base64 or base64(scale)");
        }
        return new DecimalEncoding(
                !text.equals("string"), matcher.group(1) == null ? null : Integer.valueOf(matcher.group(1)));
    }

    private static <T extends Enum<T>> T parseConstant(T[] constants, String text) {
        List<String> names = Stream.of(constants)
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toList();
        int index = names.indexOf(text.replace('-', '_'));
        if (index < 0) {
            throw new IllegalArgumentException("expected one of " + String.join(", ", names));
        }
        return constants[index];
    }
}
