package io.millrace.core.internal.load;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Message;
import io.millrace.core.expression.Expression;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.load.MessageRouter.RoutedMessage;
import io.millrace.core.internal.load.TableResolver.Route;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/// Evaluates `ROUTE BY` for each row of a message, as the only column of a table that does not exist. It decodes only
/// the fields that the expression needs, and none if it needs none. Not thread-safe.
final class RouteEvaluator implements RowListener, AutoCloseable {
    private static final Column TABLE_COLUMN =
            new Column("ROUTE BY", Type.Text.UNLIMITED, "text", true, Column.Fill.NULL);

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record RoutedRow(String table, RawRowSnapshot rawRow, byte @Nullable [] head) {}

    private final RowCollector collector;
    private final Chunk chunk;
    private final SchemaDriftDetector driftDetector;
    private final Fields fields;
    private final FormatDecoders decoders;
    private final List<RoutedRow> routedRows = new ArrayList<>();

    /// @throws InvalidJobException if `routeBy` does not compile, or reads fields that some messages lack
    RouteEvaluator(LoadContext context, Expression routeBy, RowCollector collector) {
        this.collector = collector;
        Job job = createRoutingJob(context, routeBy);
        WritePlan plan = ClauseValidator.createInsertPlan(context, List.of(TABLE_COLUMN));
        var boundTable = new BoundTable(TableBinding.createUnbound(job.table()), plan);
        chunk = plan.createChunk();
        driftDetector = new SchemaDriftDetector(context, boundTable);
        var transformer = new RowTransformer(
                job,
                job.columns(),
                plan,
                context.format(),
                context.valueFormatOptions(),
                context.functions(),
                chunk,
                collector::getMetadata,
                collector::findEvent);
        fields = new RowAssembler(context, transformer, boundTable, chunk, driftDetector, this);
        decoders = new FormatDecoders(context.format(), fields, null);
    }

    /// Returns a job that computes only the table name, from the fields and computed columns that it depends on.
    private static Job createRoutingJob(LoadContext context, Expression routeBy) {
        Job job = context.job();
        var inputs = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        routeBy.getReferencedNames().forEach(inputs::add);
        var computedColumns = new ArrayList<>(ComputedColumns.resolveDependencies(job, inputs));
        computedColumns.add(new ComputedColumn(TABLE_COLUMN.name(), routeBy));
        Job.Builder routingJob =
                job.toBuilder().routeBy(null).where(null).deleteOn(null).computedColumns(computedColumns);
        if (inputs.isEmpty()) {
            return routingJob.columns().precedingFilter(null).build();
        }
        checkFieldsAvailable(context, inputs.first());
        if (job.precedingFilter() != null) {
            job.precedingFilter().getReferencedNames().forEach(inputs::add);
        }
        return routingJob
                .columns(job.columns().isEmpty() ? List.copyOf(inputs) : job.columns())
                .build();
    }

    private static void checkFieldsAvailable(LoadContext context, String field) {
        Job job = context.job();
        if (context.envelope() != null || job.properties().get(JobOptions.TOMBSTONES)) {
            throw new InvalidJobException(
                    "ROUTE BY reads the field %s, which a deletion does not have. Route by the envelope, the topic or a header."
                            .formatted(Wording.quote(field)));
        } else if (job.columns().isEmpty() && !context.format().findsFieldsByName()) {
            throw new InvalidJobException(
                    "ROUTE BY reads the field %s, but the format has no field names. List the fields in COLUMNS."
                            .formatted(Wording.quote(field)));
        }
    }

    /// Returns the entire `message` if its rows have one table, and otherwise a part for each row that has a table.
    List<RoutedMessage> routeRows(Message message, String source) {
        routedRows.clear();
        driftDetector.beginMessage();
        ByteBuffer value = message.value();
        if (fields.names().isEmpty() || value == null) {
            fields.endRow(MessageOrigin.of(message));
        } else {
            Decoder decoder = decoders.getValueDecoder(message.head());
            decoder.decode(
                    value.array(),
                    value.arrayOffset() + value.position(),
                    value.arrayOffset() + value.limit(),
                    message);
            if (decoder.isTombstone()) {
                collector.onRowFiltered(MessageOrigin.TOMBSTONE);
            }
        }
        if (collector.getMessageRowCount() == 0
                && !routedRows.isEmpty()
                && routedRows.stream()
                        .allMatch(
                                row -> row.table().equals(routedRows.getFirst().table()))) {
            return List.of(new RoutedMessage(new Route(routedRows.getFirst().table(), source), message, 0));
        }
        return routedRows.stream()
                .map(row -> {
                    var part = new MessagePart(message, row.rawRow().raw(), row.head());
                    return new RoutedMessage(
                            new Route(row.table(), source), part, row.rawRow().line() - 1);
                })
                .toList();
    }

    @Override
    public void onRowAdded(Origin origin, int nulledValueCount) {
        String table = chunk.vector(0).isNull(0) ? "" : ValueText.of(chunk.vector(0), 0);
        chunk.truncate(0);
        RawRowSnapshot rawRow = RawRowSnapshot.of(origin);
        if (table.isEmpty()) {
            collector.onRowInvalid(
                    new InvalidRow(rawRow, null, "ROUTE BY is NULL or empty, so the row has no table.", List.of()));
        } else {
            routedRows.add(new RoutedRow(table, rawRow, origin.head()));
        }
    }

    @Override
    public void onRowFiltered(Origin origin) {
        collector.onRowFiltered(origin);
    }

    @Override
    public void onRowInvalid(InvalidRow row) {
        collector.onRowInvalid(row);
    }

    @Override
    public void close() {
        decoders.close();
    }
}
