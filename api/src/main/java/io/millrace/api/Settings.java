package io.millrace.api;

import static java.util.stream.Collectors.toMap;

import io.millrace.api.internal.SecretRedactor;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/// The values of options, as strings. Most options have one string, and some have a list.
public record Settings(Map<String, List<String>> values) {
    /// No values, so that every option has its default.
    public static final Settings NONE = new Settings(Map.of());

    public Settings {
        var copy = new TreeMap<String, List<String>>();
        values.forEach((key, texts) -> copy.put(key, List.copyOf(texts)));
        values = Collections.unmodifiableMap(copy);
    }

    /// Returns settings with one string for each key.
    public static Settings of(Map<String, String> values) {
        return new Settings(values.entrySet().stream().collect(toMap(Map.Entry::getKey, e -> List.of(e.getValue()))));
    }

    /// Returns a copy with `key` set to `texts`.
    public Settings with(String key, String... texts) {
        return with(new Settings(Map.of(key, List.of(texts))));
    }

    /// Returns a copy in which `overrides` take precedence.
    public Settings with(Settings overrides) {
        var merged = new HashMap<>(values);
        merged.putAll(overrides.values);
        return new Settings(merged);
    }

    /// Returns a copy with only the keys that match `filter`.
    public Settings filterKeys(Predicate<String> filter) {
        var retained = new HashMap<>(values);
        retained.keySet().removeIf(filter.negate());
        return new Settings(retained);
    }

    /// Returns the unparsed values of `key`, or an empty list if it is absent.
    public List<String> getValues(String key) {
        return values.getOrDefault(key, List.of());
    }

    /// Returns the specified value of `option`, or else its default.
    ///
    /// @throws InvalidJobException if the value is invalid, or is not specified and has no default
    public <T> T get(Option<T> option) {
        return find(option)
                .orElseThrow(() -> new InvalidJobException("The option '%s' is missing. %s"
                        .formatted(option.name(), option.help())
                        .strip()));
    }

    /// Returns the specified value of `option`, or else its default if it has one.
    public <T> Optional<T> find(Option<T> option) {
        return Optional.ofNullable(values.get(option.name()))
                .or(() -> Optional.ofNullable(option.defaultValues()))
                .map(option::parse);
    }

    /// Returns the [normalized][Option#normalizer] values under the canonical names of `options`.
    ///
    /// @throws InvalidJobException if a key is unknown, or two keys name one option
    public Settings normalizeKeys(List<Option<?>> options) {
        var named = new HashMap<String, List<String>>();
        values.forEach((key, texts) -> {
            Option<?> option = options.stream()
                    .filter(candidate -> candidate.matchesKey(key))
                    .findFirst()
                    .orElseThrow(() -> createUnknownOptionError(key, options));
            if (named.put(option.name(), texts.stream().map(option.normalizer()).toList()) != null) {
                throw new InvalidJobException(
                        "The option '%s' is specified twice. Remove one.".formatted(option.name()));
            }
        });
        return new Settings(named);
    }

    /// Validates the values, and returns them under their canonical names, with all defaults added.
    ///
    /// @throws InvalidJobException if a key is unknown, a value is invalid or a required option is missing
    public Settings validate(List<Option<?>> options) {
        Settings named = normalizeKeys(options);
        var complete = new HashMap<>(named.values);
        for (Option<?> option : options) {
            if (option.isRequired() || named.values.containsKey(option.name())) {
                var _ = named.get(option);
            } else if (option.defaultValues() != null) {
                complete.put(option.name(), option.defaultValues());
            }
        }
        return new Settings(complete);
    }

    /// Creates the error for a `key` that matches none of `options`. It suggests the closest name.
    public static InvalidJobException createUnknownOptionError(String key, List<Option<?>> options) {
        List<String> names = options.stream().map(Option::name).toList();
        return new InvalidJobException("Unknown option %s. %s"
                .formatted(Wording.quote(SecretRedactor.redactSuffix(key)), Wording.formatSuggestion(key, names))
                .strip());
    }

    /// Contains only the keys, because a value may be a secret.
    @Override
    public String toString() {
        return "Settings" + values.keySet();
    }
}
