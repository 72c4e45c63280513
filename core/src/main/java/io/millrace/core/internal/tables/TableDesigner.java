package io.millrace.core.internal.tables;

import io.millrace.api.ErrorCode;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.TableDefinition;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.expression.EvaluationContext;
import io.millrace.core.expression.ExpressionCompiler;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.config.ChangeDataRules;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.load.MessageDescriber;
import io.millrace.core.internal.load.MessageDescriber.Description;
import io.millrace.core.internal.load.UnroutableException;
import io.millrace.core.internal.load.UnroutableException.Handling;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.toolkit.FieldMatch;
import io.millrace.toolkit.Identifiers;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/// Derives the definition of a new table from its first message and the job's clauses.
record TableDesigner(LoadContext context) implements EvaluationContext {
    /// JSON keys can be data, such as ids. MySQL has the lowest limit, 1,017 columns.
    private static final int MAX_COLUMN_COUNT = 1000;

    /// A table to create.
    ///
    /// @param nullColumns the columns that are added once their fields have a value, and so a type
    record Design(TableDefinition table, List<String> nullColumns) {}

    /// @throws UnroutableException if `message` does not define a table
    Design designTable(TableName name, Message message) {
        Job job = context.job();
        Description description = new MessageDescriber(context).describeMessage(message);
        var columns = new LinkedHashMap<String, ColumnDefinition>();
        List<ColumnDefinition> fields = job.columns().isEmpty() ? nameColumns(description) : selectColumns(description);
        TableRules.findUnknownTypeError(job, name, description.fields()).ifPresent(error -> {
            throw error;
        });
        fields.forEach(column -> columns.put(column.name(), column));
        addComputedColumns(columns);
        boolean needsKey = ChangeDataRules.needsKey(job);
        ChangeDataRules.findDeleteMarkerField(job, List.of()).ifPresent(columns::remove);
        if (needsKey && ChangeDataRules.hasImplicitDeleteMarker(job, List.of())) {
            columns.remove(ChangeDataRules.OP_FIELD);
        }
        List<String> nullColumns = job.columns().isEmpty()
                ? description.nullFields().stream()
                        .map(FieldMatch::toColumnName)
                        .filter(column -> !columns.containsKey(column))
                        .toList()
                : List.of();
        if (columns.size() + nullColumns.size() > MAX_COLUMN_COUNT) {
            throw new UnroutableException(
                    Handling.PAUSE,
                    "Table %s would have more than %s. If the keys are data, create it with a JSON column, and select the object with jsonpaths."
                            .formatted(name, Wording.formatCount(MAX_COLUMN_COUNT, "column")));
        }
        // Messages that are only inserted may repeat their key.
        List<String> key =
                needsKey || job.findEnvelope().isPresent() ? selectKey(name, description, columns.keySet()) : List.of();
        return new Design(new TableDefinition(name, List.copyOf(columns.values()), key), nullColumns);
    }

    /// Fields whose usual column names would be equal keep their own names.
    private static List<ColumnDefinition> nameColumns(Description description) {
        Set<String> collisions = FieldMatch.findCollisions(Stream.concat(
                        description.fields().stream().map(ColumnDefinition::name), description.nullFields().stream())
                .toList());
        return description.fields().stream()
                .map(field -> collisions.contains(field.name())
                        ? field
                        : field.withName(FieldMatch.toColumnName(field.name())))
                .toList();
    }

    /// A listed column must exist, so it is text if its field has no type yet.
    private List<ColumnDefinition> selectColumns(Description description) {
        List<String> names = context.job().columns();
        var fieldsByColumn = new HashMap<String, ColumnDefinition>();
        description.fields().stream()
                .sorted(Comparator.comparingInt(
                        field -> FieldMatch.find(field.name(), names).distance()))
                .forEach(field -> FieldMatch.find(field.name(), names)
                        .columns()
                        .forEach(name -> fieldsByColumn.putIfAbsent(name, field.withName(name))));
        return names.stream()
                .map(name -> fieldsByColumn.getOrDefault(name, ColumnDefinition.of(name, Type.Text.UNLIMITED)))
                .toList();
    }

    private void addComputedColumns(Map<String, ColumnDefinition> columns) {
        var compiler = new ExpressionCompiler(this);
        List<ColumnDefinition> fields = List.copyOf(columns.values());
        var chunk =
                new Chunk(fields.stream().map(ColumnDefinition::getPortableType).toList());
        for (int index = 0; index < fields.size(); index++) {
            compiler.defineColumn(fields.get(index).name(), chunk, index);
        }
        for (ComputedColumn column : context.job().computedColumns()) {
            String name = Identifiers.findMatch(column.name(), columns.keySet()).orElse(column.name());
            var _ = compiler.defineComputedValue(name, column.value());
            columns.put(name, ColumnDefinition.of(name, compiler.getColumnType(name)));
        }
    }

    private List<String> selectKey(TableName table, Description description, Set<String> columns) {
        Job job = context.job();
        List<String> fields = job.properties().find(JobOptions.CONFLICT_KEY).orElse(description.key());
        List<String> key = fields.stream()
                .flatMap(field ->
                        FieldMatch.find(field, columns).columns().stream().limit(1))
                .toList();
        if (key.size() < fields.size() || (key.isEmpty() && ChangeDataRules.needsKey(job))) {
            throw new UnroutableException(
                    ErrorCode.INVALID_ROW,
                    "Table %s needs a primary key, but %s."
                            .formatted(
                                    table,
                                    fields.isEmpty()
                                            ? "the message's key has no fields"
                                            : "the job does not load a value for all of "
                                                    + Wording.quote(String.join(", ", fields))),
                    List.of(Remediation.setOption("To name the key's columns", JobOptions.CONFLICT_KEY.name(), "")));
        }
        return key;
    }

    @Override
    public FunctionRegistry getFunctions() {
        return context.functions();
    }

    @Override
    public ValueFormatOptions getValueFormatOptions() {
        return context.valueFormatOptions();
    }

    @Override
    public MessageMetadata getMessageMetadata() {
        return MessageMetadata.NONE;
    }

    @Override
    public boolean tryCoerceToNull() {
        return true;
    }
}
