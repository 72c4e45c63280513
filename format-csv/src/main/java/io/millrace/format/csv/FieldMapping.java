package io.millrace.format.csv;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.sink.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/// Maps each field of a [Layout] to a column.
final class FieldMapping {
    private final Layout layout;
    private final List<Column> columns;
    private final boolean hasTable;
    /// For each field, the index of its column or [CsvHeader#UNUSED].
    private final List<Integer> columnIndexes;

    /// @param hasTable false if `columns` were derived from the layout, so that their types are placeholders
    FieldMapping(Layout layout, List<Column> columns, boolean hasTable) {
        this.layout = layout;
        this.columns = columns;
        this.hasTable = hasTable;
        columnIndexes = layout.header()
                .map(header -> CsvHeader.mapFields(header.fields(), getColumnNames()))
                .orElseGet(() -> IntStream.range(0, columns.size()).boxed().toList());
    }

    List<String> getColumnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /// Returns the fields that match no column. If a column also has no field, the cause is probably a misspelling, so
    /// it throws [InvalidJobException].
    List<String> findUnmappedFields(Consumer<DetectionWarning> warningListener) {
        List<String> loadedNames = getLoadedNames(_ -> true);
        List<String> absentNames = columns.stream()
                .map(Column::name)
                .filter(name -> !loadedNames.contains(name))
                .toList();
        var unmappedFields = new ArrayList<String>();
        for (int i = 0; i < columnIndexes.size() && hasTable; i++) {
            if (columnIndexes.get(i) != CsvHeader.UNUSED) {
                continue;
            }
            String field = layout.getFirstRow().fields().get(i);
            if (field.isBlank()) {
                warningListener.accept(
                        DetectionWarning.of("Field %d has no name in the header, and is ignored.".formatted(i + 1)));
            } else if (absentNames.isEmpty()) {
                unmappedFields.add(field);
            } else {
                throw createUnknownFieldError(field, absentNames);
            }
        }
        return unmappedFields;
    }

    private InvalidJobException createUnknownFieldError(String field, List<String> absentNames) {
        var remediations = new ArrayList<Remediation>();
        if (field.contains("\uFFFD")) {
            remediations.add(CsvError.SET_ENCODING);
        }
        remediations.add(Remediation.setOption("To load only the matching columns", CsvError.COLUMNS, ""));
        return new InvalidJobException(
                "The header on line %d has %s, which matches no column, and is missing %s. Rename the field in the file."
                        .formatted(
                                layout.getFirstRow().precedingLineCount() + 1,
                                Wording.quote(field),
                                Wording.quote(String.join(", ", absentNames))),
                remediations);
    }

    /// The category of the field at `index`: from its column's type if the table exists, and otherwise from the sample.
    FieldCategory getCategory(int index) {
        return hasTable && columnIndexes.get(index) != CsvHeader.UNUSED
                ? FieldCategory.of(columns.get(columnIndexes.get(index)).type())
                : layout.getCategory(index);
    }

    /// Whether each name in the header has the category of the values below it.
    boolean acceptsHeaderAsRow() {
        return IntStream.range(0, columnIndexes.size())
                .allMatch(i -> FieldCategory.of(layout.getFirstRow().fields().get(i))
                                .isLiteral()
                        || !(getCategory(i).isLiteral() || layout.getCategory(i).isLiteral()));
    }

    List<FieldCategory> listCategories() {
        return IntStream.range(0, columnIndexes.size())
                .mapToObj(this::getCategory)
                .toList();
    }

    /// For each field, the name of its column, or else its own name in the header.
    List<String> listColumnNamesByField() {
        return IntStream.range(0, columnIndexes.size())
                .mapToObj(i -> columnIndexes.get(i) == CsvHeader.UNUSED
                        ? layout.getFirstRow().fields().get(i)
                        : columns.get(columnIndexes.get(i)).name())
                .toList();
    }

    List<String> getLoadedNames(Predicate<Column> filter) {
        return columnIndexes.stream()
                .filter(columnIndex -> columnIndex != CsvHeader.UNUSED)
                .distinct()
                .map(columns::get)
                .filter(filter)
                .map(Column::name)
                .toList();
    }
}
