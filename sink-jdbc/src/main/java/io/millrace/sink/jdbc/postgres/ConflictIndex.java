package io.millrace.sink.jdbc.postgres;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.util.List;
import java.util.Set;

/// The index of a unique key or an exclusion constraint, which `ON CONFLICT` may use as an arbiter.
///
/// @param isExclusion whether it is an exclusion constraint, which a `WITHOUT OVERLAPS` key is too
record ConflictIndex(String name, Set<String> columns, boolean isUnique, boolean isDeferrable, boolean isExclusion) {
    /// Throws an [InvalidJobException] if the plan's mode requires an arbiter that the server rejects. The server
    /// itself reports a deferrable one only for the first row.
    static void validatePlan(JdbcSession session, WritePlan plan) {
        if (plan.mode() == WriteMode.INSERT) {
            return;
        }
        boolean isReplace = plan.mode() == WriteMode.REPLACE;
        List<ConflictIndex> arbiters = readIndexes(session, plan.table(), !isReplace).stream()
                .filter(index -> !isReplace || (index.isUnique && index.columns.equals(Set.copyOf(plan.key()))))
                .toList();
        String alternative = isReplace ? "set 'conflict_key' to another key" : "remove IGNORE";
        for (ConflictIndex index : arbiters) {
            if (isReplace && arbiters.stream().allMatch(ConflictIndex::isExclusion)) {
                throw new InvalidJobException(
                        "Key %s of table %s is WITHOUT OVERLAPS, so PostgreSQL cannot use it for REPLACE. Use IGNORE, or %s."
                                .formatted(
                                        Wording.quote(index.name), plan.table().name(), alternative));
            } else if (index.isDeferrable) {
                throw new InvalidJobException(
                        "Constraint %s of table %s is DEFERRABLE, so PostgreSQL cannot use it for %s. Create it again as NOT DEFERRABLE, or %s."
                                .formatted(
                                        Wording.quote(index.name), plan.table().name(), plan.mode(), alternative));
            }
        }
    }

    private static List<ConflictIndex> readIndexes(JdbcSession session, Table table, boolean includesPartitions) {
        return session.getHandle()
                .select("""
                        SELECT relname, ARRAY(
                            SELECT attname::text FROM pg_attribute
                            WHERE attrelid = indrelid AND attnum = ANY (indkey[0 : indnkeyatts - 1])),
                          indisunique, NOT indimmediate, indisexclusion
                        FROM pg_index JOIN pg_class c ON c.oid = indexrelid
                        WHERE (indisunique OR indisexclusion)
                          AND (indrelid = ?::oid OR ? AND indrelid IN (SELECT relid FROM pg_partition_tree(?::oid)))
                        ORDER BY indexrelid""", table.id(), includesPartitions, table.id())
                .map((row, _) -> new ConflictIndex(
                        row.getString(1),
                        Set.of((String[]) row.getArray(2).getArray()),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        row.getBoolean(5)))
                .list();
    }
}
