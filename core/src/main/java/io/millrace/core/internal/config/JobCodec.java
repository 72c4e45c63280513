package io.millrace.core.internal.config;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Encodes jobs and settings in the text format of [Properties], with one line for each value.
public final class JobCodec {
    private static final Pattern LIST_ELEMENT = Pattern.compile("(.*)\\[(\\d*)]");

    private static final String MOVED_REVISION = "moved_revision";

    private final Properties properties = new Properties();

    private JobCodec() {}

    public static String encode(Job job) {
        var codec = new JobCodec();
        codec.putJob(job);
        return codec.formatProperties();
    }

    public static String encode(BoundJob definition) {
        return encode(definition, OptionalLong.empty());
    }

    /// Also encodes the revision of the job whose positions an `ALTER` has changed last.
    static String encode(BoundJob definition, OptionalLong movedRevision) {
        var codec = new JobCodec();
        movedRevision.ifPresent(revision -> codec.properties.setProperty(MOVED_REVISION, Long.toString(revision)));
        codec.putJob(definition.job());
        codec.putBinding(definition.binding());
        return codec.formatProperties();
    }

    public static String encode(TableBinding binding) {
        var codec = new JobCodec();
        codec.putBinding(binding);
        return codec.formatProperties();
    }

    public static String encode(Settings settings) {
        var codec = new JobCodec();
        codec.putSettings("setting", settings);
        return codec.formatProperties();
    }

    public static Job decodeJob(String text) {
        return decode(text, JobCodec::getJob);
    }

    public static Settings decodeSettings(String text) {
        return decode(text, codec -> codec.getSettings("setting"));
    }

    public static TableBinding decodeBinding(String text) {
        return decode(text, JobCodec::getBinding);
    }

    static OptionalLong decodeMovedRevision(String text) {
        return decode(
                text,
                codec -> codec.properties.containsKey(MOVED_REVISION)
                        ? OptionalLong.of(Long.parseLong(codec.getRequired(MOVED_REVISION)))
                        : OptionalLong.empty());
    }

    static BoundJob decodeBoundJob(String text) {
        return decode(text, codec -> new BoundJob(codec.getJob(), codec.getBinding()));
    }

    private static <T> T decode(String text, Function<JobCodec, T> reader) {
        try {
            var codec = new JobCodec();
            codec.properties.load(new StringReader(text));
            return reader.apply(codec);
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidJobException(
                    Wording.joinSentences("The stored definition is corrupt: " + e.getMessage()), e);
        }
    }

