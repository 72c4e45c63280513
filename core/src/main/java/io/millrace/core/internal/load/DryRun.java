package io.millrace.core.internal.load;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.ValueText;
import io.millrace.api.format.Cutter;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.Operation;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Message;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.DryRunResult.Outcome;
import io.millrace.core.runtime.DryRunResult.Row;
import io.millrace.core.runtime.DryRunResult.TablePlan;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Runs messages through a job's format, conversions and expressions, and records the rows instead of writing them.
public final class DryRun implements AutoCloseable {
    /// Resolves tables, and simulates their creation and alteration.
    public interface Tables extends TableResolver {
        /// Returns the tables that have been resolved so far.
        List<BoundTable> listTables();

        /// Returns the DDL that the job would have run so far.
        List<String> listStatements();

        /// Like [io.millrace.api.sink.Sink#describeWriteMethod], also for a table that does not exist yet.
        String describeWriteMethod(WritePlan plan);

        /// Applies `change` to the resolved tables.
        ///
        /// @throws MillraceException if the job would pause instead
        void simulateChange(SchemaChangeException change);
    }

    private final LoadContext context;
    private final Tables tables;
    private final Consumer<String> warningListener;
    private final Set<String> reportedWarnings = new HashSet<>();
    private final List<SchemaChangeException> schemaChanges = new ArrayList<>();
    private final int maxRowsPerOutcome;
    private final Map<Outcome, List<Row>> rows = new EnumMap<>(Outcome.class);
    private final Map<Outcome, Integer> rowCounts = new EnumMap<>(Outcome.class);
    private final Map<TableName, Map<Outcome, Integer>> rowCountsByTable = new HashMap<>();
    private final List<RawRowSnapshot> filteredRows = new ArrayList<>();
    private MessageDecoder decoder;
    private int messageCount;

    /// Creates a dry run that retains at most `maxRowsPerOutcome` rows of each outcome.
    ///
    /// @param warningListener receives each of the envelope's warnings once
    public DryRun(LoadContext context, Tables tables, int maxRowsPerOutcome, Consumer<String> warningListener) {
        this.warningListener = warningListener;
        this.context = context;
        this.tables = tables;
        this.maxRowsPerOutcome = maxRowsPerOutcome;
        decoder = createDecoder();
    }

    /// Reads at most `maxMessages` messages from `source`.
    ///
    /// @param messageMapper returns a message as the job's reader would emit it
    public DryRunResult readSample(Source source, int maxMessages, BiFunction<Split, Message, Message> messageMapper) {
        Supplier<Cutter> cutterFactory = () -> context.format().cutter(decoder.getFieldNames());
        var _ = new SourceSampler(
                        cutterFactory,
                        (split, message) -> addMessage(split, messageMapper.apply(split, message)),
                        context.scheduler())
                .read(source, maxMessages, Long.MAX_VALUE);
        List<TablePlan> plans = tables.listTables().stream()
                .map(BoundTable::plan)
                .map(plan -> new TablePlan(
                        plan,
                        tables.describeWriteMethod(plan),
                        rowCountsByTable.getOrDefault(plan.table().name(), Map.of())))
                .toList();
        return new DryRunResult(plans, tables.listStatements(), messageCount, rowCounts, rows);
    }

    @Override
    public void close() {
        decoder.close();
    }

    private MessageDecoder createDecoder() {
        var newDecoder = new MessageDecoder(context, tables);
        newDecoder.getCollector().collectFilteredRows(filteredRows);
        newDecoder.getCollector().collectSchemaChanges(schemaChanges);
        return newDecoder;
    }

