package io.millrace.datax;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.Fields;
import io.millrace.core.expression.Expression;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.convert.DatePatternDialect;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.PluginConfig;
import java.io.File;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// The configuration of `txtfilereader`, which reads delimited files.
///
/// @param mappings the source of each of the writer's columns, or an empty list to map the fields in order
record TextFileReaderConfig(List<String> paths, PluginConfig format, List<ColumnMapping> mappings)
        implements ReaderConfig {
    private static final Pattern SPECIAL_OR_REFERENCE = Pattern.compile("\\$\\{(?:env|file):[^{}]++}|[\\\\\\[\\]{}]");

    private static final String FIELD_NAME_PREFIX = TableBinding.PLACEHOLDER_FIELD_PREFIX;

    /// A field, or a constant if `index` is -1.
    ///
    /// @param text the constant, or the field's date format in MySQL's syntax, or an empty string
    record ColumnMapping(int index, String text) {}

    static TextFileReaderConfig of(ConfigNode parameter) {
        if (parameter
                .get("compress")
                .findText()
                .filter(codec -> !codec.matches("(?i)gzip|gz"))
                .isPresent()) {
            throw parameter.get("compress").createError("must be gzip. Decompress other formats first");
        }
        List<String> paths = parameter.get("path").getTexts();
        if (paths.isEmpty()) {
            throw parameter.get("path").createError("is missing");
        }
        List<ConfigNode> columns = parameter.get("column").getItems();
        List<ColumnMapping> mappings = columns.stream().anyMatch(ConfigNode::isObject)
                ? columns.stream().map(TextFileReaderConfig::parseMapping).toList()
                : List.of();
        return new TextFileReaderConfig(paths, createFormatConfig(parameter, !mappings.isEmpty()), mappings);
    }

    @Override
    public PluginConfig source() {
        return new PluginConfig(
                "file",
                Settings.NONE
                        .with(
                                "path",
                                paths.stream().map(TextFileReaderConfig::toGlob).toArray(String[]::new))
                        // A batch job reads complete files.
                        .with("line_idle_timeout", "0"));
    }

    @Override
    public OptionalInt getColumnCount() {
        return mappings.isEmpty() ? OptionalInt.empty() : OptionalInt.of(mappings.size());
    }

    @Override
    public void mapColumns(List<String> columns, Job.Builder job) {
        if (mappings.isEmpty()) {
            job.columns(columns);
            return;
        } else if (mappings.size() != columns.size()) {
            throw new InvalidJobException(
                    "The reader has %s, but the writer has %d. Columns are mapped by position, so both need the same number."
                            .formatted(Wording.formatCount(mappings.size(), "column"), columns.size()));
        }
        int fieldCount =
                1 + mappings.stream().mapToInt(ColumnMapping::index).max().orElse(0);
        var fields = new ArrayList<>(IntStream.range(0, Math.max(1, fieldCount))
                .mapToObj(index -> FIELD_NAME_PREFIX + index)
                .toList());
        var computedColumns = new ArrayList<ComputedColumn>();
        for (int i = 0; i < mappings.size(); i++) {
            ColumnMapping mapping = mappings.get(i);
            Expression field = new Expression.ColumnReference(FIELD_NAME_PREFIX + mapping.index());
            if (mapping.index() < 0) {
                computedColumns.add(new ComputedColumn(columns.get(i), new Expression.StringLiteral(mapping.text())));
            } else if (!mapping.text().isEmpty()) {
                computedColumns.add(new ComputedColumn(
                        columns.get(i),
                        Expression.function("str_to_date", field, new Expression.StringLiteral(mapping.text()))));
            } else if (mappings.stream()
                            .filter(other -> other.index() == mapping.index())
                            .count()
                    > 1) {
                computedColumns.add(new ComputedColumn(columns.get(i), field));
            } else {
                fields.set(mapping.index(), columns.get(i));
            }
        }
        job.columns(fields).computedColumns(computedColumns).property(JobOptions.SKIP_UNKNOWN_FIELDS.name(), "true");
    }

    /// DataX's only wildcards are `*` and `?`, and a directory matches all files below it.
    private static String toGlob(String path) {
        String escaped = SPECIAL_OR_REFERENCE
                .matcher(path)
                .replaceAll(match -> match.group().length() > 1 ? "$0" : "\\\\$0");
        return new File(path).isDirectory() ? escaped + "/**" : escaped.replaceFirst("/\\*$", "/**");
    }

    private static PluginConfig createFormatConfig(ConfigNode parameter, boolean selectsFields) {
        ConfigNode config = parameter.get("csvReaderConfig");
        config.ignoreKeys("safetySwitch");
        parameter.ignoreKeys("fileFormat");
        String delimiter = parameter.get("fieldDelimiter").findRawText().orElse(",");
        Settings settings = Settings.of(Map.of(
                "FIELD_DELIMITER", delimiter.replace("\\t", "\t").replaceFirst("^\\\\u00(\\p{XDigit}{2})$", "\\\\x$1"),
                "FIELD_OPTIONALLY_ENCLOSED_BY",
                        config.get("useTextQualifier").getBoolean(true)
                                ? config.get("textQualifier").findText().orElse("\"")
                                : "",
                "ESCAPE", "",
                "UNQUOTED_NULL", "FALSE",
                "SKIP_BLANK_LINES",
                        String.valueOf(config.get("skipEmptyRecords").getBoolean(true)),
                "TRIM_SPACE", String.valueOf(config.get("trimWhitespace").getBoolean(false)),
                "ENCODING", parameter.get("encoding").findText().orElse("UTF-8"),
                "SKIP_HEADER", parameter.get("skipHeader").getBoolean(false) ? "1" : "0",
                "allow_extra_columns", String.valueOf(selectsFields)));
        return new PluginConfig(
                "csv",
                settings.with(
                        "NULL_IF",
                        parameter.get("nullFormat").findRawText().stream().toArray(String[]::new)));
    }

    private static ColumnMapping parseMapping(ConfigNode column) {
        // The type of the target column determines how a field is parsed.
        column.ignoreKeys("type", "name");
        Optional<String> format = column.get("format").findText();
        Optional<String> value = column.get("value").findRawText();
        Optional<BigDecimal> index = column.get("index").findNumber();
        if (index.isPresent() == value.isPresent()
                || index.filter(number -> number.signum() < 0 || number.longValue() >= Fields.MAX_FIELD_COUNT)
                        .isPresent()) {
            throw column.createError(
                    "must specify either an index from 0 to %d, or a value".formatted(Fields.MAX_FIELD_COUNT - 1));
        }
        return index.map(number -> new ColumnMapping(
                        number.intValue(),
                        format.map(pattern -> translateDatePattern(pattern, column))
                                .orElse("")))
                .orElseGet(() -> new ColumnMapping(-1, value.orElseThrow()));
    }

    private static String translateDatePattern(String format, ConfigNode column) {
        try {
            return DatePatternDialect.SIMPLE_DATE_FORMAT.translateToMySql(format);
        } catch (IllegalArgumentException e) {
            throw column.get("format").createError("is not supported: " + e.getMessage());
        }
    }
}
