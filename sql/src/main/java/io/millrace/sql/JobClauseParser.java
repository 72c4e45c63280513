package io.millrace.sql;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.internal.config.ChangeDataRules;
import io.millrace.core.job.AddedColumn;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.job.PluginConfig;
import io.millrace.core.runtime.CreateMode;
import io.millrace.sql.grammar.RoutineLoadParser.AddColumnContext;
import io.millrace.sql.grammar.RoutineLoadParser.BodyContext;
import io.millrace.sql.grammar.RoutineLoadParser.ClauseContext;
import io.millrace.sql.grammar.RoutineLoadParser.ColumnsContext;
import io.millrace.sql.grammar.RoutineLoadParser.ConditionContext;
import io.millrace.sql.grammar.RoutineLoadParser.ExpressionContext;
import io.millrace.sql.grammar.RoutineLoadParser.FieldContext;
import io.millrace.sql.grammar.RoutineLoadParser.FormatContext;
import io.millrace.sql.grammar.RoutineLoadParser.MergeTypeContext;
import io.millrace.sql.grammar.RoutineLoadParser.MetadataContext;
import io.millrace.sql.grammar.RoutineLoadParser.PartitionsContext;
import io.millrace.sql.grammar.RoutineLoadParser.PropertiesContext;
import io.millrace.sql.grammar.RoutineLoadParser.RouteContext;
import io.millrace.sql.grammar.RoutineLoadParser.SequenceContext;
import io.millrace.sql.grammar.RoutineLoadParser.SettingContext;
import io.millrace.sql.grammar.RoutineLoadParser.TerminatorContext;
import io.millrace.sql.grammar.RoutineLoadParser.WriteModeContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/// Parses the clauses and settings of a `CREATE` or `ALTER`. Both dialects accept every clause; the keyword after
/// `FROM` selects the defaults.
final class JobClauseParser {
    private static final String TYPE = "TYPE";

    private final StatementParser parser;
    private final LiteralParser literals;
    private final BodyContext body;
    private final List<String> warnings = new ArrayList<>();
    private final JobPropertiesParser properties;
    private final SettingsCollector source;
    private final DorisKafkaOptionTranslator kafkaTranslator;
    private final MetadataAliases metadataAliases;
    private final List<ComputedColumn> computedColumns = new ArrayList<>();
    private final List<AddedColumn> addedColumns = new ArrayList<>();
    private @Nullable List<String> columns;
    private @Nullable List<String> partitions;
    private @Nullable WriteMode mode;
    private @Nullable MergeTypeContext mergeType;
    private @Nullable Expression routeBy;
    private @Nullable Expression precedingFilter;
    private @Nullable Expression where;
    private @Nullable Expression deleteOn;
    private @Nullable SettingsCollector format;
    private boolean isDoris;
    private boolean isKinesis;

    JobClauseParser(StatementParser parser, LiteralParser literals, BodyContext body) {
        this.parser = parser;
        this.literals = literals;
        this.body = body;
        properties = new JobPropertiesParser(parser, literals, warnings::add);
        source = new SettingsCollector(parser, literals);
        kafkaTranslator = new DorisKafkaOptionTranslator(parser, source, warnings::add);
        metadataAliases = new MetadataAliases(parser, literals, body.getRuleContexts(MetadataContext.class));
        body.clause().forEach(this::parseClause);
        metadataAliases.validateAliases(listColumnNames(), warnings::add);
        if (body.FROM() != null) {
            String sourceKeyword = body.name().getText().toUpperCase(Locale.ROOT);
            isDoris = sourceKeyword.equals("KAFKA") || sourceKeyword.equals("KINESIS");
            if (!isDoris && !sourceKeyword.equals("STREAM")) {
                throw parser.createSyntaxError(
                        body.name(),
                        "expected STREAM, KAFKA or KINESIS, as in FROM STREAM ('bootstrap.servers' = ..., 'kafka_topic' = ...).");
            }
            isKinesis = sourceKeyword.equals("KINESIS");
            body.settings().setting().forEach(this::parseSourceSetting);
            if (isDoris) {
                source.addDefault(TYPE, sourceKeyword);
            }
        }
    }

