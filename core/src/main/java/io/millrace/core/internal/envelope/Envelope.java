package io.millrace.core.internal.envelope;

/// The envelope of a job's messages, in the job's format. It is immutable, and shared by the job's workers.
public interface Envelope {
    /// Creates a reader for one thread.
    EnvelopeReader openReader();
}
