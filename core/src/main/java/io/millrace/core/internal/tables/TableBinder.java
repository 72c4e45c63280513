package io.millrace.core.internal.tables;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.format.Format;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableAlterer;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.load.RowTransformer;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.SchemaEvolution;
import java.util.List;
import java.util.Optional;

/// Binds a job to a table, and validates the job's clauses against that table's columns.
public record TableBinder(
        Job job, Format format, ValueFormatOptions valueFormatOptions, FunctionRegistry functions, Sink sink) {
    static TableBinder of(LoadContext context) {
        return new TableBinder(
                context.job(), context.format(), context.valueFormatOptions(), context.functions(), context.sink());
    }

    /// Returns the current definition of the table `name`, if it exists.
    public static Optional<Table> findTable(Sink sink, TableName name) {
        try {
            return Optional.of(sink.describe(name));
        } catch (InvalidJobException e) {
            if (e.getErrorCode() != ErrorCode.TABLE_NOT_FOUND) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /// Returns the plan for writing the columns of `binding` to `table`.
    ///
    /// @throws InvalidJobException if the table is incompatible with the job
    public WritePlan createWritePlan(TableBinding binding, Table table) {
        WritePlan plan = binding.createWritePlan(job, table);
        try {
            var _ = listFields(plan);
        } catch (InvalidJobException e) {
            throw job.isMultiTable()
                    ? new InvalidJobException(
                            "The job's clauses do not apply to table %s. %s".formatted(table.name(), e.getReason()),
                            e.getRemediations(),
                            e)
                    : e;
        }
        return plan;
    }

    /// Returns the names of the fields of a row of `plan`, after compiling the job's expressions.
    public List<String> listFields(WritePlan plan) {
        return RowTransformer.validateExpressions(
                job.toBuilder().routeBy(null).build(), plan, format, valueFormatOptions, functions);
    }

    /// Has the sink validate the plan of `binding`, and returns `binding` with the current table id.
    public TableBinding prepareTable(TableBinding binding, Table table) {
        if (job.properties().get(JobOptions.SCHEMA_EVOLUTION) == SchemaEvolution.ADD_COLUMNS
                && sink instanceof TableAlterer alterer) {
            alterer.checkAlterPrivileges(table);
        }
        return binding.withTableId(sink.prepare(createWritePlan(binding, table)));
    }
}
