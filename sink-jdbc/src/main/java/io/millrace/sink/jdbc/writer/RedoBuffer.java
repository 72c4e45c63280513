package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.WritePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/// A copy of the rows that a transaction has written, for a database in which a row error rolls back all of them.
public final class RedoBuffer {
    private final Chunk rows;
    private final List<Integer> rangeEnds = new ArrayList<>();

    public RedoBuffer(WritePlan plan) {
        rows = plan.createChunk();
    }

    public void addRows(Chunk chunk, int startRow, int endRow) {
        rows.add(chunk, startRow, endRow);
        rangeEnds.add(rows.size());
    }

    public void writeAsOneRange(RowWriter writer) throws SQLException {
        writer.writeRows(rows, 0, rows.size());
        writer.flush();
    }

    public void writeInOriginalRanges(RowWriter writer) throws SQLException {
        int startRow = 0;
        for (int endRow : rangeEnds) {
            writer.writeRows(rows, startRow, endRow);
            writer.flush();
            startRow = endRow;
        }
    }
}
