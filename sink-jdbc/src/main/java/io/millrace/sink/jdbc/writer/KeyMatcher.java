package io.millrace.sink.jdbc.writer;

import static java.util.stream.Collectors.joining;

import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.store.DeletionStore;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/// Queries the database for which distinct strings are equal keys of the plan's table, as `a` and `A` may be.
final class KeyMatcher {
    /// Each pair is two terms of a `UNION`, of which SQLite allows 500.
    private static final int PAIRS_PER_QUERY = 100;

    private record KeyPair(List<String> earlier, List<String> later) {}

    private final RowWriterFactory factory;
    private final JdbcSession session;
    private final WritePlan plan;
    private final String singleRowSource;
    private final List<Column> keyColumns;
    private final List<Integer> collatedIndexes;

    KeyMatcher(RowWriterFactory factory, DeletionStore store, WritePlan plan) {
        this.factory = factory;
        this.plan = plan;
        session = store.session();
        // Not every database has a SELECT without FROM.
        singleRowSource = store.tables().getJobsTable() + " WHERE job_id = " + store.jobId();
        keyColumns = plan.getColumnIndexes(plan.key()).stream()
                .map(plan.columns()::get)
                .toList();
        collatedIndexes = IntStream.range(0, keyColumns.size())
                .filter(index -> RowKeys.isCollated(keyColumns.get(index).type()))
                .boxed()
                .toList();
    }

    /// Maps each key that equals an earlier one of its group to the first such key. A group's keys are distinct.
    Map<List<String>, List<String>> findAliases(Collection<List<List<String>>> groups) throws SQLException {
        var pairs = new ArrayList<KeyPair>();
        for (List<List<String>> group : groups) {
            for (int later = 1; later < group.size(); later++) {
                for (List<String> earlier : group.subList(0, later)) {
                    pairs.add(new KeyPair(earlier, group.get(later)));
                }
            }
        }
        pairs.removeIf(this::differsInExactColumn);
        var aliases = new HashMap<List<String>, List<String>>();
        for (int start = 0; start < pairs.size(); start += PAIRS_PER_QUERY) {
            for (KeyPair pair :
                    selectEqualPairs(pairs.subList(start, Math.min(pairs.size(), start + PAIRS_PER_QUERY)))) {
                aliases.putIfAbsent(pair.later(), pair.earlier());
            }
        }
        return aliases;
    }

    private boolean differsInExactColumn(KeyPair pair) {
        return IntStream.range(0, keyColumns.size())
                .anyMatch(index -> !collatedIndexes.contains(index)
                        && !pair.earlier().get(index).equals(pair.later().get(index)));
    }

    private List<KeyPair> selectEqualPairs(List<KeyPair> pairs) throws SQLException {
        try (PreparedStatement query = session.getConnection().prepareStatement(formatQuery(pairs.size()))) {
            int parameterIndex = 1;
            for (KeyPair pair : pairs) {
                for (List<String> key : List.of(pair.earlier(), pair.later())) {
                    for (int index : collatedIndexes) {
                        query.setString(parameterIndex++, key.get(index));
                    }
                }
            }
            var equalPairs = new ArrayList<KeyPair>();
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    equalPairs.add(pairs.get(rows.getInt(1)));
                }
            }
            return equalPairs;
        }
    }

    /// The first term has no rows, and gives the union the types and collations of the table's columns.
    private String formatQuery(int pairCount) throws SQLException {
        IdentifierQuoter quoter = session.getQuoter();
        List<Column> columns = collatedIndexes.stream().map(keyColumns::get).toList();
        String names = quoter.quoteAll(columns.stream().map(Column::name).toList());
        String parameters = columns.stream().map(factory::formatTextParameter).collect(joining(", "));
        var union = new StringJoiner(" UNION ALL ");
        union.add("SELECT -1 AS millrace_pair, %s FROM %s WHERE 1 = 0"
                .formatted(names, quoter.quote(plan.table().name())));
        for (int term = 0; term < 2 * pairCount; term++) {
            union.add("SELECT %s, %s FROM %s".formatted(term / 2, parameters, singleRowSource));
        }
        return "SELECT millrace_pair FROM (%s) millrace_keys GROUP BY millrace_pair, %s HAVING count(*) = 2 ORDER BY 1"
                .formatted(union, names);
    }
}
