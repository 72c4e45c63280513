package io.millrace.cli;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Settings;
import io.millrace.core.inference.SchemaInferrer;
import io.millrace.core.runtime.PluginCatalog;
import io.millrace.sql.InferredScript;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The flags of `load` and `infer` that override detected format options.
final class FormatOptionsMixin {
    @Option(names = "--format", paramLabel = "NAME", description = "The input format: csv, json, avro or protobuf.")
    private @Nullable String format;

    @Option(
            names = {"-o", "--option"},
            paramLabel = "KEY=VALUE",
            description = "Any option of the format. See: millrace plugins")
    private Map<String, String> options = Map.of();

    @Option(names = "--flatten", description = "Load each member of a nested object into a column, as buyer_name.")
    private boolean flattens;

    @Option(
            names = "--flatten-depth",
            paramLabel = "N",
            description = "Like --flatten, for only N levels. Deeper objects are loaded as JSON.")
    private @Nullable Integer flattenDepth;

    private Settings flagSettings = Settings.NONE;

    @Option(
            names = {"--delimiter", "--field-delimiter"},
            paramLabel = "TEXT",
            description = "The field delimiter; \\t for a tab.")
    void setDelimiter(String text) {
        flagSettings =
                flagSettings.with("FIELD_DELIMITER", text.equalsIgnoreCase("tab") ? "\t" : text.replace("\\t", "\t"));
    }

    @Option(names = "--quote", paramLabel = "CHAR", description = "The character that encloses fields, or '' for none.")
    void setQuote(String text) {
        flagSettings = flagSettings.with("FIELD_OPTIONALLY_ENCLOSED_BY", text);
    }

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "The character set, such as latin1 or GBK. Default: UTF-8.")
    void setEncoding(String name) {
        flagSettings = flagSettings.with("ENCODING", name);
    }

    @Option(names = "--skip-header", paramLabel = "N", description = "Skip the first N lines.")
    void setSkipHeader(String lineCount) {
        flagSettings = flagSettings.with("SKIP_HEADER", lineCount);
    }

    @Option(names = "--header", description = "Read the field names from the first row.")
    void setHeader(boolean isSet) {
        flagSettings = flagSettings.with("PARSE_HEADER", String.valueOf(isSet));
    }

    @Option(names = "--no-header", description = "Map fields to columns by position.")
    void setNoHeader(boolean isSet) {
        flagSettings = flagSettings.with("PARSE_HEADER", String.valueOf(!isSet));
    }

    @Option(names = "--null-if", paramLabel = "TEXT", description = "A value that is loaded as NULL. Repeatable.")
    void setNullIf(List<String> texts) {
        flagSettings = flagSettings.with("NULL_IF", texts.toArray(String[]::new));
    }

    @Option(names = "--date-format", paramLabel = "FORMAT", description = "The format of dates, such as DD/MM/YYYY.")
    void setDateFormat(String pattern) {
        flagSettings = flagSettings.with("DATE_FORMAT", pattern);
    }

    @Option(
            names = "--timestamp-format",
            paramLabel = "FORMAT",
            description = "The format of timestamps, such as 'MM/DD/YYYY HH24:MI' or epoch_millis.")
    void setTimestampFormat(String pattern) {
        flagSettings = flagSettings.with("TIMESTAMP_FORMAT", pattern);
    }

    @Option(names = "--decimal-separator", paramLabel = "CHAR", description = "A point or a comma.")
    void setDecimalSeparator(String separator) {
        flagSettings = flagSettings.with("DECIMAL_SEPARATOR", separator);
    }

    @Option(names = "--json-root", paramLabel = "PATH", description = "The JSON path of the rows, such as $.data.")
    void setJsonRoot(String path) {
        flagSettings = flagSettings.with("json_root", path);
    }

    @Option(names = "--jsonpaths", paramLabel = "PATHS", description = "A JSON array with a path for each column.")
    void setJsonPaths(String paths) {
        flagSettings = flagSettings.with("jsonpaths", paths);
    }

    int getFlattenDepth() {
        return requireNonNullElse(flattenDepth, flattens ? SchemaInferrer.MAX_FLATTEN_DEPTH : 0);
    }

    Settings getSettings() {
        return Settings.of(options).with(flagSettings);
    }

    /// Returns the candidate formats for `fileName`, in order of preference.
    List<String> listCandidateFormats(String fileName, PluginCatalog plugins, Settings formatSettings) {
        if (format != null) {
            return List.of(format);
        }
        return fileName.matches("(?i).*\\.(nd)?jsonl?(\\.gz)?")
                        && formatSettings.getValues("schema_file").isEmpty()
                ? List.of("json")
                : InferredScript.listCandidateFormats(plugins, formatSettings);
    }
}
