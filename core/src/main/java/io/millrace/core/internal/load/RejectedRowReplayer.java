package io.millrace.core.internal.load;

import com.google.common.collect.Comparators;
import io.millrace.api.OutageException;
import io.millrace.api.format.Origin;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.internal.load.IsolatingBatchWriter.ErrorLimitPolicy;
import io.millrace.core.runtime.Scheduler;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Loads a job's rejects again with its current definition. Each reject is deleted in the transaction that loads it. A
/// row that is still invalid is stored with its new reason, and a truncated reject remains unchanged.
public final class RejectedRowReplayer {
    private static final int PAGE_SIZE = 500;

    private final LoadContext context;
    private final TableResolver tables;
    private final BackoffRetrier retrier;
    private final LoadCounters initialCounters;
    private SplitClaim claim;

    /// Creates a replayer that commits under `claim`, which must be on [InternalSplits#REPLAYED].
    ///
    /// @param errorListener receives the reason of each outage of the format, and an empty string when it ends
    public RejectedRowReplayer(
            LoadContext context, TableResolver tables, SplitClaim claim, Consumer<String> errorListener) {
        this.context = context;
        this.tables = tables;
        this.claim = claim;
        retrier = new BackoffRetrier(context.scheduler(), BackoffRetrier.Policy.TIME_LIMITED, errorListener);
        initialCounters = LoadCounters.total(claim.progress());
    }

    /// Replays all rejects and returns their outcomes. Those that remain in the ledger count as rejected.
    public LoadCounters replayRejects() {
        Ledger ledger = new Ledger(context.sink());
        Scheduler scheduler = context.scheduler();
        // A running job may add rejects as fast as they are replayed, so newer ones end the replay.
        String endId = new RejectedRowIdGenerator(scheduler.instant().plusMillis(1), scheduler.getRandom()).nextId();
        long remainingCount = 0;
        List<Reject> page = ledger.listRejects(claim.jobId(), "", PAGE_SIZE);
        while (!page.isEmpty()) {
            // A truncated row could be decoded as a valid row with wrong values.
            List<Reject> complete =
                    page.stream().filter(reject -> !reject.isTruncated()).toList();
            List<Reject> stillInvalid = complete.isEmpty() ? List.of() : replayPage(complete);
            remainingCount += page.size() - complete.size() + stillInvalid.size();
            String lastId =
                    stillInvalid.stream().map(Reject::id).reduce(page.getLast().id(), Comparators::max);
            page = lastId.compareTo(endId) > 0 ? List.of() : ledger.listRejects(claim.jobId(), lastId, PAGE_SIZE);
        }
        return getRemovedCounts().withRejected(remainingCount);
    }

    /// Returns the outcomes of the rejects that have been removed from the ledger so far.
    public LoadCounters getRemovedCounts() {
        return LoadCounters.total(claim.progress()).minus(initialCounters).withRejected(0);
    }

    /// Replays `page` in one transaction, and returns the rejects that replace it.
    private List<Reject> replayPage(List<Reject> page) {
        while (true) {
            try (var decoder = new MessageDecoder(context, tables);
                    var writer = new IsolatingBatchWriter(
                            context,
                            claim,
                            decoder,
                            () -> BatchWriter.beginTransaction(context, tables, claim),
                            ErrorLimitPolicy.IGNORE_LIMITS,
                            null)) {
                try {
                    page.forEach(reject -> writer.tryAddMessage(InternalSplits.REPLAYED, new ReplayedMessage(reject)));
                } catch (UnboundTableException e) {
                    e.bindTable();
                    continue;
                } catch (OutageException e) {
                    // The transaction has not begun, so the claim is still valid.
                    context.scheduler().sleep(retrier.recordFailure(e));
                    continue;
                }
                retrier.recordSuccess();
                BatchWriter.CommitResult result = writer.commit();
                claim = result.claim();
                return result.rejects();
            }
        }
    }

    /// A reject as a message that contains only its row.
    public record ReplayedMessage(Reject reject) implements Message {
        /// Returns the origin of the row.
        public Origin getOrigin() {
            return MessageOrigin.of(this);
        }

        @Override
        public @Nullable ByteBuffer value() {
            return envelope().isTombstone() ? null : ByteBuffer.wrap(reject.copyRawBytes());
        }

        @Override
        public byte @Nullable [] head() {
            return reject.copyHeaderBytes();
        }

        @Override
        public MessageMetadata envelope() {
            return reject.metadata();
        }

        @Override
        public Position position() {
            return new Position(reject.id());
        }

        @Override
        public String location() {
            return reject.location();
        }
    }
}