    private String formatProperties() {
        var output = new ByteArrayOutputStream();
        try {
            // The byte form escapes everything but printable ASCII, so that any database can store it.
            properties.store(output, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return output.toString(US_ASCII)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(joining("\n", "", "\n"));
    }

    private void putJob(Job job) {
        properties.setProperty("name", job.name());
        putTable("table", job.table());
        putSettings("clause", new Settings(Map.of("columns", job.columns(), "partitions", job.partitions())));
        properties.setProperty("mode", job.mode().name());
        for (int i = 0; i < job.computedColumns().size(); i++) {
            properties.setProperty("formula." + i, job.computedColumns().get(i).name());
            putExpression(
                    "formula." + i + ".value", job.computedColumns().get(i).value());
        }
        putCondition("route", job.routeBy());
        putCondition("preceding", job.precedingFilter());
        putCondition("where", job.where());
        putCondition("delete", job.deleteOn());
        putSettings("property", job.properties());
        properties.setProperty("source", job.source().type());
        putSettings("source", job.source().settings());
        properties.setProperty("format", job.format().type());
        putSettings("format", job.format().settings());
        if (job.format().fileContent() != null) {
            properties.setProperty("file_content", job.format().fileContent());
        }
        properties.setProperty("comment", job.comment());
    }

    private Job getJob() {
        return new Job(
                getRequired("name"),
                getTable("table"),
                getCondition("route"),
                getList("clause", "columns"),
                getSequence(
                        i -> "formula." + i,
                        key -> new ComputedColumn(getRequired(key), getExpression(key + ".value"))),
                getList("clause", "partitions"),
                WriteMode.valueOf(getRequired("mode")),
                getCondition("preceding"),
                getCondition("where"),
                getCondition("delete"),
                getSettings("property"),
                new PluginConfig(getRequired("source"), getSettings("source")),
                new PluginConfig(getRequired("format"), getSettings("format"), properties.getProperty("file_content")),
                getRequired("comment"));
    }

    private void putBinding(TableBinding binding) {
        putTable("bound.table", binding.table());
        properties.setProperty("bound.id", binding.tableId());
        putSettings(
                "bound.columns",
                new Settings(Map.of(
                        "loaded",
                        binding.loaded(),
                        "known",
                        binding.known(),
                        "adopted",
                        binding.adopted(),
                        "added",
                        binding.added())));
    }

    private TableBinding getBinding() {
        Settings columns = getSettings("bound.columns");
        return new TableBinding(
                getTable("bound.table"),
                getRequired("bound.id"),
                getList("bound.columns", "loaded"),
                getList("bound.columns", "known"),
                columns.getValues("adopted"),
                columns.getValues("added"));
    }

    private void putTable(String key, TableName table) {
        properties.setProperty(key, table.name());
        if (table.schema() != null) {
            properties.setProperty(key + ".schema", table.schema());
        }
    }

    private TableName getTable(String key) {
        return new TableName(properties.getProperty(key + ".schema"), getRequired(key));
    }

    /// A single value has the key `prefix.key`, several have `prefix.key[0]` and so on, and an empty list is
    /// `prefix.key[]`.
    private void putSettings(String prefix, Settings settings) {
        settings.values().forEach((name, values) -> {
            String key = prefix + "." + name;
            if (values.isEmpty()) {
                properties.setProperty(key + "[]", "");
            }
            for (int i = 0; i < values.size(); i++) {
                properties.setProperty(values.size() == 1 ? key : key + "[" + i + "]", values.get(i));
            }
        });
    }

    private Settings getSettings(String prefix) {
        var values = new HashMap<String, List<String>>();
        for (String key : properties.stringPropertyNames()) {
            if (key.startsWith(prefix + ".")) {
                String name = key.substring(prefix.length() + 1);
                Matcher element = LIST_ELEMENT.matcher(name);
                values.computeIfAbsent(
                        element.matches() ? element.group(1) : name, settingName -> getList(prefix, settingName));
            }
        }
        return new Settings(values);
    }

    private List<String> getList(String prefix, String name) {
        String key = prefix + "." + name;
        if (properties.containsKey(key + "[]")) {
            return List.of();
        }
        return properties.containsKey(key + "[0]")
                ? getSequence(i -> key + "[" + i + "]", this::getRequired)
                : List.of(getRequired(key));
    }

    private void putCondition(String key, @Nullable Expression condition) {
        if (condition != null) {
            putExpression(key, condition);
        }
    }

    private @Nullable Expression getCondition(String key) {
        return properties.containsKey(key) ? getExpression(key) : null;
    }

    private void putArguments(String key, List<Expression> arguments) {
        for (int i = 0; i < arguments.size(); i++) {
            putExpression(key + "." + i, arguments.get(i));
        }
    }

    private List<Expression> getArguments(String key) {
        return getSequence(i -> key + "." + i, this::getExpression);
    }

    private void putExpression(String key, Expression expression) {
        properties.setProperty(
                key,
                switch (expression) {
                    case Expression.ColumnReference(String name) -> "column " + name;
                    case Expression.StringLiteral(String text) -> "text " + text;
                    case Expression.NumericLiteral(BigDecimal number) -> "number " + number;
                    case Expression.NullLiteral _ -> "null";
                    case Expression.OperatorCall(Operator operator, List<Expression> arguments) -> {
                        putArguments(key, arguments);
                        yield operator.name();
                    }
                    case Expression.FunctionCall(String name, List<Expression> arguments) -> {
                        putArguments(key, arguments);
                        yield "function " + name;
                    }
                });
    }

    private Expression getExpression(String key) {
        String line = getRequired(key);
        String value = line.substring(line.indexOf(' ') + 1);
        return switch (line.split(" ", 2)[0]) {
            case "column" -> new Expression.ColumnReference(value);
            case "text" -> new Expression.StringLiteral(value);
            case "number" -> new Expression.NumericLiteral(new BigDecimal(value));
            case "null" -> new Expression.NullLiteral();
            case "function" -> new Expression.FunctionCall(value, getArguments(key));
            default -> new Expression.OperatorCall(Operator.valueOf(line), getArguments(key));
        };
    }

    private <T> List<T> getSequence(IntFunction<String> keys, Function<String, T> reader) {
        return IntStream.iterate(0, i -> i + 1)
                .mapToObj(keys)
                .takeWhile(properties::containsKey)
                .map(reader)
                .toList();
    }

    private String getRequired(String key) {
        String value = properties.getProperty(key);
        if (value == null) {
            throw new IllegalArgumentException("missing key " + Wording.quote(key));
        }
        return value;
    }
}
