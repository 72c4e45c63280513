package io.millrace.schema.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.millrace.api.format.RowSchema;
import io.millrace.api.format.RowSchema.Field;
import io.millrace.json.JsonPath;
import io.millrace.schema.value.ValueWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A node in the trie of the paths that a job reads. It routes the members and elements of one value to its children.
final class PathSelector extends MemberSelector {
    private final FieldTracker tracker;
    private final List<Route> routes;
    private final int depth;
    private final int[] descendantFieldIndexes;
    private final byte[][] memberKeys;
    private final Target[] memberTargets;
    private final int[] elementIndexes;
    private final Target[] elementTargets;
    private final Map<JsonPath.Step, PathSelector> childrenByStep = new HashMap<>();
    private int elementIndex;
    private int nextTargetIndex;

    /// The path whose value `writer` receives for the field `fieldIndex`.
    record Route(JsonPath path, int fieldIndex, ValueWriter writer) {}

    /// Creates the node that all `routes` reach after `depth` steps.
    PathSelector(List<Route> routes, int depth, FieldTracker tracker) {
        super(tracker);
        this.tracker = tracker;
        this.routes = routes;
        this.depth = depth;
        List<Route> descendants = routes.stream()
                .filter(route -> route.path().steps().size() > depth)
                .toList();
        descendantFieldIndexes =
                descendants.stream().mapToInt(Route::fieldIndex).toArray();
        var members = new TreeMap<String, Target>();
        var elements = new TreeMap<Integer, Target>();
        descendants.stream()
                .collect(groupingBy(route -> route.path().steps().get(depth)))
                .forEach((step, childRoutes) -> {
                    var selector = new PathSelector(childRoutes, depth + 1, tracker);
                    childrenByStep.put(step, selector);
                    Target child = selector.createTarget();
                    switch (step) {
                        case JsonPath.Member(String key) -> members.put(key, child);
                        case JsonPath.Element(int index) -> elements.put(index, child);
                    }
                });
        memberKeys = members.keySet().stream().map(key -> key.getBytes(UTF_8)).toArray(byte[][]::new);
        memberTargets = members.values().toArray(Target[]::new);
        elementIndexes = elements.keySet().stream().mapToInt(Integer::intValue).toArray();
        elementTargets = elements.values().toArray(Target[]::new);
    }

    /// Returns the target that passes a value to the routes that end at this node, and to this node's children.
    Target.Selected createTarget() {
        List<Route> endingRoutes = routes.stream()
                .filter(route -> route.path().steps().size() == depth)
                .toList();
        ValueWriter writer = Stream.concat(
                        endingRoutes.stream().map(Route::writer),
                        descendantFieldIndexes.length == 0 ? Stream.empty() : Stream.of(this))
                .reduce(TeeWriter::new)
                .orElse(this);
        return new Target.Selected(
                writer,
                tracker,
                endingRoutes.stream().mapToInt(Route::fieldIndex).toArray());
    }

    /// Returns the declaration of the value at `path`, in the records that were last read along it.
    ///
    /// @param field the declaration of this node's value, if it is known
    @Nullable
    Field findField(JsonPath path, @Nullable Field field) {
        if (path.steps().size() == depth) {
            return field;
        }
        JsonPath.Step step = path.steps().get(depth);
        Field childField = switch (step) {
            case JsonPath.Step _ when field != null && field.item() != null -> field.item();
            case JsonPath.Member(String key) ->
                getSchema().stream()
                        .flatMap(schema -> schema.fields().stream())
                        .filter(member -> member.name().equals(key))
                        .findFirst()
                        .orElse(null);
            case JsonPath.Element _ -> field == null ? null : field.element();
        };
        return requireNonNull(childrenByStep.get(step)).findField(path, childField);
    }

    @Override
    Target[] bindFields(RowSchema schema) {
        return schema.fields().stream()
                .map(field -> field.name().getBytes(UTF_8))
                .map(key -> findEntryTarget(key, 0, key.length))
                .toArray(Target[]::new);
    }

    @Override
    Target findEntryTarget(byte[] utf8, int start, int end) {
        for (int index = 0; index < memberKeys.length; index++) {
            if (Arrays.equals(memberKeys[index], 0, memberKeys[index].length, utf8, start, end)) {
                return memberTargets[index];
            }
        }
        return Target.NONE;
    }

    @Override
    public void writeNull() {
        for (int fieldIndex : descendantFieldIndexes) {
            tracker.markNullPath(fieldIndex);
        }
    }

    @Override
    public void beginArray() {
        elementIndex = -1;
        nextTargetIndex = 0;
    }

    @Override
    public @Nullable ValueWriter beginElement() {
        elementIndex++;
        return nextTargetIndex < elementIndexes.length && elementIndexes[nextTargetIndex] == elementIndex
                ? elementTargets[nextTargetIndex++].beginValue()
                : null;
    }
}
