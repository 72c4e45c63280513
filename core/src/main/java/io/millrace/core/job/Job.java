package io.millrace.core.job;

import com.google.common.base.Splitter;
import io.millrace.api.InvalidJobException;
import io.millrace.api.PluginDescriptor;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.source.Source;
import io.millrace.core.expression.Expression;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The definition of a job. Every front end produces one, and it is the runtime's only source of settings.
///
/// @param table the table, or [its schema with an empty name][#isMultiTable]
/// @param routeBy in a job with several tables, computes the name of each row's table
/// @param columns the names of a row's fields, in order; empty for all of the table's columns
/// @param computedColumns the assignments in `COLUMNS`: computed columns, and values that later expressions use
/// @param precedingFilter filters rows by their source fields
/// @param where filters rows by the values that would be loaded
/// @param deleteOn selects the rows that delete their key
/// @param partitions the table partitions that may receive rows; empty for all of them
/// @param properties the values of the [JobOptions]
public record Job(
        String name,
        TableName table,
        @Nullable Expression routeBy,
        List<String> columns,
        List<ComputedColumn> computedColumns,
        List<String> partitions,
        WriteMode mode,
        @Nullable Expression precedingFilter,
        @Nullable Expression where,
        @Nullable Expression deleteOn,
        Settings properties,
        PluginConfig source,
        PluginConfig format,
        String comment) {
    private static final int MAX_NAME_LENGTH = 64;
    private static final Pattern UNQUOTED_NAME = Pattern.compile(
            "(?i)(?!(AND|BETWEEN|CASE|DIV|FALSE|FOR|FROM|IF|IN|IS|LIKE|NOT|NULL|ON|OR|TRUE|WHEN|WHERE)$)[A-Z_]\\w*");

    public Job {
        if (name.isBlank()
                || name.length() > MAX_NAME_LENGTH
                || !Wording.escapeControlCharacters(name).equals(name)
                || name.contains("\n")) {
            throw new InvalidJobException("Invalid job name %s. Use 1 to %d printable characters."
                    .formatted(Wording.quote(name), MAX_NAME_LENGTH));
        }
        if (Math.max(columns.size(), computedColumns.size()) > Fields.MAX_FIELD_COUNT) {
            throw new InvalidJobException("Job %s has more than %s. Specify fewer in COLUMNS."
                    .formatted(Wording.quote(name), Wording.formatCount(Fields.MAX_FIELD_COUNT, "column")));
        }
        columns = List.copyOf(columns);
        computedColumns = List.copyOf(computedColumns);
        partitions = List.copyOf(partitions);
    }

    public static Builder builder(String name, String table) {
        return builder(name, TableName.of(table));
    }

    public static Builder builder(String name, TableName table) {
        return new Builder(name, table);
    }

    /// Returns a builder for a job that loads many tables of the connection's default schema.
    public static Builder multiTableBuilder(String name) {
        return builder(name, "");
    }

    /// Returns whether the job has no `ON`, so that each message or row selects its table.
    public boolean isMultiTable() {
        return table.name().isEmpty();
    }

    /// Returns the envelope of the job's messages, if they are change events.
    public Optional<EnvelopeType> findEnvelope() {
        return format.settings().find(EnvelopeType.OPTION);
    }

    /// Returns whether the job applies change events in the source's order, which requires a single worker.
    public boolean preservesSourceOrder() {
        return findEnvelope().isPresent() && properties.get(JobOptions.PRESERVE_SOURCE_ORDER);
    }

    public Builder toBuilder() {
        return builder(name, table)
                .routeBy(routeBy)
                .columns(columns)
                .partitions(partitions)
                .mode(mode)
                .computedColumns(computedColumns)
                .precedingFilter(precedingFilter)
                .where(where)
                .deleteOn(deleteOn)
                .properties(properties)
                .source(source)
                .format(format)
                .comment(comment);
    }

    public Job withFormatSettings(Settings settings) {
        return toBuilder().format(new PluginConfig(format.type(), settings)).build();
    }

    /// Returns a copy with another [PluginConfig#fileContent] in its format.
    public Job withFileContent(@Nullable String content) {
        return toBuilder()
                .format(new PluginConfig(format.type(), format.settings(), content))
                .build();
    }

    /// Returns the expressions of the computed columns and of the conditions.
    public Stream<Expression> streamExpressions() {
        return Stream.concat(
                computedColumns.stream().map(ComputedColumn::value),
                Stream.of(routeBy, precedingFilter, where, deleteOn).filter(Objects::nonNull));
    }

    /// Returns whether any expression of the job references `name`.
    public boolean referencesName(String name) {
        return streamExpressions().flatMap(Expression::getReferencedNames).anyMatch(name::equalsIgnoreCase);
    }

    /// Assigns `splits` to the job's workers round-robin, and returns one list for each worker.
    public <T> List<List<T>> assignSplits(List<T> splits) {
        int workerCount =
                (int) Math.min(splits.size(), preservesSourceOrder() ? 1 : properties.get(JobOptions.PARALLEL));
        var assignments = new ArrayList<List<T>>();
        for (int index = 0; index < splits.size(); index++) {
            if (index < workerCount) {
                assignments.add(new ArrayList<>());
            }
            assignments.get(index % workerCount).add(splits.get(index));
        }
        return assignments;
    }

    /// Returns a job's `name` as a SQL identifier, in backticks if it requires them.
    public static String quoteName(String name) {
        boolean isUnquoted = Splitter.on('.').limit(2).splitToStream(name).allMatch(UNQUOTED_NAME.asMatchPredicate());
        return isUnquoted ? name : "`" + name.replace("`", "``") + "`";
    }

    /// Builds a [Job]. Only the source is required. The default format is CSV.
    public static final class Builder {
        private String name;
        private TableName table;
        private @Nullable Expression routeBy;
        private List<String> columns = List.of();
        private List<String> partitions = List.of();
        private WriteMode mode = WriteMode.INSERT;
        private List<ComputedColumn> computedColumns = List.of();
        private @Nullable Expression precedingFilter;
        private @Nullable Expression where;
        private @Nullable Expression deleteOn;
        private Settings properties = Settings.NONE;
        private @Nullable PluginConfig source;
        private PluginConfig format = new PluginConfig("csv", Settings.NONE);
        private String comment = "";

        private Builder(String name, TableName table) {
            this.name = name;
            this.table = table;
        }

        /// Replaces the name that the builder was created with.
        public Builder name(String jobName) {
            name = jobName;
            return this;
        }

        public Builder table(TableName newTable) {
            table = newTable;
            return this;
        }

        /// Sets the expression that computes the name of each row's table, in a job that loads many tables.
        public Builder routeBy(@Nullable Expression tableName) {
            routeBy = tableName instanceof Expression.NullLiteral ? null : tableName;
            return this;
        }

        public Builder columns(List<String> names) {
            columns = names;
            return this;
        }

        public Builder columns(String... names) {
            return columns(List.of(names));
        }

        public Builder partitions(List<String> names) {
            partitions = names;
            return this;
        }

        public Builder mode(WriteMode writeMode) {
            mode = writeMode;
            return this;
        }

        public Builder where(@Nullable Expression condition) {
            where = condition;
            return this;
        }

        public Builder computedColumns(List<ComputedColumn> assignments) {
            computedColumns = assignments;
            return this;
        }

        public Builder precedingFilter(@Nullable Expression condition) {
            precedingFilter = condition;
            return this;
        }

        public Builder deleteOn(@Nullable Expression condition) {
            deleteOn = Expression.NumericLiteral.FALSE.equals(condition) ? null : condition;
            return this;
        }

        public Builder property(String key, String value) {
            return properties(properties.with(key, value));
        }

        /// Sets the maximum number of workers. Each has its own splits and connection.
        public Builder parallel(int workerCount) {
            return property(JobOptions.PARALLEL.name(), String.valueOf(workerCount));
        }

        /// Sets how many invalid rows may be rejected before the job pauses.
        public Builder maxErrors(long rowCount) {
            return property(JobOptions.MAX_ERROR_NUMBER.name(), String.valueOf(rowCount));
        }

        /// Sets the maximum ratio of rejected rows, from 0 to 1.
        public Builder maxErrorRatio(double ratio) {
            return property(
                    JobOptions.MAX_FILTER_RATIO.name(),
                    BigDecimal.valueOf(ratio).toPlainString());
        }

        /// Limits the total size of the job's buffers.
        public Builder memoryLimit(long limitBytes) {
            return property(JobOptions.EXEC_MEM_LIMIT.name(), String.valueOf(limitBytes));
        }

        /// Sets the time zone of timestamps that specify none.
        public Builder timezone(ZoneId zone) {
            return property(JobOptions.TIMEZONE.name(), zone.getId());
        }

        public Builder properties(Settings settings) {
            properties = settings;
            return this;
        }

        public Builder source(String type, Map<String, String> settings) {
            return source(new PluginConfig(type, Settings.of(settings)));
        }

        public Builder source(PluginDescriptor<Source> config) {
            return source(new PluginConfig(config.type(), config.settings()));
        }

        public Builder source(PluginConfig config) {
            source = config;
            return this;
        }

        public Builder format(String type, Map<String, String> settings) {
            return format(new PluginConfig(type, Settings.of(settings)));
        }

        public Builder format(PluginDescriptor<Format> config) {
            return format(new PluginConfig(config.type(), config.settings()));
        }

        public Builder format(PluginConfig config) {
            format = config;
            return this;
        }

        public Builder comment(String text) {
            comment = text;
            return this;
        }

        public Job build() {
            if (source == null) {
                throw new InvalidJobException("Job %s has no source.".formatted(Wording.quote(name)));
            }
            return new Job(
                    name,
                    table,
                    routeBy,
                    columns,
                    computedColumns,
                    partitions,
                    mode,
                    precedingFilter,
                    where,
                    deleteOn,
                    properties,
                    source,
                    format,
                    comment);
        }
    }
}
