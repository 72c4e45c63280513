package io.millrace.sink.jdbc.postgres;

import static java.util.stream.Collectors.joining;

import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.PostgresConnector;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import org.postgresql.util.ServerErrorMessage;

/// Finds the rows that violate one class of constraints, in a constant number of round trips. It stages the rows, and a
/// loop on the server inserts each [suspect][SuspectQueries] in a subtransaction that is always rolled back. So a row
/// is rejected only by the server, for the server's reason.
final class ConstraintProbe {
    static final String NOT_NULL_VIOLATION = "23502";
    static final String FOREIGN_KEY_VIOLATION = "23503";
    static final String UNIQUE_VIOLATION = "23505";
    static final String CHECK_VIOLATION = "23514";

    private static final String STAGING_PURPOSE = "PROBE";

    private record Violation(int ordinal, String message, String table, RowError error) {}

    private final JdbcSession session;
    private final WritePlan plan;
    private final PostgresWriteStrategy strategy;

    ConstraintProbe(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy) {
        this.session = session;
        this.plan = plan;
        this.strategy = strategy;
    }

    /// Implements [io.millrace.sink.jdbc.writer.RowWriter#findSimilarErrors].
    Map<Integer, RowError> findSimilarErrors(Chunk chunk, BitSet rows, SQLException cause) throws SQLException {
        ServerErrorMessage serverError = PostgresConnector.getServerMessage(cause);
        // The error of a type or a domain names no table, and would fail the staging too.
        if (serverError == null
                || serverError.getTable() == null
                || !plan.getMissingRequiredColumns().isEmpty()) {
            return Map.of();
        }
        var queries = new SuspectQueries(session, plan);
        String state = PostgresConnector.getSqlState(cause);
        boolean isCheck = state.equals(CHECK_VIOLATION) || state.equals(NOT_NULL_VIOLATION);
        Optional<SuspectQueries.Query> query = switch (state) {
            case FOREIGN_KEY_VIOLATION -> queries.findForeignKeyQuery();
            case UNIQUE_VIOLATION -> queries.findUniqueKeyQuery();
            default -> isCheck ? queries.findCheckQuery() : Optional.empty();
        };
        if (query.isEmpty() || queries.hasCustomLogic()) {
            return Map.of();
        }
        probeRows(chunk, rows, query.get(), isCheck ? List.of(CHECK_VIOLATION, NOT_NULL_VIOLATION) : List.of(state));

        boolean isForeignKey = state.equals(FOREIGN_KEY_VIOLATION);
        int[] rowByOrdinal = rows.stream().toArray();
        var errors = new HashMap<Integer, RowError>();
        for (Violation violation :
                readViolations(isForeignKey ? RowError.Kind.MISSING_PARENT : RowError.Kind.INVALID_DATA)) {
            // Whether a referenced row may change depends on the earlier rows.
            if (!isForeignKey
                    || new PostgresCatalog(session)
                            .isParentMissing(plan.table(), violation.message(), violation.table())) {
                errors.put(rowByOrdinal[violation.ordinal()], violation.error());
            }
        }
        return Map.copyOf(errors);
    }

    private void probeRows(Chunk chunk, BitSet rows, SuspectQueries.Query query, List<String> states)
            throws SQLException {
        try (var writer = new PostgresWriter(session, plan, strategy.toStaged(), STAGING_PURPOSE)) {
            PostgresStagingTable table = writer.replaceStagedRows(chunk, rows);
            String rowById = "FROM %s WHERE ctid = millrace_suspect.".formatted(table.getName());
            String block = formatProbeBlock(
                    query.formatSelect(table.getName()),
                    new MergeStatements(plan).formatInsert(rowById + "predecessor_id"),
                    new MergeStatements(plan).formatInsert(rowById + "row_id"),
                    states.stream().collect(joining("', '", "'", "'")));
            // No identifier or constraint can contain a random delimiter.
            String delimiter = "$q%s$".formatted(UUID.randomUUID().toString().replace('-', '_'));
            session.execute("SET LOCAL jit = off; DO " + delimiter + block + delimiter);
        }
    }

    /// A `DO` block cannot return rows, so it stores them in a transaction-local setting. A missing partition has the
    /// SQLSTATE of a `CHECK`, but names neither a constraint nor a column.
    private static String formatProbeBlock(
            String suspectQuery, String predecessorInsert, String suspectInsert, String states) {
        return """
            #variable_conflict use_column
            DECLARE
                millrace_suspect record; millrace_is_attempted boolean; millrace_errors jsonb[] := '{}';
                millrace_detail text; millrace_hint text; millrace_column text; millrace_table text; millrace_constraint text;
            BEGIN
                FOR millrace_suspect IN %s LOOP
                    millrace_is_attempted := false;
                    BEGIN
                        IF millrace_suspect.predecessor_id IS NOT NULL THEN %s; END IF;
                        millrace_is_attempted := true;
                        %s;
                        RAISE integrity_constraint_violation;
                    EXCEPTION WHEN integrity_constraint_violation THEN
                        GET STACKED DIAGNOSTICS millrace_detail = PG_EXCEPTION_DETAIL, millrace_hint = PG_EXCEPTION_HINT,
                            millrace_column = COLUMN_NAME, millrace_table = TABLE_NAME, millrace_constraint = CONSTRAINT_NAME;
                        IF millrace_is_attempted AND SQLSTATE IN (%s) AND millrace_constraint || millrace_column <> '' THEN
                            millrace_errors[cardinality(millrace_errors) + 1] := jsonb_build_array(millrace_suspect.ordinal,
                                SQLERRM, millrace_detail, millrace_hint, millrace_column, millrace_table);
                        END IF;
                    END;
                END LOOP;
                PERFORM set_config('millrace.errors', millrace_errors::text, true);
            END""".formatted(suspectQuery, predecessorInsert, suspectInsert, states);
    }

    private List<Violation> readViolations(RowError.Kind kind) {
        return session.getHandle()
                .select("""
                        SELECT (e->>0)::int, e->>1, nullif(e->>2, ''), nullif(e->>3, ''), nullif(e->>4, ''), e->>5
                        FROM unnest(current_setting('millrace.errors')::jsonb[]) e""")
                .map((row, _) -> new Violation(
                        row.getInt(1),
                        row.getString(2),
                        row.getString(6),
                        new RowError(
                                Wording.joinSentences(row.getString(2), row.getString(3), row.getString(4)),
                                OptionalInt.empty(),
                                row.getString(5),
                                kind)))
                .list();
    }
}
