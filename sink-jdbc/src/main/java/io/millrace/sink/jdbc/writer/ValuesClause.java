package io.millrace.sink.jdbc.writer;

import static java.util.stream.Collectors.joining;

import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import java.util.ArrayList;
import java.util.StringJoiner;

/// One row of a `VALUES` clause, for the columns of [SqlFragments#listInsertedColumns].
public final class ValuesClause {
    private final String sql;
    private final int[] columnIndexes;

    public ValuesClause(WritePlan plan, IdentifierQuoter quoter) {
        String keyCondition =
                plan.key().stream().map(name -> quoter.quote(name) + " = ?").collect(joining(" AND "));
        var values = new StringJoiner(", ", "(", ")")
                .add(SqlFragments.formatParameters(plan.columns().size()));
        var parameters = new ArrayList<>(plan.getColumnNames());
        for (String name : plan.getMissingRequiredColumns()) {
            // MySQL reads the table that it writes only through a derived table. LIMIT prevents it from being merged.
            values.add("(SELECT %s FROM (SELECT %<s FROM %s WHERE %s LIMIT 1) millrace_stored)"
                    .formatted(quoter.quote(name), quoter.quote(plan.table().name()), keyCondition));
            parameters.addAll(plan.key());
        }
        sql = values.toString();
        columnIndexes = plan.getColumnIndexes(parameters).stream()
                .mapToInt(Integer::intValue)
                .toArray();
    }

    public String getSql() {
        return sql;
    }

    public int getParameterCount() {
        return columnIndexes.length;
    }

    /// Returns the index of the chunk's column that is bound to the zero-based `parameterIndex`.
    public int getColumnIndex(int parameterIndex) {
        return columnIndexes[parameterIndex];
    }
}
