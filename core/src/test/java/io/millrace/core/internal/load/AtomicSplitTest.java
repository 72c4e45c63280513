package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.millrace.api.ErrorCode;
import io.millrace.api.Factory;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.testkit.MemorySource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Loads a split that cannot be resumed in the middle, such as a table without a key.
final class AtomicSplitTest extends LoaderTestBase {
    /// The minimum, so that the isolating writer writes several buffers in one transaction.
    private static final long MEMORY_LIMIT_BYTES = 16 << 20;

    private boolean supportsRowErrors = true;

    @Override
    Sink getSink() {
        return Reflection.newProxy(
                Sink.class,
                (_, method, arguments) -> method.getName().equals("supportsRowErrors")
                        ? supportsRowErrors
                        : method.invoke(sink, arguments));
    }

    @Override
    Factory<Source> getSourceFactory() {
        return new Factory<>(Source.class, "memory", List.of(), _ -> new AtomicSource(source));
    }

    @Test
    void atomicSplitIsCommittedInOneBatchRegardlessOfMaxBatchRows() {
        createJob(createJobBuilder().property("max_batch_rows", "10"));

        loadMessages(generateMessages(0, 2500));

        assertThat(batches).extracting(LoadCounters::loaded).containsExactly(2500L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x,n", "-1,bad"})
    void invalidRowsWithinTheLimitAreRejectedInTheSameCommit(String invalidRow) {
        createJob(createJobBuilder().maxErrors(2).memoryLimit(MEMORY_LIMIT_BYTES));
        source.append("s", "-2,n", invalidRow);
        source.append("s", generateMessages(0, 30_000));

        loadMessages(invalidRow);

        assertThat(batches)
                .singleElement()
                .extracting(LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(30_001L, 2L);
        assertThat(table.getRows()).hasSize(30_001);
        assertThat(listRejects()).extracting(Reject::location).containsExactly("offset 1", "offset 30002");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x,n", "-1,bad"})
    void invalidRowBeyondTheLimitRollsBackTheSplit(String invalidRow) {
        createJob(createJobBuilder().memoryLimit(MEMORY_LIMIT_BYTES));
        source.append("s", generateMessages(0, 30_000));

        JobRecord.Status status = loadUntilFailure(invalidRow);

        assertThat(status.errorCode()).isEqualTo(ErrorCode.ERROR_LIMIT_EXCEEDED);
        assertThat(status.reason()).contains("offset 30000", "Split 's' is atomic");
        assertThat(status.blockedSplit()).isNull();
        assertThat(status.remediations())
                .extracting(Remediation::action)
                .endsWith(Action.RESUME)
                .doesNotContain(Action.SKIP_ROW);
        assertThat(table.getRows()).isEmpty();
        assertThat(listRejects()).isEmpty();
    }

    @Test
    void sinkWithoutRowErrorsIsolatesARowOfASmallSplit() {
        supportsRowErrors = false;
        createJob(createJobBuilder().maxErrors(1));
        source.append("s", generateMessages(0, 1_000));

        loadMessages("-1,bad", "-2,n");

        assertThat(batches)
                .singleElement()
                .extracting(LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(1_001L, 1L);
        assertThat(table.getRows()).hasSize(1_001);
    }

    @Test
    void sinkWithoutRowErrorsPausesAtARowOfASplitThatExceedsTheMemoryLimit() {
        supportsRowErrors = false;
        createJob(createJobBuilder().maxErrors(1).memoryLimit(MEMORY_LIMIT_BYTES));
        IntStream.range(0, 50).forEach(id -> source.append("s", id + "," + "n".repeat(100_000)));

        JobRecord.Status status = loadUntilFailure("-1,bad");

        assertThat(status.reason()).contains("does not report row-level errors", "The name is invalid.");
        assertThat(table.getRows()).isEmpty();
    }

    /// Emits all available messages of the split `s` as one atomic unit.
    private record AtomicSource(MemorySource delegate) implements Source {
        private static final Split SPLIT = new Split("s");

        @Override
        public Map<Split, Position> start(Set<Split> known) {
            return delegate.start(known);
        }

        @Override
        public SplitReader open(Map<Split, Position> positions, long bufferBytes) {
            SplitReader reader = delegate.open(positions, bufferBytes);
            var position = new AtomicReference<>(positions.get(SPLIT));
            return (feed, timeout) -> {
                var atomicFeed = new Feed() {
                    @Override
                    public void accept(Split split, Message message) {
                        feed.accept(split, message);
                    }

                    @Override
                    public void advance(Split split, Position next) {
                        position.set(next);
                    }
                };
                feed.beginAtomicSplit(SPLIT);
                boolean isCaughtUp = false;
                while (!isCaughtUp) {
                    isCaughtUp = reader.poll(atomicFeed, timeout);
                }
                feed.advance(SPLIT, position.get());
                return true;
            };
        }
    }
}
