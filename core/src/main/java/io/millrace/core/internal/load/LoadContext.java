package io.millrace.core.internal.load;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.millrace.api.format.Format;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.envelope.Envelope;
import io.millrace.core.internal.envelope.EnvelopeFactory;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Scheduler;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The state that all loaders of a job share.
///
/// @param unorderedTopics the topics that have several splits, with an empty string for splits without a topic
public record LoadContext(
        Job job,
        Format format,
        @Nullable Envelope envelope,
        ValueFormatOptions valueFormatOptions,
        FunctionRegistry functions,
        LoadTarget target,
        ErrorBudget errorBudget,
        LoadRateLimiter rateLimiter,
        UnmappedFieldLog unmappedFieldLog,
        Scheduler scheduler,
        int workerCount,
        Set<String> unorderedTopics) {
    private static final long MAX_ISOLATION_BUFFER_BYTES = 16 << 20;

    /// Creates the context of a job that writes to `target`, with error limits that continue from `progress`. The
    /// caller closes `format`.
    ///
    /// @throws io.millrace.api.InvalidJobException if a setting is invalid
    public static LoadContext create(
            JobPluginFactory pluginFactory,
            Format format,
            Scheduler scheduler,
            BoundJob definition,
            JobKind kind,
            LoadTarget target,
            List<SplitProgress> progress,
            Consumer<? super JobEvent.Warning> warningListener) {
        Job job = definition.job();
        return new LoadContext(
                job,
                format,
                EnvelopeFactory.createEnvelope(job, format),
                pluginFactory.createValueFormatOptions(job),
                pluginFactory.getFunctions(),
                target,
                new ErrorBudget(job.properties().validate(JobOptions.ALL), progress, scheduler),
                new LoadRateLimiter(job.properties(), scheduler::getNanoTime, scheduler::sleep),
                new UnmappedFieldLog(definition, kind, target.getSink(), progress, warningListener),
                scheduler,
                1,
                Set.of());
    }

    public Sink sink() {
        return target.getSink();
    }

    /// Returns whether rows have tables or operations that a [io.millrace.api.sink.Transaction] cannot express.
    public boolean needsMultiTableWrites() {
        return job.isMultiTable() || envelope != null;
    }

    /// Returns the memory limit for the messages that an [IsolatingBatchWriter] buffers.
    long getIsolationBufferBytes() {
        return Math.min(MAX_ISOLATION_BUFFER_BYTES, getWorkerBufferBytes() / 4);
    }

    /// Returns the context of each of `newWorkerCount` workers that together read `splits` of `source`.
    public LoadContext withWorkers(int newWorkerCount, Source source, Collection<Split> splits) {
        Multiset<String> topics = HashMultiset.create();
        splits.forEach(split -> topics.add(source.findTopic(split).orElse("")));
        return new LoadContext(
                job,
                format,
                envelope,
                valueFormatOptions,
                functions,
                target,
                errorBudget,
                rateLimiter,
                unmappedFieldLog,
                scheduler,
                newWorkerCount,
                topics.stream().filter(topic -> topics.count(topic) > 1).collect(Collectors.toSet()));
    }

    /// Returns the memory limit for one worker's buffers. A job uses at most half of the heap, even if
    /// `exec_mem_limit` is higher.
    public long getWorkerBufferBytes() {
        long bytes = Math.min(
                job.properties().get(JobOptions.EXEC_MEM_LIMIT),
                Runtime.getRuntime().maxMemory() / 2);
        return bytes / workerCount;
    }
}