    Statement buildCreate(String name, TableName table, CreateMode createMode) {
        if (body.FROM() == null) {
            throw parser.createSyntaxError(
                    body.getStop(),
                    "the source is missing. Add FROM STREAM (...), FROM KAFKA (...) or FROM KINESIS (...).");
        }

        if (!addedColumns.isEmpty()) {
            throw parser.createSyntaxError(
                    body.getRuleContext(AddColumnContext.class, 0),
                    "ADD COLUMN is a clause of ALTER. List the column in COLUMNS (...).");
        }
        kafkaTranslator.applyDefaultOffsets(true);
        if (isDoris) {
            properties.addDorisDefaults(
                    listColumnNames().stream().anyMatch(ChangeDataRules.OP_FIELD::equalsIgnoreCase));
        }
        JobUpdate clauses =
                properties.buildFormatProperties().applyToCreate(buildUpdate(false), isDoris, warnings::add);
        Job job = clauses.applyClauses(Job.builder(name, table)
                .source(new PluginConfig(requireNonNullElse(clauses.sourceType(), "kafka"), Settings.NONE))
                .build());
        if (isDoris && !FormatProperties.hasEnvelope(clauses)) {
            if (FormatProperties.mapsFieldsByKey(clauses)) {
                job = enableByDefault(job, JobOptions.IMPLICIT_OP);
            }
            if (job.isMultiTable() && !isKinesis && job.routeBy() == null) {
                job = enableByDefault(job, JobOptions.TABLE_PREFIX);
            }
        }
        return new Statement.Create(job, createMode, List.copyOf(warnings));
    }

    private static Job enableByDefault(Job job, Option<Boolean> flag) {
        return job.toBuilder()
                .properties(Settings.NONE.with(flag.name(), "true").with(job.properties()))
                .build();
    }

    Statement buildAlter(String job, boolean reset) {
        kafkaTranslator.applyDefaultOffsets(false);
        return new Statement.Alter(job, buildUpdate(reset), properties.buildFormatProperties(), List.copyOf(warnings));
    }

    /// Returns the names in `COLUMNS`, including those of computed columns.
    private List<String> listColumnNames() {
        return Stream.concat(
                        requireNonNullElse(columns, List.<String>of()).stream(),
                        computedColumns.stream().map(ComputedColumn::name))
                .toList();
    }

    private JobUpdate buildUpdate(boolean reset) {
        String sourceType = removeType(source);
        String formatType = format == null ? null : removeType(format);
        return new JobUpdate(
                columns,
                List.copyOf(computedColumns),
                partitions,
                mode,
                routeBy,
                precedingFilter,
                where,
                resolveDeleteCondition(),
                properties.buildJobSettings(),
                sourceType,
                source.toSettings(),
                formatType,
                format == null ? Settings.NONE : format.toSettings(),
                body.text() == null ? null : literals.parseText(body.text()),
                reset,
                List.copyOf(addedColumns));
    }

    private @Nullable Expression resolveDeleteCondition() {
        if (mergeType != null && mergeType.MERGE() != null && deleteOn == null) {
            throw parser.createValidationError(
                    mergeType, "WITH MERGE requires a DELETE ON condition that identifies the deletes.");
        } else if (mergeType == null || mergeType.MERGE() != null) {
            return deleteOn;
        } else if (deleteOn != null) {
            throw parser.createValidationError(mergeType, "DELETE ON requires WITH MERGE.");
        }
        return mergeType.DELETE() == null ? Expression.NumericLiteral.FALSE : Expression.NumericLiteral.TRUE;
    }

