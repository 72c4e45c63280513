package io.millrace.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Guesser;
import io.millrace.json.JsonPath;
import io.millrace.schema.registry.SchemaType;
import io.millrace.schema.registry.SchemaTypeDetector;
import io.millrace.schema.row.FieldSelection;
import io.millrace.toolkit.FieldMatch;
import io.millrace.toolkit.Identifiers;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/// Detects whether the input is JSON, and which columns it has. Keys are matched to columns by name during loading, so
/// for an existing table it only validates a sample. Without a table, it reads every key.
///
/// @param columns the names of the columns that may be loaded, or an empty list if the table does not exist yet
record JsonDetector(JsonFormat format, DetectionInput input, List<String> columns, Settings userSettings) {
    private static final int MAX_ROOT_CANDIDATES = 50;
    private static final Pattern JSON_START =
            Pattern.compile("(?:\u00EF\u00BB\u00BF)?\\s*+(?:\\{\\s*+[\"}']|\\[\\s*+[\\[\\]{\"\\d-])");
    private static final Pattern LIST_OF_OBJECTS = Pattern.compile("\"(\\w++)\"\\s*+:\\s*+\\[\\s*+\\{");

    /// See [Guesser#guess].
    Optional<Guesser.DetectedFormat> detectFormat() {
        if ((userSettings.values().isEmpty() && !isLikelyJson()) || hasOtherSchemaType()) {
            return Optional.empty();
        } else if (!format.findsFieldsByName()) {
            List<String> lastKeys = format.selection().paths().stream()
                    .map(JsonPath::getLastKey)
                    .toList();
            return Optional.of(
                    createDetectedFormat(columns.isEmpty() ? Identifiers.toSnakeCaseNames(lastKeys) : columns));
        }
        return Optional.of(columns.isEmpty() ? deriveColumns(Identifiers::toSnakeCaseNames) : matchColumns());
    }

    private boolean hasOtherSchemaType() {
        return SchemaTypeDetector.detectType(input, format.registry()).orElse(SchemaType.JSON) != SchemaType.JSON;
    }

    /// A stream may start with a message such as `test`, so a majority of JSON lines is also sufficient.
    private boolean isLikelyJson() {
        List<String> samples = input.getSamples().stream()
                .map(sample ->
                        new String(sample, ISO_8859_1).substring(FrameReader.skipPrefix(sample, 0, sample.length)))
                .toList();
        List<String> lines = input.isFile()
                ? List.of()
                : samples.stream().flatMap(String::lines).toList();
        long jsonLineCount = lines.stream()
                .filter(line -> JSON_START.matcher(line).lookingAt())
                .count();
        return 2 * jsonLineCount > lines.size()
                || JSON_START.matcher(samples.getFirst()).lookingAt();
    }

