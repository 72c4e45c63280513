package io.millrace.core.inference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.core.internal.convert.LocalizedNumberParser;
import io.millrace.core.internal.convert.ValueFormatOptions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Detects the decimal separator from the numbers of one column.
final class DecimalSeparatorDetector {
    private static final int NO_SEPARATOR = -1;
    private static final int IRREGULAR = -2;

    private final boolean mayHaveGroupingPoints;
    private @Nullable String pointExample;
    private @Nullable String commaExample;
    /// A number such as 1.234 that is valid with both separators, and whose value depends on the choice.
    private @Nullable String ambiguousExample;

    private boolean hasNeutralNumber;
    private boolean hasComma;
    private boolean hasText;

    /// @param mayHaveGroupingPoints whether `1.234` is as likely to be 1234 as a fraction
    DecimalSeparatorDetector(boolean mayHaveGroupingPoints) {
        this.mayHaveGroupingPoints = mayHaveGroupingPoints;
    }

    /// Returns the separator with which the numbers of all `columns` are valid, if they indicate one.
    ///
    /// @throws InvalidJobException if they contradict each other, or are ambiguous
    static Optional<String> resolveSeparator(List<DecimalSeparatorDetector> columns) {
        Optional<String> point = findExample(columns, column -> column.pointExample);
        Optional<String> comma = findExample(columns, column -> column.commaExample);
        Optional<String> ambiguous = findExample(columns, column -> column.ambiguousExample);
        List<Remediation> remediations = List.of(
                Remediation.setOption("For decimal points", ValueFormatOptions.DECIMAL_SEPARATOR.name(), "'.'"),
                Remediation.setOption("For decimal commas", ValueFormatOptions.DECIMAL_SEPARATOR.name(), "','"));
        if (point.isPresent() && comma.isPresent()) {
            throw new InvalidJobException(
                    "The input has a decimal point in %s and a decimal comma in %s."
                            .formatted(Wording.quote(point.get()), Wording.quote(comma.get())),
                    remediations);
        } else if (point.isEmpty() && comma.isEmpty() && ambiguous.isPresent()) {
            throw new InvalidJobException(
                    "%s may be a fraction or have a thousands separator, and no other number resolves the ambiguity."
                            .formatted(Wording.quote(ambiguous.get())),
                    remediations);
        } else if (comma.isPresent()) {
            return Optional.of(",");
        }
        return Optional.of(".")
                .filter(_ -> point.isPresent() || columns.stream().anyMatch(column -> column.hasNeutralNumber));
    }

    void addValue(byte[] text, int start, int end) {
        int index = findSeparator(text, start, end);
        if (index == NO_SEPARATOR || (index >= 0 && (text[index] == ',' ? commaExample : pointExample) != null)) {
            return;
        }
        String number = new String(text, start, end - start, UTF_8);
        boolean isValidWithPoint = LocalizedNumberParser.isNumber(number, '.');
        boolean isValidWithComma = LocalizedNumberParser.isNumber(number, ',');
        hasComma |= number.contains(",");
        if (isValidWithPoint && isValidWithComma) {
            hasNeutralNumber = true;
            if (number.contains(",") || (mayHaveGroupingPoints && number.contains("."))) {
                ambiguousExample = requireNonNullElse(ambiguousExample, number);
            }
        } else if (isValidWithPoint) {
            pointExample = requireNonNullElse(pointExample, number);
        } else if (isValidWithComma) {
            commaExample = requireNonNullElse(commaExample, number);
        } else {
            hasText |= !number.isBlank();
        }
    }

    /// Returns whether any number is valid with only one separator.
    boolean isConclusive() {
        return pointExample != null || commaExample != null;
    }

    /// Returns whether any number that has a decimal or thousands separator is valid with both separators.
    boolean hasNeutralNumber() {
        return hasNeutralNumber;
    }

    boolean hasComma() {
        return hasComma;
    }

    /// Returns whether any value is invalid with both separators.
    boolean hasText() {
        return hasText;
    }

    /// Returns the index of the only separator in an optionally negative sequence of digits.
    private static int findSeparator(byte[] text, int start, int end) {
        int index = NO_SEPARATOR;
        for (int position = text[start] == '-' ? start + 1 : start; position < end; position++) {
            if ((text[position] == '.' || text[position] == ',') && index == NO_SEPARATOR) {
                index = position;
            } else if (text[position] < '0' || text[position] > '9') {
                return IRREGULAR;
            }
        }
        return index;
    }

    private static Optional<String> findExample(
            List<DecimalSeparatorDetector> columns, Function<DecimalSeparatorDetector, @Nullable String> getExample) {
        return columns.stream().map(getExample).filter(Objects::nonNull).findFirst();
    }
}