    private void addMessage(Split split, Message message) {
        messageCount++;
        decoder.listWarnings(message).stream().filter(reportedWarnings::add).forEach(warningListener);
        List<RawRowSnapshot> rawRows = decodeMessage(split, message);
        String pauseReason = "";
        if (!schemaChanges.isEmpty()) {
            pauseReason = simulateChanges();
            rawRows = decodeMessage(split, message);
        }
        RowCollector collector = decoder.getCollector();
        MultiTableChunk changes = collector.getRows();
        for (int index = 0; index < changes.size(); index++) {
            TableName table = changes.getTable(index).getPlan().table().name();
            if (!pauseReason.isEmpty()) {
                recordRow(Outcome.REJECTED, createTextRow(split, message, rawRows.get(index), table, pauseReason));
                continue;
            }
            Operation operation = changes.getOperation(index);
            List<@Nullable String> values = operation == Operation.TRUNCATE
                    ? List.of()
                    : formatValues(changes.getTable(index).getChunk(), changes.getRow(index));
            recordRow(
                    operation == Operation.DELETE || operation == Operation.TRUNCATE
                            ? Outcome.DELETED
                            : Outcome.WRITTEN,
                    new Row(formatLocation(split, message, rawRows.get(index)), table, values, ""));
        }
        List<TableCounts> counts = collector.getTableCounts();
        for (RawRowSnapshot rawRow : filteredRows) {
            TableName table =
                    findTableName(counts.size() == 1 ? counts.getFirst().table() : null);
            recordRow(Outcome.FILTERED, createTextRow(split, message, rawRow, table, ""));
        }
        if (collector.getIgnoredCount() > 0) {
            recordRow(
                    Outcome.IGNORED,
                    createTextRow(split, message, RawRowSnapshot.of(MessageOrigin.of(message)), null, ""));
        }
        for (InvalidRow row : collector.getInvalidRows()) {
            recordRow(
                    Outcome.REJECTED,
                    createTextRow(split, message, row.rawRow(), findTableName(row.table()), row.formatMessage()));
        }
    }

    private List<RawRowSnapshot> decodeMessage(Split split, Message message) {
        while (true) {
            var rawRows = new ArrayList<RawRowSnapshot>();
            filteredRows.clear();
            schemaChanges.clear();
            decoder.reset();
            try {
                decoder.decodeMessage(split, message, rawRows);
                return rawRows;
            } catch (UnboundTableException e) {
                e.bindTable();
            }
        }
    }

    /// Returns why the last message would pause the job, or an empty string.
    private String simulateChanges() {
        for (SchemaChangeException change : schemaChanges) {
            if (change.requiresPause()) {
                return "The job would pause, because schema_evolution is 'pause' and no loaded column matches %s."
                        .formatted(Wording.quote(
                                String.join(", ", change.getNewFields().keySet())));
            }
            try {
                tables.simulateChange(change);
            } catch (OutageException e) {
                throw e;
            } catch (MillraceException e) {
                return "The job would pause. " + e.getMessage();
            }
            if (!change.getWiderColumns().isEmpty()) {
                try (MessageDecoder _ = decoder) {
                    decoder = createDecoder();
                }
            }
        }
        return "";
    }

    /// Returns the job's only table, or else the one that counters call `countedName`.
    private @Nullable TableName findTableName(@Nullable String countedName) {
        return tables.listTables().stream()
                .filter(table ->
                        !context.job().isMultiTable() || table.getName().equals(countedName))
                .map(table -> table.plan().table().name())
                .findFirst()
                .orElse(null);
    }

    private Row createTextRow(
            Split split, Message message, RawRowSnapshot rawRow, @Nullable TableName table, String reason) {
        return new Row(
                formatLocation(split, message, rawRow),
                table,
                List.of(decoder.renderRow(rawRow, message.envelope())),
                reason);
    }

    private static String formatLocation(Split split, Message message, RawRowSnapshot row) {
        String line = "line " + (message.line() + row.line() - 1);
        boolean isFile = message.hasLineNumber();
        return split.id() + " " + (isFile ? line : message.location() + (row.line() > 1 ? ", " + line : ""));
    }

    private void recordRow(Outcome outcome, Row row) {
        if (row.table() != null) {
            rowCountsByTable
                    .computeIfAbsent(row.table(), _ -> new EnumMap<>(Outcome.class))
                    .merge(outcome, 1, Integer::sum);
        }
        if (rowCounts.merge(outcome, 1, Integer::sum) <= maxRowsPerOutcome) {
            rows.computeIfAbsent(outcome, _ -> new ArrayList<>()).add(row);
        }
    }

    private static List<@Nullable String> formatValues(Chunk chunk, int row) {
        return IntStream.range(0, chunk.width())
                .mapToObj(chunk::vector)
                .<@Nullable String>map(vector -> vector.isNull(row) ? null : ValueText.of(vector, row))
                .toList();
    }
}
