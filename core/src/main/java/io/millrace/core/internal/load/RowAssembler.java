package io.millrace.core.internal.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Remediation;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.format.Origin;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.expression.FieldValue;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.core.internal.convert.TypedValue;
import io.millrace.core.internal.convert.TypedValueConverter;
import io.millrace.core.internal.convert.ValueConverter;
import io.millrace.toolkit.NullMarkers;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Builds the rows of a chunk from a decoder's fields. It converts each field to its column's type, and passes each row
/// through a [RowTransformer] and a [RowValidator]. Not thread-safe.
final class RowAssembler extends TypedFields {
    private record ColumnMapping(
            int columnIndex,
            ColumnVector vector,
            ValueConverter converter,
            TypedValueConverter typedConverter,
            boolean isNeededToDelete,
            AbsentValuePolicy absentPolicy) {}

    private static final Remediation SET_NULL_IF = Remediation.setOption("If that value means NULL", "NULL_IF", "");

    private final RowTransformer transformer;
    private final RowValidator validator;
    private final SchemaDriftDetector driftDetector;
    private final RowListener listener;
    private final Chunk chunk;
    private final List<Column> columns;
    private final char decimalSeparator;
    private final boolean hasNullIfOption;
    /// By field index; `null` for a field that does not map directly to a column.
    private final @Nullable ColumnMapping[] mappings;

    RowAssembler(
            LoadContext context,
            RowTransformer transformer,
            BoundTable table,
            Chunk chunk,
            SchemaDriftDetector driftDetector,
            RowListener listener) {
        this.transformer = transformer;
        this.driftDetector = driftDetector;
        this.listener = listener;
        this.chunk = chunk;
        WritePlan plan = table.plan();
        validator = new RowValidator(plan, chunk, transformer);
        columns = plan.columns();
        decimalSeparator = context.valueFormatOptions().getDecimalSeparator();
        hasNullIfOption = context.job().format().settings().values().containsKey(SET_NULL_IF.subject());
        mappings = new ColumnMapping[transformer.getFieldNames().size()];
        for (int fieldIndex = 0; fieldIndex < mappings.length; fieldIndex++) {
            int columnIndex = transformer.getColumnIndex(fieldIndex);
            if (columnIndex != RowTransformer.NO_COLUMN) {
                Column column = columns.get(columnIndex);
                mappings[fieldIndex] = new ColumnMapping(
                        columnIndex,
                        chunk.vector(columnIndex),
                        new ValueConverter(column.type(), context.valueFormatOptions()),
                        new TypedValueConverter(column.type(), column.typeName(), context.valueFormatOptions()),
                        transformer.isNeededToDelete(column.name()),
                        AbsentValuePolicy.of(column, context.job(), plan, table.binding()));
            }
        }
    }

    @Override
    public List<String> names() {
        return transformer.getFieldNames();
    }

    @Override
    public void text(int fieldIndex, byte[] utf8, int start, int end) {
        FieldValue retained = transformer.findRetainedValue(fieldIndex);
        if (retained != null) {
            retained.setText(Arrays.copyOfRange(utf8, start, end));
        }
        ColumnMapping mapping = mappings[fieldIndex];
        if (mapping != null) {
            try {
                mapping.converter().convert(utf8, start, end, mapping.vector(), chunk.size());
            } catch (InvalidValueException e) {
                requestWidening(mapping, utf8, start, end, false);
                boolean mayBeNull =
                        hasNullIfOption && NullMarkers.isNullMarker(new String(utf8, start, end - start, UTF_8));
                handleConversionError(mapping, e, mayBeNull ? List.of(SET_NULL_IF) : e.getRemediations());
            }
        }
    }

    @Override
    public void setCanonical(int fieldIndex, byte[] ascii, int start, int end) {
        setCanonicalValue(fieldIndex, ascii, start, end, false);
    }

    @Override
    public void setExact(int fieldIndex, byte[] ascii, int start, int end) {
        setCanonicalValue(fieldIndex, ascii, start, end, true);
    }

    @Override
    void setTyped(int fieldIndex, TypedValue value) {
        transformer.markTypedRow();
        FieldValue retained = transformer.findRetainedValue(fieldIndex);
        if (retained != null) {
            retained.setTyped(value);
        }
        ColumnMapping mapping = mappings[fieldIndex];
        if (mapping != null) {
            try {
                mapping.typedConverter().convert(value, mapping.vector(), chunk.size());
            } catch (InvalidValueException e) {
                if (driftDetector.canWidenColumn(mapping.columnIndex()) && value.hasText()) {
                    driftDetector.addConversionFailure(
                            mapping.columnIndex(),
                            value.formatText(),
                            value.getKind().isNumber());
                }
                handleConversionError(mapping, e, e.getRemediations());
            }
        }
    }

