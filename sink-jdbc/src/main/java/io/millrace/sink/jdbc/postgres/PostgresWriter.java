package io.millrace.sink.jdbc.postgres;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.PostgresConnector;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.KeyArrayStatements;
import io.millrace.sink.jdbc.writer.RowWriter;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.util.ServerErrorMessage;

/// Streams rows with `COPY`. The statement stays open across chunks, so the server writes one while the next is
/// decoded.
final class PostgresWriter implements RowWriter, PostgresUpdater.RowSource {
    /// Slightly below the size of a message, because each message costs the driver two socket writes.
    private static final int SEND_THRESHOLD_BYTES = 120 << 10;

    private static final Pattern COPY_LOCATION =
            Pattern.compile("(?m)^COPY .*?, line (\\d{1,9})(?:, column (.+?)(?::|$))?");

    private final JdbcSession session;
    private final WritePlan plan;
    private final TransactionDeadline deadline;
    private final @Nullable PostgresStagingTable stagingTable;
    private final Map<String, ServerType> serverTypes;
    private final PostgresWriteStrategy strategy;
    private final KeyArrayStatements keyStatements;
    private final CopyBuffer buffer = new CopyBuffer();
    /// Binary until a row needs the text format. It then stays text, so that the statements do not alternate.
    private CopyEncoder encoder;

    private @Nullable CopyIn copy;
    /// The first row since the last flush. The rows since then may span several `COPY` statements.
    private long pendingStartOrdinal;

    private long copyStartOrdinal;
    private long nextOrdinal;
    private long droppedCount;

    PostgresWriter(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy) throws SQLException {
        this(session, plan, strategy, plan.mode().name());
    }

    /// With a `purpose` of its own, the writer does not share a staging table with other writers.
    PostgresWriter(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy, String purpose)
            throws SQLException {
        this.session = session;
        this.plan = plan;
        this.strategy = strategy;
        deadline = TransactionDeadline.read(session, "SET LOCAL client_min_messages = error");
        stagingTable = strategy.isStaged() ? new PostgresStagingTable(session, plan, strategy, purpose) : null;
        nextOrdinal = stagingTable == null ? 0 : stagingTable.findNextOrdinal();
        keyStatements = strategy.createKeyStatements(session, plan);
        serverTypes = new PostgresCatalog(session).findServerTypes(plan);
        encoder = BinaryCopyEncoder.create(session, plan, serverTypes, stagingTable != null)
                .orElseGet(this::createTextEncoder);
    }

    private CopyEncoder createTextEncoder() {
        return new TextCopyEncoder(session, plan, serverTypes, stagingTable != null);
    }

    @Override
    public Relation provideRows(Chunk chunk) throws SQLException {
        var rows = new BitSet();
        rows.set(0, chunk.size());
        return new Relation(replaceStagedRows(chunk, rows).getName(), List.of());
    }

    @Override
    public void close() throws SQLException {
        discardPendingRows();
    }

