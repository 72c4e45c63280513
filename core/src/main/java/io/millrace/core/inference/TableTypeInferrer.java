package io.millrace.core.inference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;

import com.google.common.collect.Maps;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser.DetectedFormat;
import io.millrace.api.format.RowSchema;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.core.internal.convert.ValueConverter;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Consumer;

/// Infers the column types of one table from the rows of any number of inputs.
final class TableTypeInferrer {
    private static final int MAX_REPORTED_ROW_COUNT = 3;

    private final SequencedMap<String, ColumnTypeInferrer> columns = new LinkedHashMap<>();
    private final Map<String, NumericTimestampDetector> timestampDetectors = new HashMap<>();
    private long totalRowCount;

    /// Returns the type of each column, in the order of their first occurrence.
    SequencedMap<String, Type> resolveTypes(Consumer<DetectionWarning> warningListener) {
        var types = new LinkedHashMap<String, Type>();
        var timestampColumns = new ArrayList<String>();
        columns.forEach((column, inferrer) -> {
            Optional<Type> timestampType =
                    Optional.ofNullable(timestampDetectors.get(column)).flatMap(NumericTimestampDetector::findType);
            types.put(column, timestampType.orElseGet(inferrer::getType));
            if (timestampType.isPresent()) {
                timestampColumns.add(column);
            } else {
                inferrer.findTextTypeWarning(column).ifPresent(warningListener);
            }
        });
        if (!timestampColumns.isEmpty()) {
            warningListener.accept(DetectionWarning.of(
                    "The numbers of these columns are inferred as timestamps in TIMESTAMP_FORMAT: %s."
                            .formatted(timestampColumns.stream()
                                    .map(Wording::quote)
                                    .collect(joining(", ")))));
        } else if (!timestampDetectors.isEmpty()
                && types.values().stream().noneMatch(Type.Timestamp.class::isInstance)) {
            warningListener.accept(DetectionWarning.of(
                    "No column is inferred as a timestamp in TIMESTAMP_FORMAT. Check its pattern or its unit."));
        }
        return types;
    }

    /// Returns the columns for which the schema of every row requires a value.
    Set<String> listNotNullColumns() {
        return Maps.filterValues(columns, inferrer -> inferrer.getNotNullCount() == totalRowCount)
                .keySet();
    }

