package io.millrace.schema;

import static java.util.Objects.requireNonNull;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser.DetectedFormat;
import io.millrace.api.format.Origin;
import io.millrace.api.format.RowSchema;
import io.millrace.api.sink.Column;
import io.millrace.json.JsonPath;
import io.millrace.schema.row.FieldSelection;
import io.millrace.toolkit.FieldMatch;
import io.millrace.toolkit.Identifiers;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Names a column for each field of the writer schemas of an input.
final class ColumnNameDetector extends Fields.Discarding {
    private final Set<String> fieldNames = new LinkedHashSet<>();
    private @Nullable Decoder decoder;
    private @Nullable RowSchema lastSchema;
    private String firstError = "";

    private ColumnNameDetector() {
        super(List.of());
    }

    /// See [io.millrace.api.format.Guesser#guess].
    static DetectedFormat detectColumns(
            Format format, DetectionInput input, List<Column> columns, Settings userSettings) {
        List<JsonPath> paths = FieldSelection.of(userSettings).paths();
        if (!columns.isEmpty()) {
            return createResult(userSettings, columns.stream().map(Column::name).toList());
        } else if (!paths.isEmpty()) {
            return createResult(
                    userSettings,
                    Identifiers.toSnakeCaseNames(
                            paths.stream().map(JsonPath::getLastKey).toList()));
        }
        List<String> fieldNames = new ColumnNameDetector().collectFieldNames(format, input);
        List<String> columnNames = FieldMatch.toColumnNames(fieldNames);
        if (columnNames.size() == fieldNames.size()) {
            return createResult(userSettings, columnNames);
        }
        // Two fields have the same column name, so only paths can distinguish them.
        String[] fieldPaths =
                fieldNames.stream().map(JsonPath::formatMemberPath).toArray(String[]::new);
        return createResult(
                userSettings.with(FieldSelection.PATHS.name(), fieldPaths), Identifiers.toSnakeCaseNames(fieldNames));
    }

    /// A row that is a map has no schema.
    @Override
    public void addUnmappedField(String name, @Nullable Type type) {
        addSchemaFields();
        if (!hasTooManyFields()) {
            fieldNames.add(name);
        }
    }

    /// A row is invalid if it has a field, because no field has a column.
    @Override
    public void badRow(Origin origin, String reason) {
        firstError = firstError.isEmpty() ? reason : firstError;
        addSchemaFields();
    }

    @SuppressWarnings("ReferenceEquality") // The rows of one plan share an instance.
    private void addSchemaFields() {
        RowSchema schema = requireNonNull(decoder).getSchema().orElse(null);
        if (schema != null && schema != lastSchema) {
            schema.fields().forEach(field -> fieldNames.add(field.name()));
            lastSchema = schema;
        }
    }

    private boolean hasTooManyFields() {
        return fieldNames.size() > MAX_FIELD_COUNT;
    }

    private List<String> collectFieldNames(Format format, DetectionInput input) {
        try (Decoder opened = format.open(this)) {
            decoder = opened;
            input.decode(opened, format.cutter(names()), this::hasTooManyFields);
        }
        if (fieldNames.isEmpty() || hasTooManyFields()) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB,
                    Wording.joinSentences(
                            "The input has no valid record with 1 to %d fields.".formatted(MAX_FIELD_COUNT),
                            fieldNames.isEmpty() ? firstError : null),
                    FieldSelection.suggestPaths("To select the values to load"));
        }
        return List.copyOf(fieldNames);
    }

    private static DetectedFormat createResult(Settings settings, List<String> columnNames) {
        return new DetectedFormat(settings, columnNames, false, List.of());
    }
}
