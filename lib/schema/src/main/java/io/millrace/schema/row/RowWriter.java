package io.millrace.schema.row;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.MessageReader;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.FieldWriter;
import io.millrace.schema.value.InvalidMessageException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Sets the fields of one row from the value that a [MessageReader] reads. It is used by one thread.
public final class RowWriter {
    private final Fields out;
    private final boolean hasPaths;
    private final FieldSelection selection;
    private final boolean acceptsScalar;
    private final FieldWriter[] fieldWriters;
    private final FieldTracker tracker;
    private final MemberSelector selector;
    private final Target.Selected rowTarget;
    private final FieldTracker rootTracker = new FieldTracker(List.of(FieldSelection.ROOT.name()));
    private final Target.Selected messageTarget;

    private RowWriter(Fields out, FieldSelection selection, boolean acceptsScalar) {
        selection.check(out.names());
        this.out = out;
        this.acceptsScalar = acceptsScalar;
        hasPaths = !selection.paths().isEmpty();
        this.selection = selection;
        fieldWriters = IntStream.range(0, out.names().size())
                .mapToObj(index -> new FieldWriter(out, index))
                .toArray(FieldWriter[]::new);
        tracker = new FieldTracker(out.names());
        if (hasPaths) {
            var pathSelector = new PathSelector(
                    IntStream.range(0, selection.paths().size())
                            .mapToObj(index ->
                                    new PathSelector.Route(selection.paths().get(index), index, fieldWriters[index]))
                            .toList(),
                    0,
                    tracker);
            selector = pathSelector;
            rowTarget = pathSelector.createTarget();
        } else {
            selector = new NameSelector(out, fieldWriters, tracker);
            rowTarget = new Target.Selected(
                    acceptsScalar ? new SingleKeyWriter(out, selector) : selector, tracker, new int[0]);
        }
        var rootRoute = new PathSelector.Route(selection.root(), 0, rowTarget.writer());
        messageTarget = new PathSelector(List.of(rootRoute), 0, rootTracker).createTarget();
    }

    /// Creates a writer for the values of messages.
    public static RowWriter forValues(Fields out, FieldSelection selection) {
        return new RowWriter(out, selection, false);
    }

    /// Creates a writer for the keys of tombstones: records with the key columns, or the value of a single key column.
    public static RowWriter forKeys(Fields out) {
        return new RowWriter(out, FieldSelection.BY_NAME, out.names().size() == 1);
    }

    /// Reads one value from `in`, and sets the row's fields. The caller completes the row.
    ///
    /// @return the reason why the row is invalid, or `null` if it is valid
    public @Nullable InvalidMessageException readRow(MessageReader reader, BinaryInput in) {
        tracker.beginRow();
        rootTracker.beginRow();
        selector.beginRow();
        try {
            var _ = rowTarget.beginValue();
            reader.read(in, messageTarget.beginValue());
        } catch (InvalidMessageException e) {
            return selector.findCurrentField()
                    .map(name -> new InvalidMessageException(
                            "%s The error is in the field %s.".formatted(e.getReason(), Wording.quote(name)),
                            e.getRemediations()))
                    .orElse(e);
        }
        if (!rootTracker.hasMatch()) {
            return RowErrors.createMissingRootError(selection);
        } else if (tracker.hasMatch()
                || (selection.requiresMatch() ? selector.hasEmptyObject() : selector.hasObject())) {
            tracker.reportAbsentFields(out);
            return null;
        }
        return acceptsScalar && !selector.hasObject() ? null : createUnmatchedError();
    }

    /// Returns the schema of the last row, if that was a record.
    public Optional<RowSchema> getSchema() {
        return selector.getSchema();
    }

    /// See [io.millrace.api.format.Decoder#findDeclaredType].
    public Optional<Type> findDeclaredType(int fieldIndex) {
        return selector instanceof PathSelector paths
                ? Optional.ofNullable(paths.findField(selection.paths().get(fieldIndex), null))
                        .map(RowSchema.Field::type)
                : Optional.empty();
    }

    /// Returns the sum of [FieldWriter#getGeneratedByteCount] over all fields and rows.
    public long getGeneratedByteCount() {
        long byteCount = 0;
        for (FieldWriter writer : fieldWriters) {
            byteCount += writer.getGeneratedByteCount();
        }
        return byteCount;
    }

    private InvalidMessageException createUnmatchedError() {
        if (selection.isProjection() && !selector.hasObject()) {
            return new InvalidMessageException("The event or its row is not a record.");
        } else if (hasPaths) {
            return RowErrors.createUnmatchedPathsError();
        }
        return selector.hasObject()
                ? RowErrors.createUnmatchedObjectError(out.names())
                : new InvalidMessageException(
                        "The row is not a record.",
                        Remediation.setOption("To load it into one column", FieldSelection.PATHS.name(), "'$'"));
    }
}
