package io.millrace.core.inference;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Guesser.DetectedFormat;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.Job;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/// Names the fields of an input that has no table yet.
final class ColumnNameAssigner {
    private ColumnNameAssigner() {}

    /// Returns `userJob` with its own or the detected column names, and with a filter for repeated headers.
    static Job applyColumnNames(
            Job userJob, DetectedFormat detectedFormat, Consumer<DetectionWarning> warningListener) {
        List<String> names = userJob.columns().isEmpty() ? detectedFormat.columns() : userJob.columns();
        if (names.size() != detectedFormat.columns().size()) {
            throw new InvalidJobException("The input has %s, but %d column names are specified."
                    .formatted(Wording.formatCount(detectedFormat.columns().size(), "field"), names.size()));
        } else if (names.stream().anyMatch(String::isBlank) || Set.copyOf(names).size() < names.size()) {
            throw new InvalidJobException("Column names must be unique and not blank, but are %s."
                    .formatted(Wording.quote(String.join(",", names))));
        } else if (userJob.columns().isEmpty()) {
            detectedFormat.warnings().forEach(warningListener);
        }
        List<String> header = detectedFormat.headerFields();
        List<Expression> comparisons = IntStream.range(0, header.size())
                .mapToObj(i -> Expression.call(
                        Operator.SAME,
                        new Expression.ColumnReference(names.get(i)),
                        new Expression.StringLiteral(header.get(i))))
                .toList();
        Optional<Expression> isHeader = comparisons.size() > 1
                ? Optional.of(new Expression.OperatorCall(Operator.AND, comparisons))
                : comparisons.stream().findFirst();
        return userJob.toBuilder()
                .columns(names)
                .precedingFilter(isHeader.map(test -> Expression.call(Operator.NOT, test))
                        .orElse(null))
                .build();
    }
}
