package io.millrace.sql;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.core.job.JobOptions;
import io.millrace.toolkit.SinkOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// Classifies the keys of `PROPERTIES` as job options, format settings, or Doris and StarRocks properties that are
/// ignored or not supported.
final class JobPropertiesParser {
    private static final String UPDATE_MODE = "unique_key_update_mode";

    /// SQL statements have narrower ranges than the Java API.
    private static final Option<Long> BATCH_ROWS =
            Option.integer(JobOptions.MAX_BATCH_ROWS.name(), 200_000, Long.MAX_VALUE);
    private static final Option<Long> BATCH_SIZE =
            Option.integer(JobOptions.MAX_BATCH_SIZE.name(), 100 << 20, 10L << 30);
    private static final Option<Long> OCEANBASE_BATCH_SIZE =
            Option.integer(JobOptions.MAX_BATCH_SIZE.name(), 100 << 20, 1 << 30);

    /// The properties that cannot affect the loaded data, each with the reason why it is ignored.
    private static final Map<String, String> IGNORED_PROPERTIES = expandKeys(Map.of(
            "num_as_string", "numbers never lose precision",
            "fuzzy_parse", "keys can always be in any order",
            "read_json_by_line", "a message can always have one document per line",
            "ignore_json_size", "the document size is limited only by memory",
            "workload_group compute_group cloud_cluster warehouse resource_group", "the job runs in this process",
            "log_rejected_record_num", "every rejected row is stored",
            "task_consume_second task_timeout_second timeout", "a batch ends after about a second",
            "pause_on_fatal_parse_error", "a message that cannot be parsed is handled as an invalid row",
            "partial_update_mode memtable_on_sink_node group_commit enable_profile",
                    "it is specific to the Doris or StarRocks engine",
            "label two_phase_commit expect", "progress is committed with the rows"));

    /// The properties that would affect the loaded data, each with the alternative.
    private static final Map<String, String> UNSUPPORTED_PROPERTIES = expandKeys(Map.of(
            "columns",
            "Use the COLUMNS (...) clause.",
            "where",
            "Use the WHERE clause.",
            "partitions temporary_partitions",
            "Use the PARTITION (...) clause.",
            "merge_type delete",
            "Use the WITH MERGE and DELETE ON clauses.",
            "hidden_columns",
            "List the hidden columns in COLUMNS.",
            "compress_type compression",
            "Message payloads are not decompressed. Kafka's batch compression requires no setting."));

    /// The properties that only StarRocks has, which identify the dialect.
    private static final Set<String> STARROCKS_PROPERTIES = Set.of(
            "trim_space",
            FormatProperties.ROW_DELIMITER,
            "partial_update",
            "partial_update_mode",
            "merge_condition",
            "warehouse",
            "log_rejected_record_num",
            "task_consume_second",
            "task_timeout_second",
            "pause_on_fatal_parse_error");

    private final StatementParser parser;
    private final Consumer<String> warnings;
    private final SettingsCollector jobSettings;
    private final SettingsCollector formatSettings;
    private boolean isStarRocks;

    JobPropertiesParser(StatementParser parser, LiteralParser literals, Consumer<String> warnings) {
        this.parser = parser;
        this.warnings = warnings;
        jobSettings = new SettingsCollector(parser, literals);
        formatSettings = new SettingsCollector(parser, literals);
    }

    static boolean isJobOption(String key) {
        return JobOptions.ALL.stream().anyMatch(option -> option.matchesKey(key));
    }

    /// Returns whether `key` is any property of Millrace, Doris or StarRocks, even an unsupported one.
    static boolean isKnownProperty(String key) {
        String name = key.toLowerCase(Locale.ROOT);
        return isJobOption(key)
                || IGNORED_PROPERTIES.containsKey(name)
                || UNSUPPORTED_PROPERTIES.containsKey(name)
                || FormatProperties.getNames().contains(name);
    }

    void addProperty(SettingsCollector.Setting setting) {
        String name = setting.key().toLowerCase(Locale.ROOT);
        isStarRocks |= STARROCKS_PROPERTIES.contains(name);
        if (IGNORED_PROPERTIES.containsKey(name)) {
            warnings.accept("The property %s has no effect: %s.".formatted(name, IGNORED_PROPERTIES.get(name)));
        } else if (UNSUPPORTED_PROPERTIES.containsKey(name)) {
            throw createUnsupportedError(setting, UNSUPPORTED_PROPERTIES.get(name));
        } else if (FormatProperties.getNames().contains(name)) {
            formatSettings.add(setting.withKey(name));
        } else {
            switch (name) {
                case UPDATE_MODE ->
                    jobSettings.add(requireSupportedValue(
                            setting,
                            "UPSERT|UPDATE_FIXED_COLUMNS|UPDATE_FLEXIBLE_COLUMNS",
                            "Use UPSERT, UPDATE_FIXED_COLUMNS or UPDATE_FLEXIBLE_COLUMNS."));
                case "partial_update_new_key_behavior" -> {
                    var _ = requireSupportedValue(
                            setting,
                            "APPEND",
                            "A row with a new key is inserted, unless a NOT NULL column is missing.");
                }
                case "function_column.sequence_col" -> addJobOption(setting.withKey(JobOptions.MERGE_CONDITION.name()));
                default -> addJobOption(setting);
            }
        }
    }

