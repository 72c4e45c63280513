package io.millrace.core.inference;

import static java.util.Objects.requireNonNull;

import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.Format;
import io.millrace.api.format.RowSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One pass over the valid rows of an input that has no table yet. Rows that may not be data are collected
/// separately.
final class RowScanner {
    /// Beyond this count, rows with a label such as `Total` are data.
    private static final int MAX_NON_DATA_ROW_COUNT = 1000;

    private final DetectionInput input;
    private final Format format;
    private final List<String> header;
    private final boolean findsNonDataRows;
    private final Consumer<RowBuffer> consumer;
    private final RowBuffer buffer;
    private final List<NonDataRow> nonDataRows = new ArrayList<>();
    private final SchemaFieldMatcher fieldMatcher;
    private final Map<String, RowSchema.Field> pathFields = new HashMap<>();
    private @Nullable Decoder decoder;
    private long rowCount;

    RowScanner(
            DetectionInput input,
            Format format,
            List<String> names,
            List<String> header,
            Consumer<RowBuffer> consumer) {
        this.input = input;
        this.format = format;
        this.header = header.stream().map(String::strip).toList();
        this.consumer = consumer;
        findsNonDataRows = input.isFile() && !SchemaInferrer.hasNativeNumbers(format);
        fieldMatcher = new SchemaFieldMatcher(names);
        buffer = new RowBuffer(names, this::addRow);
    }

    /// Passes each row to `consumer`, except [NonDataRow]s and rows that equal `header`.
    void scanRows() {
        try (Decoder opened = format.open(buffer)) {
            decoder = opened;
            input.decode(opened, format.cutter(buffer.names()), () -> false);
        }
    }

    List<NonDataRow> getNonDataRows() {
        return nonDataRows;
    }

    /// The number of valid rows, including those that may not be data.
    long getRowCount() {
        return rowCount;
    }

    long getInvalidRowCount() {
        return buffer.getInvalidRowCount();
    }

    String getFirstError() {
        return buffer.getFirstError();
    }

    private void addRow(RowBuffer row) {
        if (!header.isEmpty() && row.getStrippedTexts().equals(header)) {
            return;
        }
        row.setSchemaFields(findSchemaFields(requireNonNull(decoder)));
        Optional<NonDataRow> nonDataRow = findsNonDataRows && nonDataRows.size() < MAX_NON_DATA_ROW_COUNT
                ? NonDataRow.classifyRow(row, input.getLineNumber(), rowCount == 0)
                : Optional.empty();
        rowCount++;
        if (nonDataRow.isPresent()) {
            nonDataRows.add(nonDataRow.get());
        } else {
            consumer.accept(row);
        }
    }

    private Map<String, RowSchema.Field> findSchemaFields(Decoder rowDecoder) {
        if (format.findsFieldsByName()) {
            return rowDecoder.getSchema().map(fieldMatcher::matchFields).orElse(Map.of());
        }
        pathFields.clear();
        for (int fieldIndex = 0; fieldIndex < buffer.getFieldCount(); fieldIndex++) {
            Type type = rowDecoder.findDeclaredType(fieldIndex).orElse(null);
            if (type != null) {
                String name = buffer.names().get(fieldIndex);
                // Any step of a path may be null or absent.
                pathFields.put(name, new RowSchema.Field(name, type, true));
            }
        }
        return pathFields;
    }
}
