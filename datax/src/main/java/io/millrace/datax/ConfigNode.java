package io.millrace.datax;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/// A value in a job file. It records which keys are read, so that the other keys can be reported as unknown.
final class ConfigNode {
    static final int MAX_DIGITS = 100;

    private final JsonNode json;
    private final String path;
    private final Set<String> knownKeys = new TreeSet<>();
    private final Map<String, ConfigNode> children = new LinkedHashMap<>();

    ConfigNode(JsonNode json, String path) {
        this.json = json;
        this.path = path;
    }

    boolean isAbsent() {
        return json.isMissingNode() || json.isNull();
    }

    boolean isObject() {
        return json.isObject();
    }

    /// Returns the member with the first of `names` that is present.
    ConfigNode get(String... names) {
        knownKeys.addAll(List.of(names));
        if (!isAbsent() && !json.isObject()) {
            throw createError("must be an object");
        }
        String name = Stream.of(names).filter(json::hasNonNull).findFirst().orElse(names[0]);
        return children.computeIfAbsent(
                name, _ -> new ConfigNode(json.path(name), path.isEmpty() ? name : path + "." + name));
    }

    /// Returns this node, or `other` if this one is absent.
    ConfigNode or(ConfigNode other) {
        return isAbsent() ? other : this;
    }

    /// Marks `names` as known keys that have no effect.
    void ignoreKeys(String... names) {
        knownKeys.addAll(List.of(names));
    }

    /// Returns the elements of an array. Any other value is treated as an array of one element.
    List<ConfigNode> getItems() {
        if (!json.isArray()) {
            return isAbsent() ? List.of() : List.of(this);
        }
        return IntStream.range(0, json.size())
                .mapToObj(i -> children.computeIfAbsent(
                        "[" + i + "]", subscript -> new ConfigNode(json.path(i), path + subscript)))
                .toList();
    }

    List<String> getKeys() {
        return List.copyOf(json.propertyNames());
    }

    /// Returns a scalar as text, whether or not it is quoted, or an empty `Optional` if it is absent.
    Optional<String> findRawText() {
        if (json.isContainer()) {
            throw createError("must be a scalar value");
        } else if (json.isBigDecimal() && Math.abs((long) json.decimalValue().scale()) > MAX_DIGITS) {
            throw createError("has more than %d digits. If it is text, put it in quotes".formatted(MAX_DIGITS));
        }
        return isAbsent()
                ? Optional.empty()
                : Optional.of(json.isBigDecimal() ? json.decimalValue().toPlainString() : json.asString());
    }

    /// Like [#findRawText], but blank text counts as absent.
    Optional<String> findText() {
        return findRawText().filter(text -> !text.isBlank());
    }

    String requireText() {
        return findText().orElseThrow(() -> createError("is missing"));
    }

    /// Returns the text of each [item][#getItems] that is not blank.
    List<String> getTexts() {
        return getItems().stream().flatMap(item -> item.findText().stream()).toList();
    }

    Optional<BigDecimal> findNumber() {
        return findText().map(String::strip).map(text -> {
            if (!text.matches("-?\\d{1,18}(\\.\\d{1,18})?")) {
                throw createError("must be a number");
            }
            return new BigDecimal(text);
        });
    }

    /// Returns the number if it is positive. DataX uses -1 or 0 for no limit.
    Optional<String> findPositiveNumber() {
        return findNumber()
                .filter(number -> number.signum() > 0)
                .map(number -> number.stripTrailingZeros().toPlainString());
    }

    boolean getBoolean(boolean defaultValue) {
        return findText()
                .map(text -> switch (text.strip().toLowerCase(Locale.ROOT)) {
                    case "true" -> true;
                    case "false" -> false;
                    default -> throw createError("must be true or false");
                })
                .orElse(defaultValue);
    }

    InvalidJobException createError(String problem) {
        return new InvalidJobException(Wording.joinSentences(Wording.escapeControlCharacters(path) + " " + problem));
    }

    /// Returns a warning for each unknown key in this node and its descendants.
    Stream<String> describeUnknownKeys() {
        Stream<String> warnings = getKeys().stream()
                .filter(key -> !knownKeys.contains(key))
                .map(key -> "The key %s%s is unknown, and has no effect.%s"
                        .formatted(
                                Wording.quote(key),
                                path.isEmpty() ? "" : " in " + Wording.escapeControlCharacters(path),
                                Wording.findClosestName(key, knownKeys)
                                        .map(suggestion -> " Did you mean %s?".formatted(Wording.quote(suggestion)))
                                        .orElse("")));
        return Stream.concat(warnings, children.values().stream().flatMap(ConfigNode::describeUnknownKeys));
    }
}
