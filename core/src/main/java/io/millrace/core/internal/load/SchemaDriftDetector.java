package io.millrace.core.internal.load;

import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.TableAlterer;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Message;
import io.millrace.core.expression.Expression;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.SchemaEvolution;
import io.millrace.toolkit.FieldMatch;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Collects the differences between one message's rows and the loaded columns, and applies `schema_evolution`. Not
/// thread-safe.
///
/// The unmapped fields of a filtered, invalid or deleting row are ignored, because none of its values is stored.
final class SchemaDriftDetector {
    private final SchemaEvolution policy;
    private final BoundTable table;
    private final TableBinding binding;
    private final WritePlan plan;
    private final UnmappedFieldLog log;
    private final BitSet widenableColumns = new BitSet();

    private final List<String> fieldNames = new ArrayList<>();
    private final List<@Nullable Type> fieldTypes = new ArrayList<>();
    private final Map<String, ColumnDefinition> newFields = new LinkedHashMap<>();
    private final Map<Column, Type> widerColumns = new LinkedHashMap<>();

    /// Caches whether each field name matches a column that `COLUMNS` deliberately omits.
    private final Map<String, Boolean> isExcludedByField = new HashMap<>();

    /// Keeps the workers' shared log off the path of each row.
    private final Set<String> reportedFields = new HashSet<>();

    /// The fields that `ROUTE BY` reads, which need no column.
    private final Set<String> routingFields = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    /// The columns that `create_tables` has omitted because their fields were NULL. They are added under any policy.
    private final Set<String> deferredColumns = new HashSet<>();
    private final MessageDescriber describer;
    private int rowStartIndex;

    SchemaDriftDetector(LoadContext context, BoundTable table) {
        this.table = table;
        plan = table.plan();
        policy = context.job().properties().get(JobOptions.SCHEMA_EVOLUTION);
        binding = table.binding();
        log = context.unmappedFieldLog();
        describer = new MessageDescriber(context);
        if (context.job().properties().get(JobOptions.CREATE_TABLES)
                && context.job().columns().isEmpty()) {
            deferredColumns.addAll(binding.added());
            binding.loaded().forEach(deferredColumns::remove);
        }
        Stream.ofNullable(context.job().routeBy())
                .flatMap(Expression::getReferencedNames)
                .forEach(routingFields::add);
        if (policy == SchemaEvolution.ADD_COLUMNS && context.sink() instanceof TableAlterer alterer) {
            for (int index = 0; index < plan.columns().size(); index++) {
                widenableColumns.set(
                        index, alterer.canWidenColumn(plan.columns().get(index)));
            }
        }
    }

    void beginMessage() {
        rowStartIndex = 0;
        discardRow();
        widerColumns.clear();
    }

    void addUnmappedField(String name, @Nullable Type type) {
        if (!routingFields.contains(name)) {
            fieldNames.add(name);
            fieldTypes.add(type);
        }
    }

    /// Records a value that a loaded column did not accept.
    void addConversionFailure(int columnIndex, String value, boolean isNumber) {
        Column column = plan.columns().get(columnIndex);
        boolean isKey =
                plan.table().keys().stream().anyMatch(key -> key.columns().contains(column.name()));
        ColumnWidening.findWiderType(column.type(), isKey, value, isNumber)
                .ifPresent(type -> widerColumns.putIfAbsent(column, type));
    }

    boolean canWidenColumn(int columnIndex) {
        return widenableColumns.get(columnIndex);
    }

    void keepRow() {
        rowStartIndex = fieldNames.size();
    }

    void discardRow() {
        while (fieldNames.size() > rowStartIndex) {
            fieldNames.removeLast();
            fieldTypes.removeLast();
        }
    }

    /// Returns the names of the message's unmapped fields, once for each occurrence.
    List<String> getUnmappedFields() {
        return fieldNames;
    }

    /// Returns the schema change that the message requires, or `null` after logging its unmapped fields.
    @Nullable
    SchemaChangeException endMessage(Message message) {
        if (fieldNames.isEmpty() && widerColumns.isEmpty()) {
            return null;
        }
        newFields.clear();
        boolean requiresPause = false;
        for (int index = 0; index < fieldNames.size(); index++) {
            String name = fieldNames.get(index);
            Type type = fieldTypes.get(index);
            boolean isDeferred = !deferredColumns.isEmpty() && deferredColumns.contains(FieldMatch.toColumnName(name));
            if (!isDeferred && (policy == SchemaEvolution.IGNORE || isExcluded(name))) {
                reportField(name, type);
            } else if (type != null) {
                newFields.putIfAbsent(name, ColumnDefinition.of(name, type));
                requiresPause |= policy == SchemaEvolution.PAUSE && !isDeferred;
            }
        }
        if (newFields.isEmpty() && widerColumns.isEmpty()) {
            return null;
        }
        var messageFields = new ArrayList<String>();
        if (!newFields.isEmpty()) {
            findDescription(message).ifPresent(description -> {
                description.fields().forEach(field -> messageFields.add(field.name()));
                messageFields.addAll(description.nullFields());
                // A schema distinguishes more types than a value does.
                description.fields().stream()
                        .filter(ColumnDefinition::isDeclared)
                        .forEach(field -> newFields.replace(field.name(), field));
            });
        }
        return new SchemaChangeException(
                binding.table(), message.location(), newFields, widerColumns, messageFields, requiresPause);
    }

    private Optional<MessageDescriber.Description> findDescription(Message message) {
        try {
            return Optional.of(describer.describeMessage(message));
        } catch (UnroutableException _) {
            return Optional.empty();
        }
    }

    private void reportField(String name, @Nullable Type type) {
        if (!reportedFields.contains(name)) {
            if (reportedFields.size() > Fields.MAX_FIELD_COUNT) {
                reportedFields.clear();
            }
            reportedFields.add(name);
            log.reportField(name, type, table);
        }
    }

    private boolean isExcluded(String field) {
        Boolean isExcluded = isExcludedByField.get(field);
        if (isExcluded == null) {
            if (isExcludedByField.size() > Fields.MAX_FIELD_COUNT) {
                isExcludedByField.clear();
            }
            List<String> columns = FieldMatch.find(field, binding.known()).columns();
            isExcluded = !columns.isEmpty() && Collections.disjoint(columns, binding.loaded());
            isExcludedByField.put(field, isExcluded);
        }
        return isExcluded;
    }
}
