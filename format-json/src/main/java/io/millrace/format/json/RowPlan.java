package io.millrace.format.json;

import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.format.RowSchema;
import io.millrace.json.JsonPath;
import io.millrace.schema.row.FieldSelection;
import java.util.List;
import java.util.Optional;

/// How one decoder reads the rows of the documents that have one schema.
///
/// @param containerNode the node for a row that is an object or an array
/// @param scalarNode the node for any other row
/// @param pathTypes the declared type of the value at each of the job's `jsonpaths`
record RowPlan(
        PathTrieNode containerNode,
        PathTrieNode scalarNode,
        Optional<RowSchema> schema,
        List<Optional<Type>> pathTypes) {
    static RowPlan forValues(JsonFormat format, ValueSchema documentSchema, Fields out) {
        ValueSchema root = documentSchema.getDescendant(format.selection().root());
        ValueSchema schema = format.stripsArray()
                        && root.children().mapValue() == null
                        && !root.children().elements().isEmpty()
                ? root.getElement(0)
                : root;
        List<JsonPath> paths = format.selection().paths();
        PathTrieNode node = paths.isEmpty()
                ? PathTrieNode.createForNames(format.unexpectedKeys(), schema, out)
                : PathTrieNode.createForPaths(paths, schema, out);
        List<Optional<Type>> pathTypes = paths.stream()
                .map(schema::getDescendant)
                .map(value ->
                        value.equals(ValueSchema.UNKNOWN) ? Optional.<Type>empty() : Optional.of(value.getColumnType()))
                .toList();
        return new RowPlan(node, node, findRowSchema(schema), pathTypes);
    }

    /// A key is an object with the key columns, or the value of a single key column.
    static RowPlan forKeys(ValueSchema schema, Fields out) {
        PathTrieNode byName = schema.children().fields().isEmpty()
                ? PathTrieNode.createForUntypedKey(out)
                : PathTrieNode.createForNames(List.of(), schema, out);
        if (out.names().size() > 1) {
            return new RowPlan(byName, byName, findRowSchema(schema), List.of());
        }
        PathTrieNode byValue = PathTrieNode.createForPaths(List.of(FieldSelection.BY_NAME.root()), schema, out);
        return new RowPlan(schema.semanticType() == null ? byName : byValue, byValue, findRowSchema(schema), List.of());
    }

    private static Optional<RowSchema> findRowSchema(ValueSchema schema) {
        return schema.children().fields().isEmpty() ? Optional.empty() : Optional.of(schema.toRowSchema());
    }
}
