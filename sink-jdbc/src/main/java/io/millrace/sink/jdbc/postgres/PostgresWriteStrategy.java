package io.millrace.sink.jdbc.postgres;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.joining;

import io.millrace.api.InvalidJobException;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.KeyArrayStatements;
import io.millrace.toolkit.Identifiers;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// How rows are written to a table: by a direct `COPY`, or through a staging table and an `INSERT`.
///
/// @param isStaged whether the `INSERT` is required: `COPY` cannot handle conflicts, ignores rules, and does not
///     support row-level security
/// @param canCopyNewKeys whether staging is required only for conflicts, so that rows with new keys can be copied
///     directly
/// @param hasRules whether rules rewrite the `INSERT`, which makes its row count meaningless
/// @param hasTriggers whether the table or a partition has `BEFORE` row triggers, which may drop a row
/// @param partitionCondition the predicate that a row belongs to one of the job's partitions, if the job lists any
/// @param sessionZone the time zone to restore for defaults and triggers, if the server must parse values in the job's
///     zone
record PostgresWriteStrategy(
        boolean isStaged,
        boolean canCopyNewKeys,
        boolean hasRules,
        boolean hasTriggers,
        @Nullable String partitionCondition,
        @Nullable String sessionZone) {
    static final PostgresWriteStrategy DIRECT = new PostgresWriteStrategy(false, false, false, true, null, null);

    static PostgresWriteStrategy of(JdbcSession session, WritePlan plan) {

        String sessionZone = findConflictingZone(session, plan);
        String partitionCondition = plan.partitions().isEmpty() ? null : formatPartitionCondition(session, plan);
        boolean mayConflict = plan.mode() != WriteMode.INSERT;
        return session.getHandle()
                .select("""
                        SELECT coalesce(row_security_active(?::oid), false),
                            EXISTS (SELECT FROM pg_rewrite WHERE ev_class = ?::oid AND ev_type = '3'),
                            EXISTS (SELECT FROM pg_trigger WHERE tgtype & 3 = 3
                                AND (tgrelid = ?::oid OR tgrelid IN (SELECT relid FROM pg_partition_tree(?::oid))))""", Collections.nCopies(4, plan.table().id()).toArray())
                .map((row, _) -> {
                    boolean hasRules = row.getBoolean(2);
                    boolean isAlwaysStaged = row.getBoolean(1)
                            || hasRules
                            || partitionCondition != null
                            || sessionZone != null
                            || omitsRequiredColumn(plan);
                    return new PostgresWriteStrategy(
                            mayConflict || isAlwaysStaged,
                            mayConflict && !isAlwaysStaged,
                            hasRules,
                            row.getBoolean(3),
                            partitionCondition,
                            sessionZone);
                })
                .one();
    }

    /// Such a column requires staging: a replaced row needs its stored value, and `COPY` would store NULL in a new row
    /// despite a `NOT NULL` domain.
    private static boolean omitsRequiredColumn(WritePlan plan) {
        return plan.table().columns().stream()
                .anyMatch(column -> column.fill() == Column.Fill.NULL
                        && !column.nullable()
                        && !plan.columns().contains(column));
    }

    KeyArrayStatements createKeyStatements(JdbcSession session, WritePlan plan) {
        return new KeyArrayStatements(
                session,
                plan,
                ANSI.quote(plan.table().name()),
                Objects.requireNonNullElse(partitionCondition, "true"),
                KeyArrayStatements::formatCastEquality);
    }

    /// Returns a copy that always uses a staging table.
    PostgresWriteStrategy toStaged() {
        return new PostgresWriteStrategy(true, false, hasRules, hasTriggers, partitionCondition, sessionZone);
    }

    /// Returns the session's time zone if it differs from the job's and the server parses a column that may contain a
    /// zoned time.
    private static @Nullable String findConflictingZone(JdbcSession session, WritePlan plan) {
        String[] parsedColumns = plan.columns().stream()
                .filter(column -> column.type() instanceof Type.Other)
                .map(Column::name)
                .toArray(String[]::new);
        if (parsedColumns.length == 0) {
            return null;
        }
        boolean isUtc = plan.zone().normalized().equals(ZoneOffset.UTC);
        return session.queryStrings("""
                        WITH RECURSIVE types(oid) AS (
                          SELECT atttypid FROM pg_attribute WHERE attrelid = ?::regclass AND attname::text = ANY (?)
                          UNION
                          SELECT part FROM types JOIN pg_type t USING (oid), LATERAL (
                            VALUES (t.typelem), (t.typbasetype)
                            UNION ALL SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)
                            UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid) parts(part))
                        SELECT current_setting('TimeZone') FROM types
                        WHERE oid IN ('timestamptz'::regtype, 'timetz'::regtype)""", ANSI.quote(plan.table().name()), parsedColumns).stream()
                .filter(zone -> isUtc
                        ? !zone.matches("(Etc/)?(UTC|GMT)")
                        : !(zone.contains("/") && zone.equals(plan.zone().getId())))
                .findFirst()
                .orElse(null);
    }

    private static String formatPartitionCondition(JdbcSession session, WritePlan plan) {
        Map<String, String> conditions = session.queryMap("""
                        SELECT c.relname, coalesce(pg_get_partition_constraintdef(c.oid), 'true')
                        FROM pg_partition_tree(?::oid) t JOIN pg_class c ON c.oid = t.relid WHERE t.level > 0""", plan.table().id());
        if (conditions.isEmpty()) {
            throw new InvalidJobException("Table %s has no partitions. Remove the PARTITION clause."
                    .formatted(plan.table().name()));
        }
        return plan.partitions().stream()
                .map(name -> Identifiers.resolveName(
                        name,
                        conditions.keySet(),
                        "partition",
                        "the table " + plan.table().name()))
                .map(conditions::get)
                .collect(joining(") OR (", "(", ")"));
    }
}