    /// Replaces the content of the staging table with the `rows` of `chunk`, whose ordinals count from 0.
    PostgresStagingTable replaceStagedRows(Chunk chunk, BitSet rows) throws SQLException {
        PostgresStagingTable table = requireNonNull(stagingTable);
        if (nextOrdinal > 0) {
            session.execute("TRUNCATE " + table.getName());
            nextOrdinal = 0;
        }
        for (int start = rows.nextSetBit(0), end; start >= 0; start = rows.nextSetBit(end)) {
            end = rows.nextClearBit(start);
            copyRows(chunk, start, end);
        }
        endCopy();
        return table;
    }

    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        if (copy == null) {
            pendingStartOrdinal = nextOrdinal;
        }
        copyRows(chunk, startRow, endRow);
        if (stagingTable != null && nextOrdinal - pendingStartOrdinal >= PostgresStagingTable.MERGE_ROWS) {
            endCopyAndMerge();
        }
    }

    /// Leaves a `COPY` open.
    private void copyRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        if (encoder.getDefaults().needsFetch(chunk, startRow, endRow)) {
            endCopy();
            encoder.getDefaults().fetchValues(chunk, startRow, endRow);
        }
        CopyIn activeCopy = copy == null ? startCopy() : copy;
        for (int row = startRow; row < endRow; row++) {
            if (!encoder.tryWriteRow(buffer, chunk, row, nextOrdinal)) {
                endCopy();
                encoder = createTextEncoder();
                copyRows(chunk, row, endRow);
                return;
            }
            nextOrdinal++;
            if (buffer.size() >= SEND_THRESHOLD_BYTES) {
                try {
                    buffer.sendTo(activeCopy);
                } catch (SQLException e) {
                    throw deadline.translateError(e);
                }
            }
        }
    }

    private CopyIn startCopy() throws SQLException {
        if (strategy.sessionZone() != null) {
            session.execute("SET LOCAL TIME ZONE " + PostgresConnector.formatTimeZone(plan.zone()));
        }
        copyStartOrdinal = nextOrdinal;
        copy = session.getConnection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY %s (%s%s) FROM STDIN (FORMAT %s)"
                        .formatted(
                                stagingTable == null ? ANSI.quote(plan.table().name()) : stagingTable.getName(),
                                stagingTable == null ? "" : PostgresStagingTable.ORDINAL + ", ",
                                ANSI.quoteAll(plan.getColumnNames()),
                                encoder.getFormat()));
        encoder.writeHeader(buffer);
        return copy;
    }

    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return keyStatements.deleteRows(chunk, rows);
    }

    @Override
    public long getChangeBufferBytes() {
        return OptimisticCopyWriter.SEGMENT_BYTES;
    }

    @Override
    public long flush() throws SQLException {
        if (copy != null) {
            endCopyAndMerge();
        }
        long count = droppedCount;
        droppedCount = 0;
        return count;
    }

    private void endCopy() throws SQLException {
        CopyIn activeCopy = copy;
        if (activeCopy == null) {
            return;
        }
        encoder.writeTrailer(buffer);
        try {
            buffer.sendTo(activeCopy);
            droppedCount += nextOrdinal - copyStartOrdinal - activeCopy.endCopy();
        } catch (SQLException e) {
            throw deadline.translateError(e);
        }
        copy = null;
        if (strategy.sessionZone() != null) {
            var _ = session.queryStrings("SELECT set_config('TimeZone', ?, true)", strategy.sessionZone());
        }
    }

    private void endCopyAndMerge() throws SQLException {
        endCopy();
        if (stagingTable != null) {
            droppedCount += stagingTable.mergeRows(pendingStartOrdinal, nextOrdinal);
        }
    }

    @Override
    public void discardPendingRows() throws SQLException {
        CopyIn activeCopy = copy;
        copy = null;
        droppedCount = 0;
        buffer.clear();
        if (activeCopy != null && activeCopy.isActive()) {
            activeCopy.cancelCopy();
        }
    }

    @Override
    public void enableRowErrorTracking() throws SQLException {
        if (stagingTable != null) {
            stagingTable.enableTracking();
        }
    }

    @Override
    public Map<Integer, RowError> findSimilarErrors(Chunk chunk, BitSet rows, SQLException cause) throws SQLException {
        return new ConstraintProbe(session, plan, strategy).findSimilarErrors(chunk, rows, cause);
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) throws SQLException {
        ServerErrorMessage serverError = PostgresConnector.getServerMessage(e);

        // The context lists the innermost statement first, and a trigger or an extension may run a COPY of its own.
        Optional<MatchResult> location = COPY_LOCATION
                .matcher(serverError == null ? "" : requireNonNullElse(serverError.getWhere(), ""))
                .results()
                .reduce((_, outer) -> outer);
        OptionalInt row = location.isPresent()
                ? OptionalInt.of(startRow
                        + (int) (copyStartOrdinal - pendingStartOrdinal)
                        + Integer.parseInt(location.get().group(1))
                        - 1)
                : findFailedStagedRow(startRow);
        return createRowError(
                session, plan, e, row, location.map(match -> match.group(2)).orElse(null));
    }

    /// Describes the data error `e`. `copyColumn` is the column that a `COPY` was reading.
    static RowError createRowError(
            JdbcSession session, WritePlan plan, SQLException e, OptionalInt row, @Nullable String copyColumn) {
        ServerErrorMessage serverError = PostgresConnector.getServerMessage(e);
        String column = serverError == null ? null : serverError.getColumn();
        return new RowError(
                session.getConnector().formatError(e),
                row,
                column == null ? copyColumn : column,
                serverError == null
                        ? RowError.Kind.INVALID_DATA
                        : getErrorKind(session, plan, PostgresConnector.getSqlState(e), serverError));
    }

    private OptionalInt findFailedStagedRow(int startRow) throws SQLException {
        return stagingTable == null
                ? OptionalInt.empty()
                : stagingTable.findFailedOrdinal(pendingStartOrdinal, nextOrdinal).stream()
                        .mapToInt(ordinal -> startRow + (int) (ordinal - pendingStartOrdinal))
                        .findAny();
    }

    private static RowError.Kind getErrorKind(
            JdbcSession session, WritePlan plan, String state, ServerErrorMessage serverError) {
        String message = requireNonNullElse(serverError.getMessage(), "");
        // A missing partition has the SQLSTATE of a CHECK violation, and no routine if Citus forwards it.
        if ("ExecFindPartition".equals(serverError.getRoutine()) || message.startsWith("no partition of relation ")) {
            return RowError.Kind.MISSING_PARTITION;
        }
        return state.equals(ConstraintProbe.FOREIGN_KEY_VIOLATION)
                        && new PostgresCatalog(session).isParentMissing(plan.table(), message, serverError.getTable())
                ? RowError.Kind.MISSING_PARENT
                : RowError.Kind.INVALID_DATA;
    }
}
