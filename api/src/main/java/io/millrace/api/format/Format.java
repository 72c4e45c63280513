package io.millrace.api.format;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Decodes messages into rows of fields. It is immutable, and shared by a job's workers.
public interface Format extends AutoCloseable {
    /// Creates a decoder for one worker, which emits its rows to `out`.
    Decoder open(Fields out);

    /// Creates a decoder for the keys of tombstones. A key contains only the fields of `out`, without a wrapper.
    default Decoder openKeys(Fields out) {
        return open(out);
    }

    /// Returns whether the format implements [#openProjection], which change events require.
    default boolean supportsProjections() {
        return false;
    }

    /// Like [#open], for the part of each message that `projection` selects.
    default Decoder openProjection(Projection projection, Fields out) {
        throw new UnsupportedOperationException("The format does not support projections.");
    }

    /// Returns whether fields are identified by name, so that a missing field does not shift the others.
    default boolean findsFieldsByName() {
        return false;
    }

    /// Returns whether decoders call the typed setters for fields that are not strings, so that an expression is not
    /// rejected on the assumption that its fields are text.
    default boolean hasTypedFields() {
        return false;
    }

    /// Validates the settings against the field `names`. It is called when a job is created or altered.
    ///
    /// @throws io.millrace.api.InvalidJobException if they are incompatible
    default void check(List<String> names) {}

    /// Checks that the services that decoding needs, such as a schema registry, accept the settings. It is called
    /// when a job is created or altered, and may do I/O.
    ///
    /// @throws io.millrace.api.InvalidJobException if a service rejects the settings
    /// @throws io.millrace.api.OutageException if a service is unavailable
    default void checkConnection() {}

    /// Returns everything that the format has read from the file of an option with the trait
    /// [FILE_CONTENT_STORED][io.millrace.api.Option.Trait#FILE_CONTENT_STORED], as one value to store with the job.
    default Optional<String> getFileContent() {
        return Optional.empty();
    }

    /// Returns whether messages are binary, so that one that cannot be [rendered][#renderAsJson] is shown in
    /// hexadecimal.
    default boolean isBinary() {
        return false;
    }

    /// Returns the [raw bytes][Origin#raw] of a row as JSON for users to read, if the format is binary and can decode
    /// them. It may do I/O.
    ///
    /// @param header the row's [header][Origin#head], or `null`
    /// @param isKey whether `raw` is the key of a tombstone
    default Optional<String> renderAsJson(byte[] raw, byte @Nullable [] header, MessageContext context, boolean isKey) {
        return Optional.empty();
    }

    /// Creates a record framer for one stream whose rows have the field `names`.
    default Cutter cutter(List<String> names) {
        return Cutter.lines();
    }

    /// Releases the format's resources, such as a connection to a schema registry. Its decoders have been closed.
    @Override
    default void close() {}
}
