package io.millrace.api.format;

import org.jspecify.annotations.Nullable;

/// The location of a row in its message. Its methods are called rarely, and only during the call that it is passed to,
/// so a decoder can implement it itself and compute the results on demand.
public interface Origin {
    /// Returns the 1-based line of the message on which the row starts.
    int line();

    /// Returns a copy of the row's original bytes. Decoding them as a message produces this row again.
    byte[] raw();

    /// Returns the [header][Decoder#follow] that a decoder needs to decode [#raw], such as a line of column names, or
    /// `null`. Rows with the same header share the array, which must not be modified.
    default byte @Nullable [] head() {
        return null;
    }

    /// Returns a sentence to append to the reason if the row is invalid, or an empty string.
    default String hint() {
        return "";
    }
}