    @Override
    public Optional<Column> getColumn(int fieldIndex) {
        return Optional.ofNullable(mappings[fieldIndex]).map(mapping -> columns.get(mapping.columnIndex()));
    }

    @Override
    public boolean isAnyFieldReadByExpression() {
        return transformer.retainsAnyValue();
    }

    @Override
    public void setAbsent(int fieldIndex) {
        ColumnMapping mapping = mappings[fieldIndex];
        if (mapping != null) {
            switch (mapping.absentPolicy()) {
                case NULL -> validator.markAbsent(mapping.columnIndex());
                case DEFAULT -> mapping.vector().setAbsent(chunk.size());
                case UNCHANGED -> mapping.vector().setUnchanged(chunk.size());
            }
        }
    }

    @Override
    public void setPlaceholder(int fieldIndex) {
        validator.markPlaceholder(fieldIndex);
    }

    @Override
    public void addUnmappedField(String name, @Nullable Type type) {
        driftDetector.addUnmappedField(name, type);
    }

    @Override
    public boolean isJson(int fieldIndex) {
        ColumnMapping mapping = mappings[fieldIndex];
        return mapping != null && mapping.vector().type() instanceof Type.Json;
    }

    @Override
    public boolean isText(int fieldIndex) {
        ColumnMapping mapping = mappings[fieldIndex];
        return mapping != null
                && (mapping.vector().type() instanceof Type.Text
                        || mapping.vector().type() instanceof Type.Other);
    }

    @Override
    public void endRow(Origin origin) {
        RowValidator.Action action = validator.evaluateRow(listener.isUpdate());
        InvalidRow invalidRow = validator.findError(origin);
        if (invalidRow != null) {
            discardRow();
            listener.onRowInvalid(invalidRow);
        } else if (action == RowValidator.Action.SKIP) {
            discardRow();
            listener.onRowFiltered(origin);
        } else {
            if (action == RowValidator.Action.DELETE) {
                chunk.endDeletion();
                driftDetector.discardRow();
            } else {
                chunk.endRow();
                driftDetector.keepRow();
            }
            validator.resetRow();
            listener.onRowAdded(origin, transformer.resetRow());
        }
    }

    @Override
    public void badRow(Origin origin, String reason) {
        badRow(origin, reason, List.of());
    }

    @Override
    public void badRow(Origin origin, String reason, List<Remediation> remediations) {
        discardRow();
        listener.onRowInvalid(new InvalidRow(RawRowSnapshot.of(origin), null, reason, remediations));
    }

    private void setCanonicalValue(int fieldIndex, byte[] ascii, int start, int end, boolean isExact) {
        FieldValue retained = transformer.findRetainedValue(fieldIndex);
        if (retained != null) {
            // Expressions parse all text with the job's decimal separator.
            retained.setText(new String(ascii, start, end - start, ISO_8859_1)
                    .replace('.', decimalSeparator)
                    .getBytes(ISO_8859_1));
        }
        ColumnMapping mapping = mappings[fieldIndex];
        if (mapping != null) {
            try {
                if (isExact) {
                    mapping.converter().convertExact(ascii, start, end, mapping.vector(), chunk.size());
                } else {
                    mapping.converter().convertCanonical(ascii, start, end, mapping.vector(), chunk.size());
                }
            } catch (InvalidValueException e) {
                requestWidening(mapping, ascii, start, end, true);
                handleConversionError(mapping, e, e.getRemediations());
            }
        }
    }

    private void requestWidening(ColumnMapping mapping, byte[] utf8, int start, int end, boolean isNumber) {
        if (driftDetector.canWidenColumn(mapping.columnIndex())) {
            driftDetector.addConversionFailure(
                    mapping.columnIndex(), new String(utf8, start, end - start, UTF_8), isNumber);
        }
    }

    private void handleConversionError(
            ColumnMapping mapping, InvalidValueException error, List<Remediation> remediations) {
        if (!(error.isFailedCast() && transformer.tryCoerceToNull())) {
            if (mapping.isNeededToDelete()) {
                validator.markKeyError();
            }
            validator.recordError(mapping.columnIndex(), error.getReason(), remediations);
        }
    }

    private void discardRow() {
        validator.resetRow();
        driftDetector.discardRow();
        var _ = transformer.resetRow();
        chunk.truncate(chunk.size());
    }
}
