package io.millrace.sink.doris;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.stream.Stream;

/// Finds the sequence column of a Doris table. Only an administrator can read a table's properties over HTTP, so the
/// column is inferred from the errors of loads without rows. Thread-safe.
final class SequenceColumnProbe {
    private final StreamLoadClient loadClient;
    private final Map<WritePlan, List<String>> resultsByPlan = Collections.synchronizedMap(new WeakHashMap<>());

    SequenceColumnProbe(StreamLoadClient loadClient) {
        this.loadClient = loadClient;
    }

    /// Like [#findSequenceColumns], but reuses the result while `plan` is in use.
    List<String> getSequenceColumns(WritePlan plan) {
        List<String> result = resultsByPlan.get(plan);
        return result == null ? findSequenceColumns(plan) : result;
    }

    /// Returns the loaded value column that orders the versions of a row, if any, or all candidates if Doris does
    /// not reveal it.
    List<String> findSequenceColumns(WritePlan plan) {
        List<Column> valueColumns = plan.columns().stream()
                .filter(column -> !plan.key().contains(column.name()))
                .toList();
        List<String> result = switch (probeColumns(plan, List.of())) {
            case NO_SEQUENCE_COLUMN -> List.of();
            case SEQUENCE_COLUMN_REQUIRED -> findRequiredColumn(plan, valueColumns);
            default -> findOptionalColumns(plan, valueColumns);
        };
        resultsByPlan.put(plan, result);
        return result;
    }

    /// Bisects for the shortest prefix of `columns` that Doris accepts. A partial update may not load the column at
    /// all.
    private List<String> findRequiredColumn(WritePlan plan, List<Column> columns) {
        int low = 0;
        int high = columns.size();
        while (low < high) {
            int middle = (low + high) / 2;
            if (probeColumns(plan, columns.subList(0, middle + 1)) == LoadOutcome.SEQUENCE_COLUMN_REQUIRED) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < columns.size() ? List.of(columns.get(low).name()) : List.of();
    }

    /// The table either takes the column from a header, or has one whose default is `CURRENT_TIMESTAMP`.
    private static List<String> findOptionalColumns(WritePlan plan, List<Column> columns) {
        String specifiedName = plan.sequenceColumn() != null
                ? plan.sequenceColumn()
                : plan.properties().get(DorisJobOptions.LOAD_PROPS).get(DorisDialect.SEQUENCE_HEADER);
        return columns.stream()
                .filter(column -> specifiedName == null
                        ? column.type() instanceof Type.Timestamp
                        : column.name().equalsIgnoreCase(specifiedName))
                .map(Column::name)
                .toList();
    }

    /// Sends the key and `valueColumns`. A table whose properties specify the sequence column ignores the header.
    private LoadOutcome probeColumns(WritePlan plan, List<Column> valueColumns) {
        var headers =
                new TreeMap<>(Map.of(DorisDialect.SEQUENCE_HEADER, plan.key().getFirst(), "partial_columns", "false"));
        new StreamLoadHeaders(plan)
                .formatColumns(
                        Stream.concat(plan.key().stream(), valueColumns.stream().map(Column::name))
                                .toList())
                .ifPresent(columns -> headers.put(StreamLoadHeaders.COLUMNS, columns));
        return loadClient.probeHeaders(plan, headers);
    }
}
