package io.millrace.server.console;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.sql.Script;
import io.millrace.sql.SqlSession;
import io.millrace.sql.Statement;
import io.millrace.sql.StatementResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// Executes the script of a button or an editor, unless it may lose data and the user has not confirmed that.
record ScriptExecutor(Millrace millrace, ClientPolicy policy) {
    record Request(String script, boolean isConfirmed) {}

    /// The outcome of a request.
    ///
    /// @param risks what the user must confirm; if there is any, no statement was executed
    /// @param createdJobs the names of the jobs of the script's `CREATE` statements
    record Response(List<String> risks, List<StatementResult> results, List<String> createdJobs) {}

    Response executeScript(Request request) {
        Script script = Script.parse(request.script());
        List<Statement> statements =
                script.entries().stream().map(Script.Entry::statement).toList();
        if (statements.isEmpty()) {
            throw new InvalidJobException("The script has no statement.");
        }
        List<String> risks = request.isConfirmed() ? List.of() : new DataLossDetector(millrace).listRisks(statements);
        if (!risks.isEmpty()) {
            return new Response(risks, List.of(), List.of());
        }
        var results = new ArrayList<StatementResult>();
        var pausedJobs = new ArrayList<String>();
        try (var session = new SqlSession(millrace, SqlSession.Caller.SHELL, policy)) {
            // ALTER requires a paused job. A script with other statements controls the state itself.
            if (statements.stream().allMatch(Statement.Alter.class::isInstance)) {
                statements.forEach(statement -> pauseIfRunning(((Statement.Alter) statement).job(), pausedJobs::add));
            }
            session.execute(script, (entry, result) -> results.add(removeResumeAdvice(entry.statement(), result)));
        } finally {
            pausedJobs.forEach(job -> millrace.lifecycle().resume(job, false));
        }
        return new Response(
                List.of(),
                results,
                statements.stream()
                        .flatMap(statement -> statement instanceof Statement.Create create
                                ? Stream.of(create.job().name())
                                : Stream.empty())
                        .toList());
    }

    private void pauseIfRunning(String job, Consumer<String> pauseListener) {
        // Only a routine load can be resumed afterwards.
        JobRecord record = millrace.getJobRecord(job);
        if (record.kind() == JobKind.ROUTINE_LOAD && record.status().state() == JobRecord.State.RUNNING) {
            pauseListener.accept(millrace.lifecycle().pause(job).job());
        }
    }

    /// The message of `ALTER` advises a `RESUME` statement, which the console has executed or has a button for.
    private static StatementResult removeResumeAdvice(Statement statement, StatementResult result) {
        return statement instanceof Statement.Alter alter
                ? new StatementResult(
                        List.of(),
                        List.of(),
                        Stream.concat(
                                        Stream.of("Altered the job %s.".formatted(alter.job())),
                                        result.metadata().warnings().stream())
                                .toList())
                : result;
    }
}
