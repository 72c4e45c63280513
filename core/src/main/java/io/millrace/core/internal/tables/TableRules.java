package io.millrace.core.internal.tables;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Format;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableAlterer;
import io.millrace.api.sink.TableCreator;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.load.UnroutableException;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.SchemaEvolution;
import java.util.List;
import java.util.Optional;

/// Checks that a job's target and format support the clauses and options that select, create and alter its tables.
public final class TableRules {
    private TableRules() {}

    /// Throws [InvalidJobException] if `job` could not load any table.
    public static void checkJob(Job job, Format format, Sink sink) {
        Settings properties = job.properties();
        boolean hasEnvelope = job.findEnvelope().isPresent();
        if (properties.get(JobOptions.TABLE_PREFIX) && (!job.isMultiTable() || job.routeBy() != null || hasEnvelope)) {
            throw new InvalidJobException(
                    "table_prefix takes the table's name from a prefix of each message, so it cannot be combined with %s."
                            .formatted(!job.isMultiTable() ? "ON" : hasEnvelope ? "ENVELOPE" : "ROUTE BY"),
                    List.of(Remediation.setOption(
                            "If the messages have no prefix", JobOptions.TABLE_PREFIX.name(), "'false'")));
        } else if (job.routeBy() != null && !job.isMultiTable()) {
            throw new InvalidJobException(
                    "ROUTE BY selects the table of each row, so it cannot be combined with ON. Remove one of them.");
        } else if (job.isMultiTable() && !(sink instanceof MultiTableSink)) {
            throw new InvalidJobException(
                    "%s cannot commit several tables together, which a job without ON requires. Create a job with ON for each table."
                            .formatted(sink.description()));
        } else if (job.isMultiTable() && !job.partitions().isEmpty()) {
            throw new InvalidJobException(
                    "PARTITION selects partitions of one table. Remove it, or specify the table with ON.");
        }
        if (properties.get(JobOptions.CREATE_TABLES)) {
            checkCreation(format, sink);
        }
        checkEvolution(properties.get(JobOptions.SCHEMA_EVOLUTION), format, sink);
    }

    /// Returns the error for creating `columns` of `table`, if their types would be guesses. Debezium encodes dates as
    /// numbers, and decimals and binary values as Base64, so only its schemas tell them from integers and text.
    static Optional<UnroutableException> findUnknownTypeError(
            Job job, TableName table, List<ColumnDefinition> columns) {
        if (!job.findEnvelope().equals(Optional.of(EnvelopeType.DEBEZIUM))
                || job.properties().get(JobOptions.INFER_COLUMN_TYPES)) {
            return Optional.empty();
        }
        // Protobuf schemas lack Debezium's names for dates and times.
        boolean isProtobuf = job.format().type().equals("protobuf");
        return columns.stream()
                .filter(column -> !column.isDeclared() || (isProtobuf && column.type() instanceof Type.Int))
                .findFirst()
                .map(column -> new UnroutableException(
                        ErrorCode.INVALID_ROW,
                        "No schema states the source's type of column %s of table %s: a number may be a date, and a string may be Base64."
                                .formatted(Wording.quote(column.name()), table),
                        List.of(
                                Remediation.of(
                                        Remediation.Action.RESUME,
                                        "To resume after defining the table's columns",
                                        Job.quoteName(job.name())),
                                Remediation.setOption(
                                        "To store the numbers and strings as they are",
                                        JobOptions.INFER_COLUMN_TYPES.name(),
                                        "'true'"))));
    }

    static Remediation suggestPolicy(String purpose, String policy) {
        return Remediation.setOption(purpose, JobOptions.SCHEMA_EVOLUTION.name(), "'" + policy + "'");
    }

    private static void checkCreation(Format format, Sink sink) {
        List<Remediation> remediations = List.of(
                Remediation.setOption("To create the tables manually", JobOptions.CREATE_TABLES.name(), "'false'"));
        if (!format.findsFieldsByName()) {
            throw new InvalidJobException(
                    "create_tables requires a format that names its fields, such as JSON without jsonpaths.",
                    remediations);
        } else if (!(sink instanceof TableCreator && sink instanceof MultiTableSink)) {
            throw new InvalidJobException("%s cannot create tables.".formatted(sink.description()), remediations);
        }
    }

    private static void checkEvolution(SchemaEvolution policy, Format format, Sink sink) {
        if (policy != SchemaEvolution.IGNORE && !format.findsFieldsByName()) {
            throw new InvalidJobException(
                    "schema_evolution requires a format that matches fields to columns by name, such as JSON without jsonpaths.",
                    List.of(suggestPolicy("To keep this format", "ignore")));
        } else if (policy == SchemaEvolution.ADD_COLUMNS && !(sink instanceof TableAlterer)) {
            throw new InvalidJobException(
                    "%s cannot add columns.".formatted(sink.description()),
                    List.of(
                            suggestPolicy("To add columns manually", "pause"),
                            suggestPolicy("To skip new fields", "ignore")));
        }
    }
}