    /// Adds a job option that is specified in `FROM STREAM`, where OceanBase's ranges apply.
    void addStreamJobOption(SettingsCollector.Setting setting) {
        if (OCEANBASE_BATCH_SIZE.matchesKey(setting.key())) {
            validateValue(setting, OCEANBASE_BATCH_SIZE);
        }
        addJobOption(setting);
    }

    void addJobOption(SettingsCollector.Setting setting) {
        Optional<Option<?>> option = Stream.concat(Stream.of(BATCH_ROWS, BATCH_SIZE), JobOptions.ALL.stream())
                .filter(candidate -> candidate.matchesKey(setting.key()))
                .findFirst();
        option.ifPresent(known -> validateValue(setting, known));
        if (setting.key().toLowerCase(Locale.ROOT).startsWith("property.")) {
            throw parser.createValidationError(
                    setting.node(),
                    "%s belongs in FROM KAFKA (...) or FROM KINESIS (...). Move it there."
                            .formatted(Wording.quote(setting.key())));
        } else if (option.isEmpty()) {
            Wording.findClosestName(setting.key(), Sets.union(FormatProperties.getNames(), IGNORED_PROPERTIES.keySet()))
                    .ifPresent(suggestion -> {
                        throw parser.createValidationError(
                                setting.node(),
                                "unknown property %s. Did you mean %s?"
                                        .formatted(Wording.quote(setting.key()), Wording.quote(suggestion)));
                    });
        }
        jobSettings.add(setting.withKey(option.map(Option::name).orElse(setting.key())));
    }

    /// Adds the defaults of `FROM KAFKA` for the properties that the statement omits.
    void addDorisDefaults(boolean usesOpColumn) {
        jobSettings.addDefault(JobOptions.MAX_BATCH_ROWS.name(), "20000000");
        jobSettings.addDefault(JobOptions.REPLACE_ON_KEY.name(), "true");
        jobSettings.addDefault(JobOptions.SKIP_UNKNOWN_FIELDS.name(), "true");
        if (isStarRocks || usesOpColumn) {
            formatSettings.addDefault(FormatProperties.CSV_RULES, "STARROCKS");
        }
    }

    Settings buildJobSettings() {
        jobSettings.remove(UPDATE_MODE).ifPresent(mode -> {
            boolean isPartial = !mode.strip().equalsIgnoreCase("UPSERT");
            if (isPartial) {
                var _ = jobSettings.remove(SinkOptions.PARTIAL_COLUMNS.name());
            }
            jobSettings.addDefault(SinkOptions.PARTIAL_COLUMNS.name(), String.valueOf(isPartial));
        });
        return jobSettings.toSettings();
    }

    FormatProperties buildFormatProperties() {
        return new FormatProperties(formatSettings.toSettings());
    }

    private SettingsCollector.Setting requireSupportedValue(
            SettingsCollector.Setting setting, String supportedPattern, String reason) {
        if (!setting.joinValues().strip().matches("(?i)" + supportedPattern)) {
            throw parser.createValidationError(
                    setting.node(),
                    "%s = %s is not supported. %s"
                            .formatted(setting.key(), Wording.quote(setting.joinValues()), reason));
        }
        return setting;
    }

    private InvalidJobException createUnsupportedError(SettingsCollector.Setting setting, String reason) {
        return parser.createValidationError(
                setting.node(), "the property %s is not supported. %s".formatted(setting.key(), reason));
    }

    private void validateValue(SettingsCollector.Setting setting, Option<?> option) {
        try {
            var _ = new Settings(Map.of(option.name(), setting.values())).validate(List.of(option));
        } catch (InvalidJobException e) {
            throw parser.createValidationError(setting.node(), e);
        }
    }

    /// Splits each key of `groups` at spaces, and maps each resulting name to that key's value.
    static Map<String, String> expandKeys(Map<String, String> groups) {
        var expanded = new HashMap<String, String>();
        groups.forEach((names, text) -> Splitter.on(' ').split(names).forEach(name -> expanded.put(name, text)));
        return Map.copyOf(expanded);
    }
}
