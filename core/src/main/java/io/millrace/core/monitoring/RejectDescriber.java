package io.millrace.core.monitoring;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.api.ledger.Reject;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.load.RowRenderer;
import io.millrace.core.internal.tables.BindingStore;
import io.millrace.core.job.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Renders the rejects of a job with its format, and locates their invalid fields.
record RejectDescriber(JobPluginFactory pluginFactory, StoredJob storedJob) {
    /// Limits the time that a schema registry can delay the result. The remaining rows are shown as their bytes.
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    List<RejectedRowDetail> describeRejects(List<Reject> rejects) {
        Job job = storedJob.getDefinition().job();
        try (Format format = tryCreateFormat(() -> job)
                .or(() -> tryCreateFormat(() -> pluginFactory.configResolver().redactSecrets(job)))
                .orElse(null)) {
            if (format == null) {
                return rejects.stream()
                        .map(reject -> createDetail(
                                reject,
                                Wording.decodeUtf8(
                                        reject.copyRawBytes(), 0, reject.raw().remaining())))
                        .toList();
            }
            var locator = new InvalidFieldLocator(format, job, new BindingStore(storedJob).listBindings());
            var renderer = new RowRenderer(job, format);
            var details = new ArrayList<RejectedRowDetail>();
            rejects.forEach(reject -> details.add(createDetail(reject, renderer.formatBytes(reject.copyRawBytes()))));
            runWithTimeout(() -> {
                updateDetails(
                        details,
                        detail -> detail.withRow(renderer.renderRow(
                                detail.reject().copyRawBytes(),
                                detail.reject().copyHeaderBytes(),
                                detail.reject().metadata())));
                if (!format.isBinary()) {
                    updateDetails(details, locator::locateInvalidField);
                }
            });
            return List.copyOf(details);
        }
    }

    /// Returns the name of the table of `reject`, which stores it only in a job that loads many tables.
    @Nullable
    String findTable(Reject reject) {
        BoundJob definition = storedJob.getDefinition();
        return definition.job().isMultiTable()
                ? reject.table()
                : definition.binding().table().name();
    }

    private RejectedRowDetail createDetail(Reject reject, String row) {
        return new RejectedRowDetail(reject, findTable(reject), row, null);
    }

    /// Skips truncated rows, which could be decoded with wrong values.
    private static void updateDetails(List<RejectedRowDetail> details, UnaryOperator<RejectedRowDetail> update) {
        details.replaceAll(detail ->
                detail.reject().isTruncated() || Thread.currentThread().isInterrupted()
                        ? detail
                        : update.apply(detail));
    }

    /// Interrupts `task` after [#TIMEOUT], and returns when it has ended.
    private static void runWithTimeout(Runnable task) {
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            Future<?> future = executor.submit(task);
            try {
                var _ = future.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException _) {
                var _ = executor.shutdownNow();
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            } catch (ExecutionException e) {
                Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
                throw new IllegalStateException(e);
            }
        }
    }

    /// Returns an empty `Optional` if the plugin or one of its secrets is missing.
    private Optional<Format> tryCreateFormat(Supplier<Job> job) {
        try {
            return Optional.of(pluginFactory.createFormat(job.get(), _ -> {}));
        } catch (MillraceException _) {
            return Optional.empty();
        }
    }
}
