package io.millrace.core.internal.envelope;

import io.millrace.api.format.Fields;

/// Sets one field of a row from a value in an envelope's representation. By default it passes the value on. Its methods
/// throw [io.millrace.schema.value.InvalidMessageException] for an invalid value. Not thread-safe.
class FieldAdapter {
    final Fields out;
    final int fieldIndex;

    FieldAdapter(Fields out, int fieldIndex) {
        this.out = out;
        this.fieldIndex = fieldIndex;
    }

    /// Sets a string without its quotes, or the JSON text of a boolean, an object or an array.
    void setText(byte[] utf8, int start, int end) {
        if (start == end) {
            // Unlike an empty field of a text format, an empty string is not NULL.
            out.setCanonical(fieldIndex, utf8, start, end);
        } else {
            out.text(fieldIndex, utf8, start, end);
        }
    }

    /// Sets the JSON text of a number.
    void setNumber(byte[] ascii, int start, int end) {
        out.setCanonical(fieldIndex, ascii, start, end);
    }

    void setLong(long value) {
        out.setLong(fieldIndex, value);
    }

    void setBoolean(boolean value) {
        out.setBoolean(fieldIndex, value);
    }

    void setBytes(byte[] bytes, int start, int end) {
        out.setBytes(fieldIndex, bytes, start, end);
    }
}
