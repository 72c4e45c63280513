package io.millrace.core.internal.execution;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.plugin.PluginFailures;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.JobLogContext;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// Converts unexpected exceptions to [MillraceException]s that contain no secret.
public record ErrorTranslator(
        PluginFailures pluginFailures, JobPluginFactory pluginFactory, DatasourceRegistry datasources) {
    private static final int REPORTED_FRAME_COUNT = 3;

    /// Runs `operation`, and reports an unexpected exception of a plugin of `job` as a [ErrorCode#PLUGIN_ERROR].
    public <T> T callPlugins(Job job, Supplier<T> operation) {
        try {
            return JobLogContext.callForJob(job.name(), operation);
        } catch (MillraceException e) {
            throw e;
        } catch (RuntimeException | LinkageError e) {
            Optional<MillraceException> pluginError = findPluginError(e, message -> redactMessage(job, message));
            if (pluginError.isPresent()) {
                throw pluginError.get();
            }
            throw e;
        }
    }

    /// Returns a `failure` of the execution of `job` as an error that can be stored and shown.
    MillraceException translateJobFailure(StoredJob job, Throwable failure) {
        return translate(failure, message -> redactMessage(job.getDefinition().job(), message));
    }

    /// Like [#translateJobFailure], for a failure while the ledger of `datasource` is read or updated.
    MillraceException translateLedgerFailure(Datasource datasource, Throwable failure) {
        return translate(failure, message -> datasources.redactMessage(datasource.name(), message));
    }

    private MillraceException translate(Throwable failure, UnaryOperator<String> redactor) {
        return switch (failure) {
            case MillraceException known -> known;
            case OutOfMemoryError _ ->
                new MillraceException(
                        ErrorCode.OUT_OF_MEMORY,
                        "The heap of %d MiB is too small for this job's messages. Increase it, for example with MILLRACE_OPTS=-Xmx2g, or lower PARALLEL."
                                .formatted(Runtime.getRuntime().maxMemory() >> 20));
            // The message of an internal error could quote any secret, so only its type and location are reported.
            default ->
                findPluginError(failure, redactor)
                        .orElseGet(() -> new MillraceException(
                                ErrorCode.INTERNAL_ERROR,
                                "Internal error: %s at %s."
                                        .formatted(
                                                failure.getClass().getName(),
                                                Stream.of(failure.getStackTrace())
                                                        .limit(REPORTED_FRAME_COUNT)
                                                        .toList())));
        };
    }

    private Optional<MillraceException> findPluginError(Throwable failure, UnaryOperator<String> redactor) {
        return pluginFailures.translate(failure, message -> {
            try {
                return redactor.apply(message);
            } catch (MillraceException _) {
                // The secrets are unknown, so the message cannot be redacted.
                return "";
            }
        });
    }

    private String redactMessage(Job job, String message) {
        return datasources.redactMessage(job, pluginFactory.redactMessage(job, message));
    }
}
