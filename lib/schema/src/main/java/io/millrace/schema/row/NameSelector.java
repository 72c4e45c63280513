package io.millrace.schema.row;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Wording;
import io.millrace.api.format.Fields;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.FieldWriter;
import io.millrace.toolkit.FieldMatch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// Matches the members of a row to columns by name. If several fields of a record match a column, the closest one takes
/// precedence.
final class NameSelector extends MemberSelector {
    private final Fields out;
    private final Target[] columnTargets;
    private final Map<String, Target> targetsByKey = new HashMap<>();

    NameSelector(Fields out, FieldWriter[] fieldWriters, FieldTracker tracker) {
        super(tracker);
        this.out = out;
        columnTargets = IntStream.range(0, out.names().size())
                .mapToObj(index -> new Target.Selected(fieldWriters[index], tracker, new int[] {index}))
                .toArray(Target[]::new);
    }

    @Override
    Target[] bindFields(RowSchema schema) {
        List<FieldMatch> matches =
                schema.fields().stream().map(field -> matchKey(field.name())).toList();
        var minDistances = new HashMap<List<String>, Integer>();
        matches.forEach(match -> minDistances.merge(match.columns(), match.distance(), Math::min));
        var boundColumns = new HashSet<String>();
        var targets = new Target[matches.size()];
        for (int index = 0; index < targets.length; index++) {
            FieldMatch match = matches.get(index);
            if (match.columns().isEmpty() || match.distance() > requireNonNull(minDistances.get(match.columns()))) {
                targets[index] = new Target.Unmapped(out, schema.fields().get(index));
            } else if (boundColumns.add(match.columns().getFirst())) {
                targets[index] = getColumnTarget(match);
            } else {
                throw RowErrors.createAmbiguousColumnError(match.columns().getFirst());
            }
        }
        return targets;
    }

    @Override
    Target findEntryTarget(byte[] utf8, int start, int end) {
        if (targetsByKey.size() > Fields.MAX_FIELD_COUNT) {
            targetsByKey.clear();
        }
        return targetsByKey.computeIfAbsent(Wording.decodeUtf8(utf8, start, end), key -> {
            FieldMatch match = matchKey(key);
            return match.columns().isEmpty()
                    ? new Target.Unmapped(out, new RowSchema.Field(key, ColumnTypes.TEXT, true))
                    : getColumnTarget(match);
        });
    }

    private FieldMatch matchKey(String key) {
        FieldMatch match = FieldMatch.find(key, out.names());
        if (match.columns().size() > 1) {
            throw RowErrors.createAmbiguousKeyError(key, match.columns());
        }
        return match;
    }

    private Target getColumnTarget(FieldMatch match) {
        return columnTargets[out.names().indexOf(match.columns().getFirst())];
    }
}
