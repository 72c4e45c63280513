package io.millrace.core.internal.command;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.format.Format;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.source.Position;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.execution.ErrorTranslator;
import io.millrace.core.internal.execution.EventDispatcher;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.load.RejectedRowReplayer;
import io.millrace.core.internal.load.SchemaChangeException;
import io.millrace.core.internal.tables.SchemaEvolver;
import io.millrace.core.internal.tables.StoredTableResolver;
import io.millrace.core.internal.tables.TableGuard;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Scheduler;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/// Executes `REPLAY ROUTINE LOAD ERRORS`.
public record ReplayCommand(
        JobCatalog catalog,
        DatasourceRegistry datasources,
        JobPluginFactory pluginFactory,
        SchemaEvolver schemaEvolver,
        ErrorTranslator errorTranslator,
        Scheduler scheduler,
        EventDispatcher events) {
    LoadCounters replayRejects(String name, boolean force) {
        StoredJob job = catalog.getJob(name);
        Job definition = job.getDefinition().job();
        return errorTranslator.callPlugins(definition, () -> {
            try (Format format = pluginFactory.createFormat(definition, events.createWarningListener(job.getName()))) {
                return replayRevision(job, format, force);
            }
        });
    }

    private LoadCounters replayRevision(StoredJob job, Format format, boolean force) {
        JobRecord record = job.record();
        BoundJob definition = job.getDefinition();
        CommitProtocol commitProtocol = datasources.getCommitProtocol(definition.job(), JobKind.ROUTINE_LOAD);
        Sink sink = commitProtocol.getSink();
        LoadContext loadContext = LoadContext.create(
                pluginFactory,
                format,
                scheduler,
                definition,
                record.kind(),
                commitProtocol,
                job.readProgress(),
                events);
        Consumer<String> warningListener = events.createWarningListener(job.getName());
        var tables = new StoredTableResolver(job, loadContext, warningListener);
        if (!force
                && tables.listTables().stream().anyMatch(table -> table.plan().mode() == WriteMode.REPLACE)) {
            throw new InvalidJobException(
                    "Job %s replaces rows, so a rejected row could overwrite a newer row.".formatted(job.getName()),
                    List.of(Remediation.of(Remediation.Action.FORCE_REPLAY, "To replay anyway", job.getQuotedName())));
        }
        SplitProgress initialProgress = SplitProgress.createInitial(
                InternalSplits.REPLAYED,
                new Position("-"),
                loadContext.errorBudget().getWindowStart());
        job.getLedger().addSplits(record, List.of(initialProgress));
        SplitClaim claim = job.getLedger().claimSplits(record, null, Set.of(InternalSplits.REPLAYED));
        var replayer = new RejectedRowReplayer(
                loadContext,
                tables,
                tables.findDeclaredTable()
                        .map(table -> commitProtocol.recover(claim, table.plan()))
                        .orElse(claim),
                reason -> {
                    events.accept(new JobEvent.TransientErrorChanged(job.getName(), reason));
                    if (reason.isEmpty()) {
                        events.accept(new JobEvent.Recovered(job.getName()));
                    }
                });
        try {
            LoadCounters counters = replayer.replayRejects();
            if (!job.isLive()) {
                // No execution follows that would advance the sequences.
                new TableGuard(job, sink, warningListener).advanceSequences();
            }
            return counters;
        } catch (WriterFencedException e) {
            // Creating the table of a job with ON stores its binding as a new revision.
            if (definition.binding().isBound()
                    || !catalog.getJob(job.getName()).getDefinition().binding().isBound()) {
                throw e;
            }
            return replayer.getRemovedCounts().plus(replayRejects(job.getName(), force));
        } catch (SchemaChangeException change) {
            schemaEvolver.applyChange(job, change);
            return replayer.getRemovedCounts().plus(replayRejects(job.getName(), force));
        }
    }
}
