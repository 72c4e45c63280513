package io.millrace.core.internal.commit;

import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Split;
import io.millrace.core.internal.load.SingleTableWriter;
import io.millrace.core.internal.load.WriterTransaction;
import java.util.List;

/// A batch for an outlet. Its commit sends the files of `writer`.
final class StagingTransaction extends WriterTransaction {
    private final StagingWriter writer;
    private final SplitClaim claim;
    private final StagedBatchCommitter committer;

    StagingTransaction(StagingWriter writer, WritePlan plan, SplitClaim claim, StagedBatchCommitter committer) {
        super(new SingleTableWriter(writer, plan));
        this.writer = writer;
        this.claim = claim;
        this.committer = committer;
    }

    @Override
    public List<SplitProgress> lockAndReadProgress(Split lockSplit) {
        throw new UnsupportedOperationException("Processes cannot share a job that loads into an outlet.");
    }

    @Override
    public SplitClaim commit(List<SplitProgress> progress, List<Reject> replayedRejects, List<Reject> rejects) {
        boolean hasNoRejects = replayedRejects.isEmpty() && rejects.isEmpty();
        var pendingCommit =
                new PendingCommit(writer.takeFiles(), progress, hasNoRejects, PendingCommit.Resolution.NONE, 0);
        return committer.commit(claim, pendingCommit, replayedRejects, rejects);
    }

    @Override
    public void close() {
        writer.close();
    }
}
