package io.millrace.sql;

import io.millrace.api.sink.TableName;
import io.millrace.core.runtime.CreateMode;
import io.millrace.sql.grammar.RoutineLoadParser.AlterContext;
import io.millrace.sql.grammar.RoutineLoadParser.CreateContext;
import io.millrace.sql.grammar.RoutineLoadParser.CreateDatasourceContext;
import io.millrace.sql.grammar.RoutineLoadParser.CreateJobContext;
import io.millrace.sql.grammar.RoutineLoadParser.DropContext;
import io.millrace.sql.grammar.RoutineLoadParser.ErrorsContext;
import io.millrace.sql.grammar.RoutineLoadParser.IfNotExistsContext;
import io.millrace.sql.grammar.RoutineLoadParser.JobNameContext;
import io.millrace.sql.grammar.RoutineLoadParser.JobsContext;
import io.millrace.sql.grammar.RoutineLoadParser.PauseContext;
import io.millrace.sql.grammar.RoutineLoadParser.PurgeContext;
import io.millrace.sql.grammar.RoutineLoadParser.QualifiedNameContext;
import io.millrace.sql.grammar.RoutineLoadParser.ReplayContext;
import io.millrace.sql.grammar.RoutineLoadParser.ResumeContext;
import io.millrace.sql.grammar.RoutineLoadParser.ShowContext;
import io.millrace.sql.grammar.RoutineLoadParser.ShowFilterContext;
import io.millrace.sql.grammar.RoutineLoadParser.ShowTargetContext;
import io.millrace.sql.grammar.RoutineLoadParser.SplitsContext;
import io.millrace.sql.grammar.RoutineLoadParser.StatementContext;
import io.millrace.sql.grammar.RoutineLoadParser.StopContext;
import io.millrace.sql.grammar.RoutineLoadParser.TablesContext;
import io.millrace.sql.grammar.RoutineLoadParser.TasksContext;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Parses the text of a Millrace statement into a [Statement].
final class StatementAstBuilder {
    private static final int DEFAULT_ERROR_LIMIT = 100;
    private static final int MAX_ERROR_LIMIT = 100_000;

    private final StatementParser parser;
    private final LiteralParser literals;

    StatementAstBuilder(ScriptSource source, ScriptSplitter.StatementRange range) {
        parser = new StatementParser(source, range);
        literals = new LiteralParser(parser);
    }

    Statement build() {
        return switch (parser.parseStatement()) {
            case CreateContext create -> visitCreate(create);
            case AlterContext alter -> visitAlter(alter);
            case PauseContext pause -> new Statement.Pause(pause.ALL() == null ? parseJobName(pause.jobName()) : null);
            case ResumeContext resume
            when resume.ASSUME() != null ->
                new Statement.ResolveInDoubtBatch(parseJobName(resume.jobName()), resume.NOT() == null);
            case ResumeContext resume ->
                new Statement.Resume(
                        resume.ALL() == null ? parseJobName(resume.jobName()) : null, resume.ERROR() != null);
            case StopContext stop -> new Statement.Stop(parseJobName(stop.jobName()));
            case ReplayContext replay -> new Statement.Replay(parseJobName(replay.jobName()), replay.FORCE() != null);
            case PurgeContext purge -> new Statement.Purge(parseJobName(purge.jobName()));
            case DropContext drop
            when drop.DATASOURCE() == null ->
                new Statement.Drop(parseJobName(drop.jobName()), drop.IF() != null, drop.FORCE() != null);
            case DropContext drop -> new Statement.DropDatasource(literals.parseName(drop.name()), drop.IF() != null);
            case ShowContext show -> visitShow(show);
            case StatementContext other ->
                throw new IllegalStateException("Unhandled statement node: " + other.getClass());
        };
    }

    private Statement visitCreate(CreateContext create) {
        CreateDatasourceContext datasource = create.createDatasource();
        if (datasource != null) {
            return new Statement.CreateDatasource(
                    literals.parseName(datasource.name()),
                    new SettingsCollector(parser, literals)
                            .addAll(datasource.settings())
                            .toSettings(),
                    getCreateMode(create, datasource.ifNotExists()));
        }
        CreateJobContext job = create.createJob();
        List<String> name = parseNameParts(job.qualifiedName(0));
        List<String> table = parseTableParts(job);
        // The schema in the job's name is the default schema of its table.
        String schema = table.size() > 1 ? table.getFirst() : name.size() > 1 ? name.getFirst() : null;
        return new JobClauseParser(parser, literals, job.body())
                .buildCreate(
                        String.join(".", name),
                        new TableName(schema, table.getLast()),
                        getCreateMode(create, job.ifNotExists()));
    }

