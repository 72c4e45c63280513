package io.millrace.server.console;

import io.millrace.api.Option;
import io.millrace.api.Wording;
import io.millrace.api.source.Source;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.CreateMode;
import io.millrace.sql.Statement;
import java.util.List;

/// Describes the effects of statements that can lose, overwrite or duplicate data, or that cannot be undone.
record DataLossDetector(Millrace millrace) {
    List<String> listRisks(List<Statement> statements) {
        return statements.stream()
                .map(this::describeRisk)
                .filter(risk -> !risk.isEmpty())
                .distinct()
                .toList();
    }

    /// Returns an empty string for a statement that has no risk.
    private String describeRisk(Statement statement) {
        return switch (statement) {
            case Statement.Stop(String job) ->
                "The job %s will be stopped permanently and cannot be resumed. A new job does not continue from its position."
                        .formatted(job);
            case Statement.Drop drop ->
                "The job %s and its progress will be deleted, so a new job may load the same rows again. Its tables are kept.%s"
                        .formatted(
                                drop.job(),
                                drop.force() ? " Its rejected rows and any pending batch will be deleted too." : "");
            case Statement.Purge(String job) ->
                "The job's %s will be deleted, and cannot be replayed.".formatted(formatRejectCount(job));
            case Statement.Replay replay
            when replay.force() -> "A replayed row will overwrite a newer row that has the same key.";
            case Statement.Resume resume
            when resume.skipError() ->
                "The invalid rows of the message that blocks this job will be rejected instead of loaded. You can replay them later.";
            case Statement.ResolveInDoubtBatch resolution ->
                resolution.isLoaded()
                        ? "The job will continue after the unresolved batch. If the target has not loaded that batch, its rows will be missing."
                        : "The job will load the unresolved batch again. If the target has already loaded it, its rows may be duplicated.";
            case Statement.Alter alter
            when alter.update().reset() ->
                "The job %s will discard its progress and return to its start positions, so rows may be skipped or loaded twice."
                        .formatted(alter.job());
            case Statement.Alter alter
            when changesPositions(alter) ->
                "The positions or partitions of the job %s will change, so rows may be skipped or loaded twice."
                        .formatted(alter.job());
            case Statement.Create create
            when create.createMode() == CreateMode.REPLACE ->
                "The definition of an existing job %s will be replaced."
                        .formatted(create.job().name());
            case Statement.CreateDatasource create
            when create.createMode() == CreateMode.REPLACE ->
                "The settings of an existing datasource %s will be replaced.".formatted(create.name());
            case Statement.DropDatasource drop ->
                "The datasource %s and its secrets will be deleted.".formatted(drop.name());
            case Statement.PassThrough _
            when CreateTableStatement.parse(statement).isEmpty() ->
                "The script has SQL that the database executes unchanged, which may change or delete data.";
            default -> "";
        };
    }

    private String formatRejectCount(String job) {
        return Wording.formatCount(millrace.getReporter().inspectJob(job).countRejects(), "rejected row");
    }

    private boolean changesPositions(Statement.Alter alter) {
        String sourceType = millrace.getReporter()
                .inspectJob(alter.job())
                .getDefinition()
                .source()
                .type();
        return millrace.getPlugins().find(Source.class, sourceType).options().stream()
                .filter(option -> option.alterEffect() != Option.AlterEffect.NONE)
                .anyMatch(option ->
                        alter.update().source().values().keySet().stream().anyMatch(option::matchesKey));
    }
}
