package io.millrace.api.sink;

import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.LedgerAccess;

/// One transaction of a [Sink], on one thread. After any exception, only [#close] is called.
///
/// A batch writes one ledger record, opens a writer, writes and flushes its rows, accesses the ledger again, and
/// commits. Other transactions only access the ledger.
public interface Transaction extends LedgerAccess, AutoCloseable {
    /// Returns the writer for the rows of `plan`. It is called at most once.
    SinkWriter<Chunk> openWriter(WritePlan plan);

    /// Commits the rows and the ledger writes atomically.
    ///
    /// @throws io.millrace.api.OutageException if the outcome is unknown, or another transaction conflicts
    void commit();

    /// Rolls back unless [#commit] has succeeded. It is called exactly once, and never throws.
    @Override
    void close();
}
