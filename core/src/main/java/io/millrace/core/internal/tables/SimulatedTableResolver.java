package io.millrace.core.internal.tables;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableAlterer;
import io.millrace.api.sink.TableCreator;
import io.millrace.api.sink.TableDefinition;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.load.BoundTable;
import io.millrace.core.internal.load.DryRun;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.load.SchemaChangeException;
import io.millrace.core.internal.load.UnroutableException;
import io.millrace.core.internal.tables.BindingStore.Entry;
import io.millrace.core.internal.tables.TableDesigner.Design;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Resolves the routes of a dry run. It stores nothing, and records DDL instead of running it. Not thread-safe.
public final class SimulatedTableResolver extends AbstractTableResolver implements DryRun.Tables {
    private final Consumer<String> warningListener;
    private final @Nullable Table newTable;
    private final List<String> statements = new ArrayList<>();
    private final SetMultimap<TableName, String> addedColumns = HashMultimap.create();
    private final Map<String, Design> designsByName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /// Creates a resolver for a new job whose definition has `binding`.
    ///
    /// @param newTable the table of `binding` if it does not exist yet, or else `null`
    public SimulatedTableResolver(
            LoadContext context, TableBinding binding, @Nullable Table newTable, Consumer<String> warningListener) {
        super(context, binding);
        this.newTable = newTable;
        this.warningListener = warningListener;
        if (binding.isBound()) {
            var _ = addTable(binding, newTable == null ? context.sink().describe(binding.table()) : newTable);
        }
    }

    @Override
    public List<String> listStatements() {
        return List.copyOf(statements);
    }

    @Override
    public String describeWriteMethod(WritePlan plan) {
        if (isNewTable(plan.table().name())) {
            return "chosen once the table exists";
        }
        String method = context.needsMultiTableWrites() && context.sink() instanceof MultiTableSink sink
                ? sink.describeMultiTableWriteMethod(plan)
                : null;
        return method == null ? context.sink().describeWriteMethod(plan) : method;
    }

    /// Widens the plan's columns. New columns are only recorded, so that all rows of a table have the same columns.
    @Override
    public void simulateChange(SchemaChangeException change) {
        BoundTable table = listTables().stream()
                .filter(other -> other.binding().table().equals(change.getTable()))
                .findFirst()
                .orElseThrow();
        var alterer = (TableAlterer) context.sink();
        WritePlan plan = table.plan();
        for (ColumnDefinition column : NewColumns.of(context.job(), change, plan.table(), table.binding())
                .missing()) {
            // The first value determines the type.
            if (addedColumns.put(change.getTable(), column.name())) {
                statements.add(alterer.generateAddColumn(change.getTable(), column));
            }
        }
        for (Map.Entry<Column, Type> wider : change.getWiderColumns().entrySet()) {
            // A sink may need the catalog to generate the statement.
            if (!isNewTable(change.getTable())) {
                statements.add(alterer.generateWidenColumn(change.getTable(), wider.getKey(), wider.getValue()));
            } else {
                warningListener.accept("The job would widen the column %s of the new table %s."
                        .formatted(Wording.quote(wider.getKey().name()), change.getTable()));
            }
            plan = plan.withColumnType(wider.getKey(), wider.getValue());
        }
        if (!change.getWiderColumns().isEmpty()) {
            putTable(new BoundTable(table.binding(), plan));
        }
    }

    @Override
    Optional<Table> describeTable(TableName name) {
        return findDesign(name).map(SimulatedTableResolver::toTable).or(() -> super.describeTable(name));
    }

    @Override
    Entry addEntry(Table table, Route route) {
        TableBinding binding = findDeclaredTable()
                .map(BoundTable::binding)
                .orElseGet(() -> TableBinding.of(context.job(), table, warningListener));
        return new Entry(
                binding.withAddedColumns(
                        findDesign(table.name()).map(Design::nullColumns).orElse(List.of())),
                List.of(route));
    }

    @Override
    Entry addSecondRoute(Entry entry, Route route) {
        return new Entry(entry.binding(), List.of(entry.routes().getFirst(), route));
    }

    @Override
    Table createTable(Design design) {
        try {
            statements.add(((TableCreator) context.sink()).generateCreateTable(design.table()));
        } catch (InvalidJobException e) {
            throw new UnroutableException(ErrorCode.TABLE_NOT_FOUND, e.getReason(), e.getRemediations());
        }
        designsByName.put(design.table().name().name(), design);
        return toTable(design);
    }

    private boolean isNewTable(TableName name) {
        return newTable != null || findDesign(name).isPresent();
    }

    private Optional<Design> findDesign(TableName name) {
        return Optional.ofNullable(designsByName.get(name.name()));
    }

    private static Table toTable(Design design) {
        TableDefinition table = design.table();
        List<Column> columns = table.columns().stream()
                .map(column -> {
                    // A sink creates integers and text without the limits of the source's type.
                    Type type = switch (column.getPortableType()) {
                        case Type.Int _ -> Type.Int.ofBits(Long.SIZE);
                        case Type.Text _ -> Type.Text.UNLIMITED;
                        case Type other -> other;
                    };
                    String typeName = switch (type) {
                        case Type.Int _ -> "bigint";
                        default -> type.getClass().getSimpleName().toLowerCase(Locale.ROOT);
                    };
                    return new Column(
                            column.name(),
                            type,
                            typeName,
                            !table.primaryKey().contains(column.name()),
                            Column.Fill.NULL);
                })
                .toList();
        return new Table(
                table.name(),
                "",
                columns,
                table.primaryKey().isEmpty() ? List.of() : List.of(new Table.Key(table.primaryKey(), true)));
    }
}