    private void parseClause(ClauseContext clause) {
        switch (clause) {
            case ColumnsContext list -> columns = requireUnset(columns, parseColumns(list), clause);
            case AddColumnContext column -> addedColumns.add(parseAddedColumn(column));
            case TerminatorContext terminator ->
                properties.addProperty(new SettingsCollector.Setting(
                        terminator.ROWS() == null ? FormatProperties.COLUMN_SEPARATOR : FormatProperties.ROW_DELIMITER,
                        List.of(literals.parseDelimiter(terminator.text())),
                        clause));
            case PartitionsContext list -> partitions = requireUnset(partitions, parsePartitions(list), clause);
            case WriteModeContext writeMode ->
                mode = requireUnset(mode, writeMode.IGNORE() == null ? WriteMode.REPLACE : WriteMode.IGNORE, clause);
            case MergeTypeContext type -> mergeType = requireUnset(mergeType, type, clause);
            case ConditionContext condition
            when condition.WHERE() != null ->
                where = requireUnset(where, parseExpression(condition.expression()), clause);
            case ConditionContext condition
            when condition.DELETE() != null ->
                deleteOn = requireUnset(deleteOn, parseExpression(condition.expression()), clause);
            case ConditionContext condition ->
                precedingFilter = requireUnset(precedingFilter, parseExpression(condition.expression()), clause);
            case RouteContext route -> routeBy = requireUnset(routeBy, parseExpression(route.expression()), clause);
            case MetadataContext _ -> {
                // The aliases were parsed first, because an expression may precede them.
            }
            case SequenceContext order ->
                properties.addJobOption(new SettingsCollector.Setting(
                        JobOptions.MERGE_CONDITION.name(), List.of(literals.parseName(order.name())), clause));
            case PropertiesContext list ->
                list.settings().setting().forEach(setting -> properties.addProperty(source.parseSetting(setting)));
            default ->
                properties.addJobOption(new SettingsCollector.Setting(
                        JobOptions.PARALLEL.name(), List.of(clause.getStop().getText()), clause));
        }
    }

    /// Also accepts job properties, because OceanBase specifies them among the source settings and Doris users often
    /// misplace them there.
    private void parseSourceSetting(SettingContext setting) {
        if (setting instanceof FormatContext options) {
            format = requireUnset(format, new SettingsCollector(parser, literals).addAll(options.settings()), setting);
            return;
        }
        SettingsCollector.Setting parsed = source.parseSetting(setting);
        if (isDoris && JobPropertiesParser.isKnownProperty(parsed.key())) {
            properties.addProperty(parsed);
        } else if (isKinesis) {
            source.add(DorisKafkaOptionTranslator.removePrefix(parsed));
        } else if (isDoris) {
            kafkaTranslator.addSetting(parsed);
        } else if (JobPropertiesParser.isJobOption(parsed.key())) {
            properties.addStreamJobOption(parsed);
        } else {
            source.add(parsed);
        }
    }

    /// Adds the computed columns to `computedColumns`, and returns the names of the other columns.
    private List<String> parseColumns(ColumnsContext list) {
        var names = new ArrayList<String>();
        for (FieldContext field : list.field()) {
            if (field.expression() == null) {
                names.add(literals.parseName(field));
            } else {
                computedColumns.add(new ComputedColumn(literals.parseName(field), parseExpression(field.expression())));
            }
        }
        return names;
    }

    private AddedColumn parseAddedColumn(AddColumnContext column) {
        ExpressionContext value = column.field().expression();
        if (value != null && column.PATH() != null) {
            throw parser.createSyntaxError(
                    column.text(), "a column has either an expression or a PATH. Remove one of them.");
        }
        return new AddedColumn(
                literals.parseName(column.field()),
                column.PATH() == null ? null : literals.parseText(column.text()),
                value == null ? null : parseExpression(value));
    }

    private List<String> parsePartitions(PartitionsContext list) {
        if (list.TEMPORARY() != null) {
            throw parser.createValidationError(
                    list,
                    "TEMPORARY PARTITION is not supported. Load a separate table, and then swap it with the partition.");
        }
        return (list.names() == null ? List.of(list.name()) : list.names().name())
                .stream().map(literals::parseName).toList();
    }

    private Expression parseExpression(ExpressionContext context) {
        return metadataAliases.expandAliases(new ExpressionAstBuilder(parser, literals).build(context));
    }

    private <T> T requireUnset(@Nullable T previous, T value, ParserRuleContext node) {
        if (previous != null) {
            throw parser.createSyntaxError(node, "duplicate or conflicting clause. Remove one of them.");
        }
        return value;
    }

    private static @Nullable String removeType(SettingsCollector settings) {
        return settings.remove(TYPE).map(type -> type.toLowerCase(Locale.ROOT)).orElse(null);
    }
}