    /// Adds the rows of `input`, whose fields are the columns of `job`.
    void addRows(
            Job job,
            ValueFormatOptions formatOptions,
            Format format,
            DetectedFormat detectedFormat,
            DetectionInput input,
            Consumer<DetectionWarning> warningListener) {
        List<ColumnTypeInferrer> typeInferrers = job.columns().stream()
                .map(name -> columns.computeIfAbsent(name, _ -> new ColumnTypeInferrer()))
                .toList();
        List<NumericTimestampDetector> detectors = job.format()
                        .settings()
                        .find(ValueFormatOptions.TIMESTAMP_FORMAT)
                        .isEmpty()
                ? List.of()
                : job.columns().stream()
                        .map(name -> timestampDetectors.computeIfAbsent(
                                name, _ -> new NumericTimestampDetector(name, formatOptions)))
                        .toList();
        var textParser = new ValueParser(formatOptions);
        var canonicalParser = new ValueParser(new ValueFormatOptions(Settings.NONE, formatOptions.getZone()));
        boolean hasNativeNumbers = SchemaInferrer.hasNativeNumbers(format);
        boolean allowsInvalidRows =
                job.properties().find(JobOptions.MAX_ERROR_NUMBER).orElse(0L) > 0;
        var scanner = new RowScanner(input, format, job.columns(), detectedFormat.headerFields(), row -> {
            for (int fieldIndex = 0; fieldIndex < row.getFieldCount(); fieldIndex++) {
                if (!allowsInvalidRows) {
                    requireUtf8(row, fieldIndex, input);
                }
                if (!detectors.isEmpty()) {
                    detectors
                            .get(fieldIndex)
                            .addValue(row.getBytes(), row.getStart(fieldIndex), row.getEnd(fieldIndex));
                }
                RowSchema.Field declaredField = row.findDeclaredField(fieldIndex);
                if (declaredField != null) {
                    typeInferrers.get(fieldIndex).addField(declaredField);
                    continue;
                }
                boolean isCanonical = row.isCanonical(fieldIndex);
                typeInferrers
                        .get(fieldIndex)
                        .addValue(
                                row.getBytes(),
                                row.getStart(fieldIndex),
                                row.getEnd(fieldIndex),
                                isCanonical || !hasNativeNumbers,
                                isCanonical ? canonicalParser : textParser);
            }
        });
        scanner.scanRows();
        totalRowCount += scanner.getRowCount();
        if (scanner.getRowCount() == 0) {
            throw new InvalidJobException(Wording.joinSentences(
                    "Cannot infer a schema for table %s: the input has no valid row".formatted(job.table()),
                    scanner.getFirstError()));
        }
        int conflictCount = addNonDataRows(scanner.getNonDataRows(), typeInferrers, textParser, warningListener);
        warningListener.accept(DetectionWarning.of("The column types were inferred from %s%s.%s"
                .formatted(
                        input.isFile() ? "" : "a sample of ",
                        Wording.formatCount(scanner.getRowCount() - conflictCount, "row"),
                        scanner.getInvalidRowCount() == 0
                                ? ""
                                : " %s cannot be parsed: %s"
                                        .formatted(
                                                Wording.formatCount(scanner.getInvalidRowCount(), "other row"),
                                                scanner.getFirstError()))));
    }

    /// Reports the rows that conflict with the types of all other rows, adds the rest as data, and returns the
    /// number of conflicting rows.
    private static int addNonDataRows(
            List<NonDataRow> rows,
            List<ColumnTypeInferrer> typeInferrers,
            ValueParser parser,
            Consumer<DetectionWarning> warningListener) {
        Map<Boolean, List<NonDataRow>> rowsByConflict = rows.stream()
                .collect(partitioningBy(row -> row.conflictsWithTypes(
                        fieldIndex -> !(typeInferrers.get(fieldIndex).getType() instanceof Type.Text))));
        rowsByConflict.getOrDefault(true, List.of()).stream()
                .limit(MAX_REPORTED_ROW_COUNT)
                .forEach(row -> warningListener.accept(DetectionWarning.of(
                        row.formatDescription() + ". It is excluded from type inference, so it is an invalid row.")));
        List<NonDataRow> dataRows = rowsByConflict.getOrDefault(false, List.of());
        for (NonDataRow row : dataRows) {
            for (int fieldIndex = 0; fieldIndex < typeInferrers.size(); fieldIndex++) {
                byte[] text = row.fields().get(fieldIndex).getBytes(UTF_8);
                typeInferrers.get(fieldIndex).addValue(text, 0, text.length, true, parser);
            }
        }
        dataRows.stream()
                .filter(row -> row.kind() == NonDataRow.Kind.TOTAL)
                .limit(MAX_REPORTED_ROW_COUNT)
                .forEach(row -> warningListener.accept(DetectionWarning.of(
                        row.formatDescription() + ". It matches the column types, so it is loaded as a row.")));
        return rows.size() - dataRows.size();
    }

    private static void requireUtf8(RowBuffer row, int fieldIndex, DetectionInput input) {
        try {
            var _ = ValueConverter.validateText(
                    row.getBytes(), row.getStart(fieldIndex), row.getEnd(fieldIndex), Integer.MAX_VALUE);
        } catch (InvalidValueException e) {
            String location = input.isFile() ? "Line %d: ".formatted(input.getLineNumber()) : "";
            throw new InvalidJobException(location + e.getReason(), e.getRemediations(), e);
        }
    }
}
