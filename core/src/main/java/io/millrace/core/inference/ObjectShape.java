package io.millrace.core.inference;

import static java.util.stream.Collectors.joining;

import io.millrace.json.JsonPath;
import io.millrace.json.JsonValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/// The keys that the values at one path have in all sampled rows.
final class ObjectShape {
    /// An object with more distinct keys is assumed to be a map, whose keys are data.
    static final int MAX_KEY_COUNT = 200;

    private final List<String> keys;
    private final Map<String, ObjectShape> members = new LinkedHashMap<>();

    /// Whether paths to the members would lose a value, such as an array or a scalar at this path.
    private boolean isOpaque;

    private boolean hasTooManyKeys;
    private boolean hasValue;

    /// @param keys the steps from the row to the values
    ObjectShape(List<String> keys) {
        this.keys = keys;
    }

    /// Adds `value`, and its members down to `depth` levels.
    void addValue(JsonValue value, int depth) {
        if (value instanceof JsonValue.JsonObject object && depth > 0) {
            hasValue = true;
            for (int index = 0; index < object.names().size() && !isOpaque; index++) {
                String key = object.names().get(index);
                members.computeIfAbsent(
                                key,
                                _ -> new ObjectShape(Stream.concat(keys.stream(), Stream.of(key))
                                        .toList()))
                        .addValue(object.values().get(index), depth - 1);
                hasTooManyKeys = members.size() > MAX_KEY_COUNT;
                // No path can quote a key with both kinds of quotes.
                if (hasTooManyKeys || (key.contains("'") && key.contains("\""))) {
                    markOpaque();
                }
            }
        } else if (!(value instanceof JsonValue.Null)) {
            markOpaque();
        }
    }

    /// Makes the values at this path load as one column.
    void markOpaque() {
        isOpaque = true;
        hasValue = true;
        members.clear();
    }

    /// Makes each object opaque in which no path has matched, such as JSON text within an Avro string.
    void removeUnmatchedMembers(Set<ObjectShape> matchedLeaves) {
        if (streamLeaves().anyMatch(ObjectShape::hasValue) && streamLeaves().noneMatch(matchedLeaves::contains)) {
            markOpaque();
        }
        members.values().forEach(member -> member.removeUnmatchedMembers(matchedLeaves));
    }

    /// Returns the shapes that become columns, in the order of their first occurrence.
    Stream<ObjectShape> streamLeaves() {
        return members.isEmpty() ? Stream.of(this) : members.values().stream().flatMap(ObjectShape::streamLeaves);
    }

    List<String> getKeys() {
        return keys;
    }

    String formatPath() {
        return keys.stream()
                .map(key -> JsonPath.formatMemberPath(key).substring(1))
                .collect(joining("", "$", ""));
    }

    boolean hasTooManyKeys() {
        return hasTooManyKeys;
    }

    /// Returns whether any row has a value other than null at this path.
    boolean hasValue() {
        return hasValue;
    }
}