    /// @param naming returns a distinct column name for each key, if some keys collide
    private Guesser.DetectedFormat deriveColumns(UnaryOperator<List<String>> naming) {
        var collector = new KeyCollector();
        input.decode(format, collector, collector::hasTooManyKeys);
        List<String> keys = collector.getKeys();
        if (keys.isEmpty()) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB,
                    "The input has no JSON object with a key.",
                    FieldSelection.suggestPaths("If the rows are arrays"));
        } else if (collector.hasTooManyKeys()) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB,
                    "The input has more than %s.".formatted(Wording.formatCount(Fields.MAX_FIELD_COUNT, "key")),
                    FieldSelection.suggestPaths("To select the keys to load"));
        } else if (input.isFile() && collector.getRowCount() == 1) {
            rejectWrapper(LIST_OF_OBJECTS
                    .matcher(new String(input.getSamples().getFirst(), UTF_8))
                    .results()
                    .map(match -> match.group(1))
                    .filter(keys::contains)
                    .findFirst());
        }
        if (!collector.hasCollision()) {
            return createDetectedFormat(FieldMatch.toColumnNames(keys));
        }
        return new Guesser.DetectedFormat(
                userSettings.with(
                        FieldSelection.PATHS.name(),
                        keys.stream().map(JsonPath::formatMemberPath).toArray(String[]::new)),
                naming.apply(keys),
                false,
                List.of(
                        DetectionWarning.of(
                                "Two keys of one row map to the same column name, so the job uses jsonpaths. It will not load keys that are added later.")));
    }

    private Guesser.DetectedFormat matchColumns() {
        KeyCollector collector = collectSampleKeys(format.selection().root());
        Optional<UnaryOperator<List<String>>> naming = Identifiers.NAMINGS.stream()
                .filter(candidate ->
                        collector.hasCollision() && columns.containsAll(candidate.apply(collector.getKeys())))
                .findFirst();
        if (naming.isPresent()) {
            // The table was created from such data, with a numbered column for each colliding key.
            Guesser.DetectedFormat derived = deriveColumns(naming.get());
            if (columns.containsAll(derived.columns()) && !columns.containsAll(collector.getKeys())) {
                return derived;
            }
        }
        List<String> matchedColumns = findMatchedColumns(collector);
        List<String> unmappedKeys = collector.getKeys().stream()
                .filter(key -> FieldMatch.find(key, columns).columns().isEmpty())
                .toList();
        rejectWrapper(unmappedKeys.stream()
                .limit(MAX_ROOT_CANDIDATES)
                .filter(key -> findMatchedColumns(collectSampleKeys(new JsonPath(List.of(new JsonPath.Member(key)))))
                                .size()
                        > matchedColumns.size())
                .findFirst());
        if (!matchedColumns.isEmpty()) {
            List<String> absentColumns = columns.stream()
                    .filter(name -> !matchedColumns.contains(name))
                    .toList();
            unmappedKeys.forEach(key -> rejectMisspelling(key, absentColumns));
        }
        return createDetectedFormat(columns);
    }

    private KeyCollector collectSampleKeys(JsonPath root) {
        var collector = new KeyCollector();
        JsonFormat sampleFormat = format.withSelection(new FieldSelection(root, List.of()), format.stripsArray());
        var decoder =
                new JsonDecoder(sampleFormat, WrapperPolicy.of(sampleFormat.selection(), columns), collector, false);
        if (input.isFile()) {
            input.getSamples().forEach(sample -> decoder.decode(sample, 0, sample.length));
        } else {
            // Each message has its own framing.
            input.scan(format.cutter(columns), (bytes, start, end) -> {
                decoder.decode(bytes, start, end, input.getContext());
                return true;
            });
        }
        return collector;
    }

    private List<String> findMatchedColumns(KeyCollector collector) {
        return collector.getKeys().stream()
                .flatMap(key -> FieldMatch.find(key, columns).columns().stream())
                .distinct()
                .toList();
    }

    /// Throws if the rows appear to be nested under `rootKey`, unless the user has set `json_root`.
    private void rejectWrapper(Optional<String> rootKey) {
        if (rootKey.isPresent() && !userSettings.values().containsKey(FieldSelection.ROOT.name())) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB,
                    "The rows appear to be nested under the key %s.".formatted(Wording.quote(rootKey.get())),
                    Remediation.setOption(
                            "To load the nested rows",
                            FieldSelection.ROOT.name(),
                            Wording.quote(JsonPath.formatMemberPath(rootKey.get())
                                    .replace("\\", "\\\\")
                                    .replace("'", "''"))),
                    Remediation.setOption("To load each document as one row", FieldSelection.ROOT.name(), "'$'"));
        }
    }

    private static void rejectMisspelling(String key, List<String> absentColumns) {
        Wording.findClosestName(key, absentColumns).ifPresent(column -> {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB,
                    "The key %s matches no column, and no key matches column %s. Rename the key."
                            .formatted(Wording.quote(key), Wording.quote(column)),
                    FieldSelection.suggestPaths("To map keys to columns explicitly"),
                    Remediation.setOption("To load only the matching columns", "COLUMNS", ""));
        });
    }

    private Guesser.DetectedFormat createDetectedFormat(List<String> names) {
        return new Guesser.DetectedFormat(userSettings, names, false, List.of());
    }
}
