package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.sink.SqlSessionProvider;
import io.millrace.api.sink.TableName;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.toolkit.Identifiers;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The connection on which a [SqlSession] runs pass-through statements. It is opened on first use, and again after it
/// was lost or closed.
public final class TargetSession implements AutoCloseable {
    private final Millrace millrace;
    private final @Nullable ClientPolicy policy;
    private volatile SqlSessionProvider.@Nullable Session session;
    /// The selected schema, or `null` for the target's default schema.
    private @Nullable String schema;

    TargetSession(Millrace millrace, @Nullable ClientPolicy policy) {
        this.millrace = millrace;
        this.policy = policy;
    }

    /// Returns the target's schemas, starting with its default schema.
    public List<String> listSchemas() {
        try (SqlSessionProvider.Session metadataSession = openSession()) {
            return metadataSession.listSchemas();
        }
    }

    /// Returns the tables of `schemaName`, or of the selected schema if it is null.
    public List<String> listTables(@Nullable String schemaName) {
        return callSession(open -> {
            List<String> schemas = open.listSchemas();
            return schemaName == null && schemas.isEmpty()
                    ? List.of()
                    : open.listTables(schemaName == null ? schemas.getFirst() : resolveSchema(schemaName, schemas));
        });
    }

    /// Selects the schema of unqualified tables in new jobs and pass-through statements, and returns its exact name.
    ///
    /// @throws InvalidJobException if the target has no such schema
    public String selectSchema(String schemaName) {
        List<String> schemas = listSchemas();
        String exactName = resolveSchema(schemaName, schemas);
        if (session != null) {
            var _ = callSession(open -> {
                open.setSchema(exactName);
                return exactName;
            });
        }
        schema = exactName.equals(schemas.getFirst()) ? null : exactName;
        return exactName;
    }

    /// Runs one pass-through statement.
    public StatementResult execute(String sql) {
        Supplier<StatementResult> execution = () -> callSession(open -> open.execute(sql)
                .map(rows -> StatementResult.ofRows(rows.columns(), rows.columnTypes(), rows.values(), List.of()))
                .orElseGet(() -> StatementResult.ofUpdateCount(open.getUpdateCount())));
        if (!Thread.currentThread().isVirtual()) {
            return execution.get();
        }
        // An embedded database runs in native code, where a long query would pin one of the few carrier threads.
        try {
            return CompletableFuture.supplyAsync(execution, Thread.ofPlatform().daemon()::start)
                    .join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw e;
        }
    }

    /// Closes the connection, which rolls back its transaction.
    @Override
    public void close() {
        SqlSessionProvider.Session open = session;
        session = null;
        if (open != null) {
            open.close();
        }
    }

    void cancel() {
        Optional.ofNullable(session).ifPresent(SqlSessionProvider.Session::cancel);
    }

    /// Returns `job` with the selected schema, unless it specifies its own schema or a datasource.
    Job applySchema(Job job) {
        return schema == null
                        || job.table().schema() != null
                        || job.properties().find(JobOptions.DATASOURCE).isPresent()
                ? job
                : job.toBuilder()
                        .table(new TableName(schema, job.table().name()))
                        .build();
    }

    private static String resolveSchema(String schemaName, List<String> schemas) {
        return Identifiers.resolveName(schemaName, schemas, "schema", "the target");
    }

    private <T> T callSession(Function<SqlSessionProvider.Session, T> operation) {
        SqlSessionProvider.Session open = getOrOpenSession();
        try {
            return operation.apply(open);
        } catch (OutageException e) {
            if (!open.isConnected()) {
                close();
            }
            throw e;
        }
    }

    private SqlSessionProvider.Session getOrOpenSession() {
        SqlSessionProvider.Session open = session;
        if (open == null) {
            open = openSession();
            session = open;
            try {
                Optional.ofNullable(schema).ifPresent(open::setSchema);
            } catch (MillraceException e) {
                close();
                throw e;
            }
        }
        return open;
    }

    private SqlSessionProvider.Session openSession() {
        if (!(millrace.getDatasources().getTargetSink() instanceof SqlSessionProvider provider)) {
            throw new InvalidJobException(
                    "The statement is not a Millrace statement, and the target does not support pass-through SQL.");
        }
        return policy == null ? provider.openSession() : provider.openSession(policy.getFileAccess());
    }
}
