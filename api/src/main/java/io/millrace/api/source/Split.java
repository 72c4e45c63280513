package io.millrace.api.source;

/// A part of a source that is read in order, such as a Kafka partition.
///
/// @param id unique within a job and stable across restarts; it appears in error messages
public record Split(String id) {
    public Split {
        if (id.isEmpty()) {
            throw new IllegalArgumentException("id is empty");
        }
    }
}