    /// Returns the parts of the name after `ON`. The last is empty if the job loads many tables.
    private List<String> parseTableParts(CreateJobContext job) {
        if (job.ON() == null) {
            return List.of("");
        }
        return job.name() == null ? parseNameParts(job.qualifiedName(1)) : List.of(literals.parseName(job.name()), "");
    }

    private CreateMode getCreateMode(CreateContext create, @Nullable IfNotExistsContext ifNotExists) {
        if (ifNotExists == null) {
            return create.REPLACE() == null ? CreateMode.FAIL : CreateMode.REPLACE;
        }
        if (create.REPLACE() != null) {
            throw parser.createSyntaxError(
                    ifNotExists, "OR REPLACE and IF NOT EXISTS are mutually exclusive. Remove one of them.");
        }
        return CreateMode.IF_NOT_EXISTS;
    }

    private Statement visitAlter(AlterContext alter) {
        if (alter.RESET() == null && alter.body().getChildCount() == 0) {
            throw parser.createSyntaxError(
                    alter.getStop(),
                    "ALTER requires at least one change: RESET, a clause, PROPERTIES (...) or FROM STREAM (...).");
        }
        return new JobClauseParser(parser, literals, alter.body())
                .buildAlter(parseJobName(alter.jobName()), alter.RESET() != null);
    }

    private Statement visitShow(ShowContext show) {
        if (show.DATASOURCES() != null) {
            return new Statement.ShowDatasources();
        }
        if (show.CREATE() != null) {
            return new Statement.ShowCreate(parseJobName(show.jobName()));
        }

        return switch (show.showTarget()) {
            case TasksContext tasks -> new Statement.ShowTasks(parseTaskJobName(tasks));
            case ErrorsContext errors ->
                new Statement.ShowErrors(
                        parseJobName(errors.jobName()),
                        parseRejectTable(errors),
                        errors.NUMBER() == null
                                ? DEFAULT_ERROR_LIMIT
                                : literals.parseCount(errors.NUMBER().getSymbol(), MAX_ERROR_LIMIT));
            case TablesContext tables ->
                new Statement.ShowTables(parseJobName(tables.jobName()), parseFilter(tables.showFilter()));
            case SplitsContext splits ->
                new Statement.ShowPartitions(parseJobName(splits.jobName()), parseFilter(splits.showFilter()));
            case ShowTargetContext jobs -> visitShowJobs(show.ALL() != null, (JobsContext) jobs);
        };
    }

    private Statement visitShowJobs(boolean includesStopped, JobsContext jobs) {
        return new Statement.ShowJobs(
                includesStopped,
                jobs.FOR() == null ? null : String.join(".", parseNameParts(jobs.qualifiedName())),
                jobs.LIKE() == null ? null : literals.parseText(jobs.text()),
                jobs.database() == null
                        ? null
                        : literals.parseName(jobs.database().name()),
                parseFilter(jobs.showFilter()));
    }

    private ShowFilter parseFilter(ShowFilterContext filter) {
        List<Integer> numbers = filter.NUMBER().stream()
                .map(number -> literals.parseCount(number.getSymbol(), Integer.MAX_VALUE))
                .toList();
        return new ShowFilter(
                filter.equality().stream()
                        .map(equality ->
                                Map.entry(literals.parseName(equality.name()), literals.parseText(equality.text())))
                        .toList(),
                filter.sortItem().stream()
                        .map(key -> new ShowFilter.SortKey(literals.parseName(key.name()), key.DESC() != null))
                        .toList(),
                numbers.isEmpty() ? Integer.MAX_VALUE : numbers.getFirst(),
                numbers.size() < 2 ? 0 : numbers.getLast());
    }

    private @Nullable String parseRejectTable(ErrorsContext errors) {
        if (errors.WHERE() == null) {
            return null;
        }
        if (errors.equality().size() > 1
                || !literals.parseName(errors.equality(0).name()).equalsIgnoreCase(ShowResultSchemas.TABLE_NAME)) {
            throw parser.createSyntaxError(
                    errors.equality().getLast(), "rejected rows can only be filtered by one TableName.");
        }
        return literals.parseText(errors.equality(0).text());
    }

    private @Nullable String parseTaskJobName(TasksContext tasks) {
        if (tasks.WHERE() == null) {
            return tasks.jobName() == null ? null : parseJobName(tasks.jobName());
        }
        if (!literals.parseName(tasks.name()).equalsIgnoreCase("JobName")) {
            throw parser.createSyntaxError(tasks.name(), "tasks can only be filtered by JobName.");
        }
        return literals.parseText(tasks.text());
    }

    private String parseJobName(JobNameContext name) {
        return String.join(".", parseNameParts(name.qualifiedName()));
    }

    private List<String> parseNameParts(QualifiedNameContext name) {
        return name.name().stream().map(literals::parseName).toList();
    }
}
