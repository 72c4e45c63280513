package io.millrace.source.jdbc;

import java.nio.ByteBuffer;
import java.sql.SQLException;

/// Streams the rows of a query, each as [one line][RowEncoder]. A cursor is closed with its connection.
interface RowCursor {
    boolean next() throws SQLException;

    /// Returns the current row, which is valid until the next call of [#next].
    ByteBuffer getRow();
}
