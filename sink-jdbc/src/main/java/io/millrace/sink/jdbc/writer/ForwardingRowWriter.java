package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import java.sql.SQLException;
import java.util.List;

/// The base of a decorator that changes how rows are written, and inherits the other operations of `delegate`.
public abstract class ForwardingRowWriter implements RowWriter {
    protected final RowWriter delegate;

    protected ForwardingRowWriter(RowWriter delegate) {
        this.delegate = delegate;
    }

    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return delegate.deleteRows(chunk, rows);
    }

    @Override
    public long getChangeBufferBytes() {
        return delegate.getChangeBufferBytes();
    }

    @Override
    public void enableRowErrorTracking() throws SQLException {
        delegate.enableRowErrorTracking();
    }

    @Override
    public void checkDeferredConstraints() throws SQLException {
        delegate.checkDeferredConstraints();
    }
}
