package io.millrace.api.sink;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.TransactionScope;
import java.time.Duration;
import java.util.List;

/// A transactional target, shared by all jobs that write to it. Thread-safe.
///
/// It implements [#description], [#describe] and [#begin], and the five methods of its [Transaction]. Core implements
/// jobs, leases, fencing and rejects on top of them.
///
/// Its methods block for a bounded time, and throw [io.millrace.api.OutageException] for a transient failure.
public interface Sink extends AutoCloseable {
    /// The option that specifies the target of every sink. The URL's scheme selects the sink.
    Option<String> URL = Option.text("url").required().secret().help("The URL of the target.");

    /// Returns the name of the target for messages, without secrets.
    String description();

    /// Returns the current definition of the table.
    ///
    /// @throws io.millrace.api.InvalidJobException if the table does not exist, or is not transactional
    Table describe(TableName name);

    /// Returns whether `table`, which was just described, is the table that had `previousId`.
    default TableIdentity compareTable(String previousId, Table table) {
        return TableIdentity.compareIds(previousId, table.id());
    }

    /// Returns whether `table` has rows. It requires no privileges beyond those of an insert-only job.
    default RowPresence findRows(Table table) {
        return RowPresence.UNKNOWN;
    }

    /// Validates `plan` without writing a row. It is called when a job is created or altered. By default, only
    /// [WriteMode#INSERT] without partitions is supported.
    ///
    /// @return the table's [Table#id]
    /// @throws io.millrace.api.InvalidJobException if the plan is not supported, or a prerequisite is missing
    default String prepare(WritePlan plan) {
        if (plan.mode() != WriteMode.INSERT || !plan.partitions().isEmpty()) {
            throw new InvalidJobException("%s only inserts rows. Remove the job's IGNORE, REPLACE or PARTITION clause."
                    .formatted(description()));
        }
        return plan.table().id();
    }

    /// Describes how the rows of `plan` would be written, such as `binary COPY`. It has no side effects.
    default String describeWriteMethod(WritePlan plan) {
        return "a transaction for each batch";
    }

    /// Begins a transaction. Several threads may have one open, and a target with a single writer makes them wait.
    Transaction begin(TransactionScope scope);

    /// Returns whether the writers implement [SinkWriter#tryWrite]. Otherwise core isolates an invalid row by
    /// rolling back and writing smaller ranges again, in small batches. It does no I/O.
    default boolean supportsRowErrors() {
        return false;
    }

    /// Advances the sequence of each of `columns` past the column's maximum. It never moves a sequence backwards.
    /// It is called when a run has loaded all its input.
    ///
    /// @return a warning, with the required statement, for each sequence that the user has no privilege to advance
    default List<String> advanceSequences(TableName table, List<String> columns) {
        return List.of();
    }

    /// Returns the preferred duration of a batch.
    default CommitInterval getCommitInterval() {
        return new CommitInterval(Duration.ofMillis(100), Duration.ofSeconds(1));
    }

    /// The bounds on the duration of a batch.
    ///
    /// @param min prevents a commit for each message at low throughput
    /// @param max applies while the job has a backlog, unless its `max_batch_interval` is shorter
    record CommitInterval(Duration min, Duration max) {}

    /// Makes the calls that are waiting for the target fail with a transient failure. It is called when a shutdown
    /// times out.
    default void abortPendingCalls() {}

    /// Returns the access to the ledger outside of batches, which by default uses [#begin]. It does no I/O.
    default LedgerStore getLedgerStore() {
        return new DefaultLedgerStore(this);
    }

    @Override
    default void close() {}
}
