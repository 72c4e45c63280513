package io.millrace.sink.jdbc;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.multitable.DefinitionCache;
import io.millrace.sink.jdbc.multitable.MultiTableWriter;
import io.millrace.sink.jdbc.multitable.PipelinedWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// Writes the changes of any number of tables.
final class MultiTableJdbcWriter extends JdbcSinkWriter<MultiTableChunk> implements MultiTableSinkWriter {
    private final MultiTableWriter writer;
    private final PipelinedWriter pipeline;
    private final DefinitionCache definitions;
    private boolean isCommitted;

    MultiTableJdbcWriter(JdbcTransaction transaction) throws SQLException {
        super(transaction, true);
        TransactionContext context = transaction.context;
        writer = new MultiTableWriter(dialect, session, this, context.foreignKeys());
        definitions = context.definitions();
        pipeline = new PipelinedWriter(writer);
    }

    @Override
    public void limitStatementRows(int rowCount) {
        writer.limitStatementRows(rowCount);
    }

    @Override
    public void write(MultiTableChunk changes) {
        session.runCallback(_ -> {
            pipeline.writeChanges(changes);
            return true;
        });
    }

    @Override
    public Optional<RowError> tryWrite(MultiTableChunk changes, int start, int end) {
        return session.runCallback(_ -> writer.tryWrite(changes, start, end));
    }

    @Override
    public long flush() {
        session.runCallback(_ -> {
            pipeline.flush();
            return true;
        });
        return getIgnoredCounts().values().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public Map<TableName, Long> getIgnoredCounts() {
        return writer.getIgnoredCounts();
    }

    @Override
    void onCommit() {
        super.onCommit();
        isCommitted = true;
    }

    @Override
    void checkUnaltered(List<Table> tables) throws SQLException {
        definitions.checkUnaltered(catalog, tables);
        writer.checkForeignKeys();
    }

    @Override
    void closeWriters() throws SQLException {
        writer.closeWriters();
    }

    @Override
    void close() {
        try {
            session.runCleanup(pipeline::close);
            if (!isCommitted) {
                writer.evictForeignKeys();
            }
        } finally {
            super.close();
        }
    }
}
