package io.millrace.sql;

import com.google.common.collect.Sets;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.JobUpdate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/// The format settings that Doris and StarRocks specify as job properties.
///
/// @param settings the properties, with lowercase keys
public record FormatProperties(Settings settings) {
    public static final FormatProperties NONE = new FormatProperties(Settings.NONE);

    static final String FORMAT = "format";
    static final String COLUMN_SEPARATOR = "column_separator";
    static final String ROW_DELIMITER = "row_delimiter";
    static final String CSV_RULES = "csv_rules";

    private static final String CSV = "csv";
    private static final String JSON = "json";
    private static final String JSON_PATHS = "jsonpaths";
    private static final String JSON_ROOT = "json_root";

    private static final Set<String> STRUCTURED_FORMATS = Set.of(JSON, "avro", "protobuf");

    /// Maps each property to its formats and the equivalent option of those formats.
    private static final Map<String, FormatOption> FORMAT_OPTIONS = Map.ofEntries(
            Map.entry(COLUMN_SEPARATOR, new FormatOption(CSV, "FIELD_DELIMITER")),
            Map.entry(ROW_DELIMITER, new FormatOption(CSV, "LINE_DELIMITER")),
            Map.entry("line_delimiter", new FormatOption(CSV, "LINE_DELIMITER")),
            Map.entry("enclose", new FormatOption(CSV, "FIELD_OPTIONALLY_ENCLOSED_BY")),
            Map.entry("escape", new FormatOption(CSV, "ESCAPE")),
            Map.entry("empty_field_as_null", new FormatOption(CSV, "EMPTY_FIELD_AS_NULL")),
            Map.entry("trim_space", new FormatOption(CSV, "TRIM_SPACE")),
            Map.entry("trim_double_quotes", new FormatOption(CSV, "trim_double_quotes")),
            Map.entry("allow_missing_columns", new FormatOption(CSV, "allow_missing_columns")),
            Map.entry("skip_header", new FormatOption(CSV, "SKIP_HEADER")),
            Map.entry("skip_lines", new FormatOption(CSV, "SKIP_HEADER")),
            Map.entry(CSV_RULES, new FormatOption(CSV, "CSV_RULES")),
            Map.entry(JSON_PATHS, new FormatOption(STRUCTURED_FORMATS, JSON_PATHS)),
            Map.entry(JSON_ROOT, new FormatOption(STRUCTURED_FORMATS, JSON_ROOT)),
            Map.entry("confluent.schema.registry.url", new FormatOption(STRUCTURED_FORMATS, "schema_registry_url")),
            // A format that has no envelope must reject it, because its events would otherwise be loaded as rows.
            Map.entry(
                    "envelope",
                    new FormatOption(Sets.union(STRUCTURED_FORMATS, Set.of(CSV)), EnvelopeType.OPTION.name())),
            Map.entry("strip_outer_array", new FormatOption(JSON, "strip_outer_array")));

    private static final Map<String, Settings> DORIS_DEFAULTS = Map.of(
            CSV,
                    Settings.of(Map.of(
                            "CSV_RULES", "DORIS", "ESCAPE", "", "UNQUOTED_NULL", "FALSE", "SKIP_BLANK_LINES", "TRUE")),
            JSON, Settings.NONE.with("strip_outer_array", "FALSE"));

    private record FormatOption(Set<String> formats, String option) {
        FormatOption(String format, String option) {
            this(Set.of(format), option);
        }
    }

    static Set<String> getNames() {
        return Sets.union(FORMAT_OPTIONS.keySet(), Set.of(FORMAT));
    }

    static boolean isDelimiter(String key) {
        return key.equalsIgnoreCase(COLUMN_SEPARATOR)
                || key.equalsIgnoreCase(ROW_DELIMITER)
                || key.equals("line_delimiter");
    }

    /// Returns the `clauses` of a `CREATE` with these properties merged into the format settings.
    JobUpdate applyToCreate(JobUpdate clauses, boolean hasDorisDefaults, Consumer<String> warnings) {
        return mergeInto(clauses, findFormatType(clauses).orElse(CSV), hasDorisDefaults, warnings);
    }

    /// Returns the `clauses` of an `ALTER` with these properties merged into the format settings. If the properties
    /// change the format type, the new format starts from Doris's defaults.
    JobUpdate applyToAlter(JobUpdate clauses, String currentType, Consumer<String> warnings) {
        String type = findFormatType(clauses).orElse(currentType);
        return mergeInto(clauses, type, clauses.formatType() == null && !type.equals(currentType), warnings);
    }

    /// Returns whether the format of `resolved` maps JSON object keys to fields by name.
    static boolean mapsFieldsByKey(JobUpdate resolved) {
        return JSON.equals(resolved.formatType())
                && resolved.format()
                        .values()
                        .getOrDefault(JSON_PATHS, List.of())
                        .isEmpty();
    }

    /// Returns whether the format of `resolved` has an envelope. Its keys are as the statement spells them.
    static boolean hasEnvelope(JobUpdate resolved) {
        return resolved.format().values().keySet().stream().anyMatch(EnvelopeType.OPTION::matchesKey);
    }

    private Optional<String> findFormatType(JobUpdate clauses) {
        return Optional.ofNullable(clauses.formatType())
                .or(() -> Optional.ofNullable(settings.values().get(FORMAT))
                        .map(values -> String.join(", ", values).strip().toLowerCase(Locale.ROOT)));
    }

    private JobUpdate mergeInto(JobUpdate clauses, String type, boolean hasDorisDefaults, Consumer<String> warnings) {
        var options = new TreeMap<String, List<String>>(String.CASE_INSENSITIVE_ORDER);
        options.putAll(
                hasDorisDefaults
                        ? DORIS_DEFAULTS.getOrDefault(type, Settings.NONE).values()
                        : Map.of());
        settings.values().forEach((name, values) -> {
            FormatOption formatOption = FORMAT_OPTIONS.get(name);
            boolean isBlank = String.join("", values).isBlank();
            if (formatOption != null && formatOption.formats().contains(type)) {
                options.put(
                        formatOption.option(),
                        isBlank && name.equals(JSON_ROOT)
                                ? List.of("$")
                                : isBlank && name.equals(JSON_PATHS) ? List.of() : values);
            } else if (formatOption != null && !name.equals(CSV_RULES)) {
                warnings.accept("%s has no effect because the format is %s."
                        .formatted(
                                name.equals(COLUMN_SEPARATOR) ? "COLUMNS TERMINATED BY" : "The property " + name,
                                Wording.escapeControlCharacters(type)));
            }
        });
        options.putAll(clauses.format().values());
        return clauses.withFormat(type, new Settings(options));
    }
}
