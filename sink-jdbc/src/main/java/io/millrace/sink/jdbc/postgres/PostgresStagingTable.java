package io.millrace.sink.jdbc.postgres;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;

/// A temporary table for rows that `COPY` cannot write directly. An `INSERT ... SELECT` merges them into the target.
final class PostgresStagingTable {
    /// The column that holds a row's index in the transaction, since a table is unordered.
    static final String ORDINAL = "millrace_ordinal";

    /// The `purpose` of the staging table that [PostgresUpdater] reads.
    static final String UPDATE_PURPOSE = "UPDATE";

    /// Holds the ordinal of the row being inserted. A sequence is not transactional, so it survives the rollback.
    private static final String TRACKING_SEQUENCE = "pg_temp.millrace_current_ordinal";

    /// The number of rows per merge. That many typical rows are sorted within the default `work_mem`. Each merge scans
    /// the whole staging table, and scanning that many rows costs about as much as a `TRUNCATE`.
    static final int MERGE_ROWS = 15_000;

    private final JdbcSession session;
    private final WritePlan plan;
    private final PostgresWriteStrategy strategy;
    private final MergeStatements statements;
    private final String name;
    private final Map<String, String> baseTypes;
    private long firstOrdinal;
    private long scannedRowCount;
    private boolean isTracking;

    /// Creates the table unless it exists on the connection.
    ///
    /// @param purpose distinguishes the tables of the writers that share a transaction
    PostgresStagingTable(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy, String purpose)
            throws SQLException {
        this.session = session;
        this.plan = plan;
        this.strategy = strategy;
        statements = new MergeStatements(plan);
        // An unchanged value is staged as NULL, which a domain may forbid.
        baseTypes = purpose.equals(UPDATE_PURPOSE)
                        || !plan.getMissingRequiredColumns().isEmpty()
                ? new PostgresCatalog(session).findDomainBaseTypes(plan.table())
                : Map.of();
        String columns = plan.columns().stream()
                .map(column ->
                        ANSI.quote(column.name()) + " " + baseTypes.getOrDefault(column.name(), column.typeName()))
                .collect(joining(", "));
        // The name is a hash of the definition, so that a connection reuses the table and the catalog does not bloat.
        name = "pg_temp." + ANSI.quote("millrace_" + UUID.nameUUIDFromBytes((purpose + columns).getBytes(UTF_8)));
        session.execute("CREATE TEMP TABLE IF NOT EXISTS %s (%s bigint, %s) ON COMMIT DELETE ROWS"
                .formatted(name, ORDINAL, columns));
    }

    /// Drops Millrace's temporary tables and sequences on `connection`.
    static void dropTemporaryObjects(Connection connection) throws SQLException {
        try (var statement = connection.createStatement()) {
            String dropStatements;
            try (ResultSet resultSet = statement.executeQuery("""
                    SELECT string_agg(format('DROP %s pg_temp.%I', CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, relname), ';')
                    FROM pg_class WHERE relnamespace = pg_my_temp_schema() AND relkind IN ('r', 'S')
                      AND relname >= 'millrace_' AND relname < 'millrace`'""")) {
                dropStatements = resultSet.next() ? resultSet.getString(1) : null;
            }
            if (dropStatements != null) {
                statement.execute(dropStatements);
            }
        }
    }

    String getName() {
        return name;
    }

    /// Returns the first unused ordinal. A previous writer of this transaction may have left merged rows.
    long findNextOrdinal() throws SQLException {
        firstOrdinal = session.execute("SELECT coalesce(max(%s) + 1, 0) FROM %s".formatted(ORDINAL, name));
        return firstOrdinal;
    }

    /// Makes later merges record their current ordinal, unless the table has rules, which may read rows twice or in any
    /// order.
    void enableTracking() throws SQLException {
        if (!strategy.hasRules()) {
            session.execute("CREATE TEMP SEQUENCE IF NOT EXISTS %s MINVALUE -1; SELECT setval('%<s', -1)"
                    .formatted(TRACKING_SEQUENCE));
            isTracking = true;
        }
    }

