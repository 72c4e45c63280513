package io.millrace.core.internal.commit;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SqlSessionProvider;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Split;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.internal.load.BatchSizer;
import io.millrace.core.internal.load.BatchTransaction;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.job.Home;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Commits to an [Outlet], which has no transactions. Each batch is staged in a file, recorded in the ledger of
/// `ledgerSink`, and then sent under a label. It closes neither `outlet` nor `ledgerSink`.
///
/// @param jobName the job's name as a SQL identifier
/// @param failsAfterRetries whether the job fails once a batch has exhausted `max_retries`
public record StagedCommitProtocol(
        Outlet outlet, Sink ledgerSink, Home home, Scheduler scheduler, String jobName, boolean failsAfterRetries)
        implements CommitProtocol, Sink {
    /// Each load creates a version that the target must compact, so batches are few and large.
    private static final CommitInterval COMMIT_INTERVAL = new CommitInterval(Duration.ofSeconds(1), Duration.ofDays(1));

    @Override
    public Sink getSink() {
        return this;
    }

    @Override
    public SplitClaim recover(SplitClaim claim, WritePlan plan) {
        return createCommitter(claim, plan).recover(claim);
    }

    @Override
    public void recoverAll(JobRecord job, @Nullable String owner, BoundJob definition) {
        Set<Split> splits = getLedger().readProgress(job.id()).stream()
                .map(SplitProgress::split)
                .collect(toSet());
        SplitClaim claim = getLedger().claimSplits(job, owner, splits);
        if (CommitProtocol.hasPendingCommit(claim.progress())) {
            claim = recover(claim, definition.createWritePlan(this));
        }
        getSpoolDirectory(claim).deleteOrphanedFiles(getLedger(), claim);
    }

    /// A batch is sent only after it has been read completely, so a slow target cannot prolong the reading.
    @Override
    public BatchSizer createBatchSizer(LoadContext context) {
        return BatchSizer.unlimited(context);
    }

    @Override
    public List<Option<?>> listIgnoredOptions() {
        return List.of();
    }

    @Override
    public Optional<String> findDurabilityWarning() {
        return getLedgerStore()
                .findDurabilityRisk()
                .map(risk -> "If the ledger in %s loses a commit in a crash, a batch is loaded twice. %s"
                        .formatted(ledgerSink.description(), risk));
    }

    @Override
    public boolean hasReliableRowPresence() {
        return false;
    }

    /// A pending commit covers several splits, which a framework may assign to different threads at any time.
    @Override
    public void checkExternalAssignment() {
        throw new InvalidJobException(
                "%s has no transactions, so a framework cannot load into it. Run the job with Millrace itself."
                        .formatted(outlet.description()));
    }

    @Override
    public Optional<SqlSessionProvider> findSqlSessionProvider() {
        return outlet instanceof SqlSessionProvider provider ? Optional.of(provider) : Optional.empty();
    }

    @Override
    public void startRun() {
        outlet.startRun();
    }

    @Override
    public void finishRun() {
        outlet.finishRun();
    }

    @Override
    public String description() {
        return outlet.description();
    }

    @Override
    public Table describe(TableName name) {
        return outlet.describe(name);
    }

    @Override
    public RowPresence findRows(Table table) {
        return outlet.findRows(table);
    }

    @Override
    public String prepare(WritePlan plan) {
        outlet.check(plan);
        return plan.table().id();
    }

    @Override
    public String describeWriteMethod(WritePlan plan) {
        return "a file for each batch, sent under a label";
    }

    @Override
    public BatchTransaction beginBatch(WritePlan plan, SplitClaim claim) {
        var writer = new StagingWriter(outlet, plan, getSpoolDirectory(claim));
        return new StagingTransaction(writer, plan, claim, createCommitter(claim, plan));
    }

    @Override
    public BatchTransaction beginMultiTableBatch(SplitClaim claim) {
        throw new UnsupportedOperationException("An outlet loads one table.");
    }

    @Override
    public Transaction begin(TransactionScope scope) {
        throw new UnsupportedOperationException("An outlet has no transactions. Use beginBatch.");
    }

    @Override
    public boolean supportsRowErrors() {
        return true;
    }

    @Override
    public CommitInterval getCommitInterval() {
        return COMMIT_INTERVAL;
    }

    @Override
    public LedgerStore getLedgerStore() {
        return ledgerSink.getLedgerStore();
    }

    private Ledger getLedger() {
        return new Ledger(ledgerSink);
    }

    private StagedBatchCommitter createCommitter(SplitClaim claim, WritePlan plan) {
        return new StagedBatchCommitter(
                outlet, plan, getLedger(), getSpoolDirectory(claim), scheduler, jobName, failsAfterRetries);
    }

    private SpoolDirectory getSpoolDirectory(SplitClaim claim) {
        return SpoolDirectory.of(home, ledgerSink.description(), claim.jobId());
    }
}
