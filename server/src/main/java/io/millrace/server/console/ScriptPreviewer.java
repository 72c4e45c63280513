package io.millrace.server.console;

import com.google.common.collect.Maps;
import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.sink.DdlInterpreter;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Dry-runs the jobs of a script on real messages, as `millrace check` does.
record ScriptPreviewer(Millrace millrace, ClientPolicy policy) {
    private static final int MAX_MESSAGE_COUNT = 1000;
    private static final int MAX_ROW_COUNT = 10;

    record Request(String script) {}

    record Response(List<JobPreview> previews, List<String> warnings) {}

    /// The dry run of one job.
    ///
    /// @param statements the DDL that the job would run
    record JobPreview(
            String job,
            int messageCount,
            Map<DryRunResult.Outcome, Integer> rowCounts,
            List<TablePreview> tables,
            List<String> statements,
            Map<DryRunResult.Outcome, List<RowPreview>> rows) {}

    record TablePreview(
            String name,
            List<String> columns,
            WriteMode writeMode,
            String writeMethod,
            Map<DryRunResult.Outcome, Integer> rowCounts) {}

    record RowPreview(String location, @Nullable String table, List<@Nullable String> values, String reason) {}

    Response previewScript(Request request) {
        List<Statement> statements = Script.parse(request.script()).entries().stream()
                .map(Script.Entry::statement)
                .toList();
        var warnings = new ArrayList<String>();
        var previews = new ArrayList<JobPreview>();
        var tableDefinitions = new ArrayList<CreateTableStatement>();
        for (Statement statement : statements) {
            if (statement instanceof Statement.Create create) {
                warnings.addAll(create.warnings());
                previews.add(previewJob(policy.restrictJob(create.job()), tableDefinitions, warnings::add));
            } else {
                CreateTableStatement.parse(statement).ifPresent(tableDefinitions::add);
            }
        }
        if (previews.isEmpty()) {
            throw new InvalidJobException("The script has no CREATE ROUTINE LOAD, so there is no job to preview.");
        }
        int skippedCount = statements.size() - previews.size() - tableDefinitions.size();
        if (skippedCount > 0) {
            warnings.add("The preview does not execute %s of the script."
                    .formatted(Wording.formatCount(skippedCount, "other statement")));
        }
        return new Response(previews, warnings);
    }

    private JobPreview previewJob(
            Job job, List<CreateTableStatement> tableDefinitions, Consumer<String> warningListener) {
        Optional<CreateTableStatement> definition = tableDefinitions.stream()
                .filter(table -> table.createsTableOf(job))
                .findFirst();
        if (definition.isPresent()) {
            if (!hasTable(job)) {
                Table newTable = describeNewTable(job, definition.orElseThrow());
                return createPreview(job, millrace.check(job, newTable, MAX_MESSAGE_COUNT, MAX_ROW_COUNT));
            }
            warningListener.accept(
                    "The table %s already exists, so the job uses its columns and not those of the CREATE TABLE."
                            .formatted(job.table()));
        }
        return createPreview(job, millrace.check(job, MAX_MESSAGE_COUNT, MAX_ROW_COUNT));
    }

    private boolean hasTable(Job job) {
        try {
            var _ = millrace.retryWhileLocked(
                    () -> millrace.getDatasources().getSink(job).describe(job.table()));
            return true;
        } catch (InvalidJobException e) {
            if (e.getErrorCode() != ErrorCode.TABLE_NOT_FOUND) {
                throw e;
            }
            return false;
        }
    }

    /// Only the database can interpret its DDL. Creating the table would make later edits of the
    /// `CREATE TABLE IF NOT EXISTS` ineffective.
    private Table describeNewTable(Job job, CreateTableStatement statement) {
        if (!(millrace.getDatasources().getTargetSink() instanceof DdlInterpreter interpreter)) {
            throw new InvalidJobException(
                    "The target cannot preview the table %s before it exists. Create the table first."
                            .formatted(job.table()));
        }
        var name = new TableName(job.table().schema(), statement.tableName());
        return millrace.retryWhileLocked(
                () -> interpreter.describeDefinition(name, statement.definition(), policy.getFileAccess()));
    }

    private static JobPreview createPreview(Job job, DryRunResult result) {
        return new JobPreview(
                job.name(),
                result.messageCount(),
                result.rowCounts(),
                result.tables().stream()
                        .map(table -> new TablePreview(
                                table.plan().table().name().toString(),
                                table.plan().getColumnNames(),
                                table.plan().mode(),
                                table.writeMethod(),
                                table.rowCounts()))
                        .toList(),
                result.statements(),
                Maps.transformValues(
                        result.rows(),
                        rows -> rows.stream()
                                .map(ScriptPreviewer::createRowPreview)
                                .toList()));
    }

    private static RowPreview createRowPreview(DryRunResult.Row row) {
        var values = new ArrayList<@Nullable String>();
        row.values().forEach(value -> values.add(value == null ? null : RejectQueries.truncateEnd(value)));
        return new RowPreview(
                row.location(), row.table() == null ? null : row.table().toString(), values, row.reason());
    }
}
