package io.millrace.core.internal.catalog;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.internal.concurrent.OneShotLatch;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Reads the jobs of one datasource and tracks whether it responds, so that an unavailable datasource does not delay
/// statements about the others. Thread-safe.
final class LedgerReader {
    private static final Duration RESPONSE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration RESPONSE_TIMEOUT_AFTER_FAILURE = Duration.ofMillis(500);

    private final Datasource datasource;
    private final Scheduler scheduler;
    private final JobChangeTracker changeTracker;

    /// The start time of the first read since the last response, or `null` if no read is pending.
    private @Nullable Duration pendingSince;

    private @Nullable MillraceException lastFailure;

    LedgerReader(Datasource datasource, Scheduler scheduler, JobChangeTracker changeTracker) {
        this.datasource = datasource;
        this.scheduler = scheduler;
        this.changeTracker = changeTracker;
    }

    Datasource getDatasource() {
        return datasource;
    }

    /// Reads on the calling thread, within the sink's own timeouts.
    List<JobRecord> readJobs() {
        return changeTracker.trackRead(datasource, null, () -> trackRead(Ledger::listJobs));
    }

    List<JobRecord> readJobsNamed(String name) {
        return changeTracker.trackRead(datasource, name, () -> trackRead(ledger -> ledger.listJobsNamed(name)));
    }

    /// Starts a read in the background, unless an earlier one is overdue. The supplier waits for the result, and
    /// throws a [MillraceException] if the read fails or becomes overdue.
    Supplier<List<JobRecord>> startRead() {
        Duration deadline = recordRequest();
        var read = new FutureTask<List<JobRecord>>(this::readJobs);
        var completed = new OneShotLatch(scheduler);
        if (deadline.compareTo(scheduler.getMonotonicTime()) > 0) {
            scheduler.startDaemon("ledger-reader", () -> {
                read.run();
                completed.signal();
            });
        }
        return () -> {
            if (!completed.await(deadline.minus(scheduler.getMonotonicTime()))) {
                throw createTimeoutException();
            } else if (read.state() == Future.State.FAILED) {
                Throwables.throwIfUnchecked(read.exceptionNow());
            }
            return read.resultNow();
        };
    }

    private List<JobRecord> trackRead(Function<Ledger, List<JobRecord>> query) {
        var _ = recordRequest();
        MillraceException failure = null;
        try {
            return datasource.readJobs(query);
        } catch (MillraceException e) {
            failure = e;
            throw e;
        } finally {
            recordResponse(failure);
        }
    }

    /// Returns the time at which a response is overdue.
    private synchronized Duration recordRequest() {
        pendingSince = requireNonNullElse(pendingSince, scheduler.getMonotonicTime());
        return pendingSince.plus(lastFailure == null ? RESPONSE_TIMEOUT : RESPONSE_TIMEOUT_AFTER_FAILURE);
    }

    private synchronized void recordResponse(@Nullable MillraceException failure) {
        pendingSince = null;
        lastFailure = failure;
    }

    private synchronized OutageException createTimeoutException() {
        return new OutageException(
                lastFailure == null
                        ? "%s has not responded for %d s."
                                .formatted(datasource.sink().description(), RESPONSE_TIMEOUT.toSeconds())
                        : lastFailure.getReason());
    }
}
