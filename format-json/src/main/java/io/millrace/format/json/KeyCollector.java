package io.millrace.format.json;

import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.toolkit.FieldMatch;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Collects the distinct keys of rows, up to one more than [Fields#MAX_FIELD_COUNT]. It has no fields, so every key is
/// unmapped.
final class KeyCollector extends Fields.Discarding {
    /// The most recent key that mapped to one column name.
    private static final class ColumnUse {
        String key = "";
        long rowNumber = -1;
    }

    /// A key can match the column with its lowercase name, or the one with its snake-case name.
    private final Map<String, List<ColumnUse>> usesByKey = new LinkedHashMap<>();

    private final Map<String, ColumnUse> usesByColumn = new HashMap<>();
    private long rowCount;
    private boolean hasCollision;

    KeyCollector() {
        super(List.of());
    }

    /// Returns the keys in the order of their first occurrence.
    List<String> getKeys() {
        return List.copyOf(usesByKey.keySet());
    }

    long getRowCount() {
        return rowCount;
    }

    /// Returns whether one row has two keys with the same column name, such as `id` and `ID`.
    boolean hasCollision() {
        return hasCollision;
    }

    boolean hasTooManyKeys() {
        return usesByKey.size() > Fields.MAX_FIELD_COUNT;
    }

    @Override
    public void addUnmappedField(String name, @Nullable Type type) {
        if (!hasTooManyKeys()) {
            for (ColumnUse use : usesByKey.computeIfAbsent(name, this::findColumnUses)) {
                hasCollision |= use.rowNumber == rowCount && !use.key.equals(name);
                use.rowNumber = rowCount;
                use.key = name;
            }
        }
    }

    @Override
    public void endRow(Origin origin) {
        rowCount++;
    }

    @Override
    public void badRow(Origin origin, String reason) {
        rowCount++;
    }

    private List<ColumnUse> findColumnUses(String key) {
        return Stream.of(FieldMatch.toLowercaseName(key), FieldMatch.toColumnName(key))
                .distinct()
                .map(column -> usesByColumn.computeIfAbsent(column, _ -> new ColumnUse()))
                .toList();
    }
}