    /// Returns the ordinal at which a merge of `[startOrdinal, endOrdinal)` failed, if known. The last ordinal is
    /// inconclusive, because foreign keys are checked after it.
    OptionalLong findFailedOrdinal(long startOrdinal, long endOrdinal) throws SQLException {
        long lastOrdinal = isTracking && endOrdinal - startOrdinal > 1
                ? session.execute("SELECT last_value FROM " + TRACKING_SEQUENCE)
                : -1;
        return lastOrdinal >= startOrdinal && lastOrdinal < endOrdinal - 1
                ? OptionalLong.of(lastOrdinal)
                : OptionalLong.empty();
    }

    /// Merges the rows `[startOrdinal, endOrdinal)` into the target table, and returns the number of dropped rows.
    long mergeRows(long startOrdinal, long endOrdinal) throws SQLException {
        String fromClause = "FROM %s millrace_row WHERE %s >= %d".formatted(name, ORDINAL, startOrdinal);
        if (strategy.partitionCondition() != null
                && session.execute("SELECT count(*) %s AND (%s) IS NOT TRUE"
                                .formatted(fromClause, strategy.partitionCondition()))
                        > 0) {
            throw new SQLException(
                    "the row belongs to none of the job's partitions (%s)"
                            .formatted(String.join(", ", plan.partitions())),
                    ConstraintProbe.CHECK_VIOLATION);
        }
        long droppedCount = plan.mode() == WriteMode.REPLACE
                ? upsertRows(fromClause, endOrdinal - startOrdinal)
                : endOrdinal
                        - startOrdinal
                        - session.execute(statements.formatInsert(
                                isTracking ? addTracking(fromClause, ORDINAL) : fromClause + " ORDER BY " + ORDINAL));
        scannedRowCount += endOrdinal - firstOrdinal;
        if (scannedRowCount >= MERGE_ROWS) {
            session.execute("TRUNCATE " + name);
            firstOrdinal = endOrdinal;
            scannedRowCount = 0;
        }
        return strategy.hasRules() ? 0 : droppedCount;
    }

    private long upsertRows(String fromClause, long rowCount) throws SQLException {
        String latestRowsQuery = statements.formatLatestRows(formatStoredValues(), fromClause);
        if (!isTracking && !strategy.hasTriggers()) {
            // Only a trigger can drop rows here, and counting them adds a tenth to the time.
            session.execute(statements.formatUpsert(latestRowsQuery));
            return 0;
        }
        String latestClause = MergeStatements.LATEST_CLAUSE;
        // After deduplication a row may fail only because an earlier version was omitted, so no ordinal is recorded.
        String trackedValue =
                "CASE WHEN (SELECT count(*) %s) = %d THEN %s ELSE -1 END".formatted(latestClause, rowCount, ORDINAL);
        return session.execute(statements.formatCountingUpsert(
                latestRowsQuery, isTracking ? addTracking(latestClause, trackedValue) : latestClause));
    }

    /// Returns the predicate that the rows `millrace_stored` and `millrace_row` have the same `key`.
    static String formatKeyMatch(List<String> key) {
        return key.stream()
                .map(ANSI::quote)
                .map("millrace_stored.%s = millrace_row.%<s"::formatted)
                .collect(joining(" AND "));
    }

    private String formatStoredValues() {
        // A subquery without a row yields a NULL of the column's domain type, which would bypass the domain's
        // constraint.
        return plan.getMissingRequiredColumns().stream()
                .map(name -> ", (SELECT %s%s FROM %s millrace_stored WHERE %s) AS %1$s"
                        .formatted(
                                ANSI.quote(name),
                                baseTypes.containsKey(name) ? "::" + baseTypes.get(name) : "",
                                ANSI.quote(plan.table().name()),
                                formatKeyMatch(plan.key())))
                .collect(joining());
    }

    /// Orders the rows, and records `trackedValue` as each is consumed. `OFFSET 0` prevents the planner from pushing
    /// `setval` down.
    private static String addTracking(String fromClause, String trackedValue) {
        return "FROM (SELECT * %s ORDER BY %s OFFSET 0) millrace_ordered WHERE setval('%s', %s) IS NOT NULL"
                .formatted(fromClause, ORDINAL, TRACKING_SEQUENCE, trackedValue);
    }
}
