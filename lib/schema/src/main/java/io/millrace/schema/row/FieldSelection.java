package io.millrace.schema.row;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.Projection;
import io.millrace.json.JsonPath;
import io.millrace.json.JsonValue;
import java.util.List;
import java.util.stream.Stream;

/// The options that select the fields of a row from a message.
///
/// @param root the path of the row in the message
/// @param paths the path of each field in the row, or an empty list to match fields to columns by name
/// @param isProjection whether it is a [Projection], so that errors do not name the options
public record FieldSelection(JsonPath root, List<JsonPath> paths, boolean isProjection) {
    /// Matches the top-level fields by name.
    public static final FieldSelection BY_NAME = new FieldSelection(new JsonPath(List.of()), List.of());

    public static final Option<JsonPath> ROOT = Option.text("json_root")
            .map(FieldSelection::parseRoot)
            .orElse("$")
            .help("The path of the row, or of the array of rows, in each document.");
    public static final Option<List<JsonPath>> PATHS = Option.list("jsonpaths")
            .map(FieldSelection::parsePaths)
            .orElse()
            .help(
                    "A path for each column, in order, as in '[\"$.id\", \"$.tags[0]\"]'. By default, keys match columns by name.");

    /// The raw text of a rejected JSON row has a `null` for each array element that `json_root` skips.
    private static final int MAX_SKIPPED_ELEMENT_COUNT = 1000;

    public FieldSelection(JsonPath root, List<JsonPath> paths) {
        this(root, paths, false);
    }

    /// Returns the selection that `projection` specifies.
    public static FieldSelection of(Projection projection) {
        return new FieldSelection(
                JsonPath.parse(projection.root()),
                projection.paths().stream().map(JsonPath::parse).toList(),
                true);
    }

    /// Returns whether a non-empty object in which no field matches is invalid.
    public boolean requiresMatch() {
        return !isProjection || paths.isEmpty();
    }

    /// Returns the selection that `settings` specify.
    public static FieldSelection of(Settings settings) {
        return new FieldSelection(settings.get(ROOT), settings.get(PATHS));
    }

    /// Returns the remediation that sets `jsonpaths` to paths that the user chooses.
    public static Remediation suggestPaths(String purpose) {
        return Remediation.setOption(purpose, PATHS.name(), "");
    }

    /// See [io.millrace.api.format.Format#check].
    public void check(List<String> names) {
        if (!paths.isEmpty() && paths.size() != names.size()) {
            throw new InvalidJobException(
                    "%s has %s, but the job reads %s. Specify a path for each field, and list the fields in COLUMNS."
                            .formatted(
                                    PATHS.name(),
                                    Wording.formatCount(paths.size(), "path"),
                                    Wording.formatCount(names.size(), "field")));
        }
    }

    private static JsonPath parseRoot(String text) {
        JsonPath root = JsonPath.parse(text);
        if (root.steps().stream()
                        .mapToInt(step -> step instanceof JsonPath.Element(int index) ? index : 0)
                        .sum()
                > MAX_SKIPPED_ELEMENT_COUNT) {
            throw new IllegalArgumentException(
                    "expected a path that skips at most " + Wording.formatCount(MAX_SKIPPED_ELEMENT_COUNT, "element"));
        }
        return root;
    }

    /// Parses `texts`, each of which is a path or a JSON array of paths.
    private static List<JsonPath> parsePaths(List<String> texts) {
        return texts.stream()
                .flatMap(text -> text.strip().startsWith("[") ? parseStringArray(text) : Stream.of(text))
                .map(JsonPath::parse)
                .toList();
    }

    private static Stream<String> parseStringArray(String text) {
        if (JsonValue.parse(text).orElse(null) instanceof JsonValue.JsonArray array) {
            return array.items().stream()
                    .map(item -> item instanceof JsonValue.Scalar scalar ? scalar.text() : item.json());
        }
        throw new IllegalArgumentException("expected a JSON array of paths, as in '[\"$.id\", \"$.a.b\"]'");
    }
}
