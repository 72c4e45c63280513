package io.millrace.api;

import io.millrace.api.internal.SecretRedactor;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The declaration of a setting. Validation, defaults, redaction and the reference documentation derive from it.
///
/// ```java
/// static final Option<Boolean> TRIM = Option.flag("TRIM_SPACE").orElse("false").help("Removes outer spaces.");
/// ```
///
/// @param name the canonical name, which is case-insensitive
/// @param aliases alternative names
/// @param parser parses the specified strings, and throws an [IllegalArgumentException] that states what it expects
/// @param defaultValues the strings that are parsed if the option is not specified
/// @param isRequired whether the option must be specified
/// @param isSecret whether the value must not appear in any output or in the ledger
/// @param traits further ways in which the value is handled
/// @param alterEffect how `ALTER` treats the option
/// @param normalizer converts a context-dependent value, such as a relative path, to the value to store
/// @param fileFinder returns the local files or directories that a value names
/// @param help one or two sentences for the reference documentation
public record Option<T>(
        String name,
        List<String> aliases,
        Function<List<String>, T> parser,
        @Nullable List<String> defaultValues,
        boolean isRequired,
        boolean isSecret,
        Set<Trait> traits,
        AlterEffect alterEffect,
        UnaryOperator<String> normalizer,
        Function<String, List<Path>> fileFinder,
        String help) {
    /// The effect of a source's option on a job that already has progress.
    public enum AlterEffect {
        /// Changing the option does not affect the progress.
        NONE,
        /// The option selects splits. In an `ALTER` with a [#START_POSITION] option, it selects the splits to move.
        SPLIT_FILTER,
        /// The option specifies where reading starts, so `ALTER` moves the job to that position.
        START_POSITION
    }

    /// A way in which an option's value is handled.
    public enum Trait {
        /// The value is a secret only if it contains a login.
        SECRET_WITH_LOGIN,
        /// The value names a file of a format, whose content is stored with the job. Only a statement that specifies
        /// the option reads the file.
        FILE_CONTENT_STORED
    }

    /// An option that accepts a list of strings.
    public static Option<List<String>> list(String name) {
        return new Option<>(
                name,
                List.of(),
                texts -> texts,
                null,
                false,
                false,
                Set.of(),
                AlterEffect.NONE,
                text -> text,
                _ -> List.of(),
                "");
    }

    /// An option that accepts one string.
    public static Option<String> text(String name) {
        return list(name).map(texts -> {
            if (texts.size() != 1) {
                throw new IllegalArgumentException("expected one value, not a list");
            }
            return texts.getFirst();
        });
    }

    /// An option that is `TRUE` or `FALSE`.
    public static Option<Boolean> flag(String name) {
        return text(name).map(text -> switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> throw new IllegalArgumentException("expected TRUE or FALSE");
        });
    }

    /// An option that is an integer from `min` to `max`.
    public static Option<Long> integer(String name, long min, long max) {
        String expected =
                "expected an integer " + (max == Long.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max);
        return text(name).map(text -> {
            try {
                long value = Long.parseLong(text.strip());
                if (value >= min && value <= max) {
                    return value;
                }
                throw new IllegalArgumentException(expected);
            } catch (NumberFormatException e) {
                throw new IllegalArgumentException(expected, e);
            }
        });
    }

    /// Converts the parsed value. `converter` throws an [IllegalArgumentException] that states what it expects.
    public <R> Option<R> map(Function<T, R> converter) {
        return new Builder().build(parser.andThen(converter));
    }

    /// Sets the default, in the syntax of a user-specified value.
    public Option<T> orElse(String... texts) {
        return copyWith(builder -> builder.defaultValues = List.of(texts));
    }

    /// Sets the alternative names.
    public Option<T> alias(String... names) {
        return copyWith(builder -> builder.aliases = List.of(names));
    }

    /// Makes the option mandatory.
    public Option<T> required() {
        return copyWith(builder -> builder.isRequired = true);
    }

    /// Excludes the value from the ledger and from all output.
    public Option<T> secret() {
        return copyWith(builder -> builder.isSecret = true);
    }

    /// Adds a trait.
    public Option<T> withTrait(Trait trait) {
        Set<Trait> all = Stream.concat(traits.stream(), Stream.of(trait)).collect(Collectors.toUnmodifiableSet());
        return copyWith(builder -> builder.traits = all);
    }

    /// Sets how `ALTER` treats the option.
    public Option<T> alterEffect(AlterEffect effect) {
        return copyWith(builder -> builder.alterEffect = effect);
    }

    /// Sets the [#normalizer].
    public Option<T> withNormalizer(UnaryOperator<String> function) {
        return copyWith(builder -> builder.normalizer = function);
    }

    /// Declares that the value is the path of a local file, so that [FileAccess] applies to it.
    public Option<T> namesFile() {
        return namesFiles(text -> text.isEmpty() ? List.of() : List.of(Path.of(text)));
    }

    /// Like [#namesFile], for a value such as a URL or a glob, in which `finder` finds the paths.
    public Option<T> namesFiles(Function<String, List<Path>> finder) {
        return copyWith(builder -> builder.fileFinder = finder);
    }

    /// Sets the description, of one or two sentences.
    public Option<T> help(String text) {
        return copyWith(builder -> builder.help = text);
    }

    /// Returns whether `key` is the name or an alias of this option, ignoring case.
    public boolean matchesKey(String key) {
        return name.equalsIgnoreCase(key) || aliases.stream().anyMatch(key::equalsIgnoreCase);
    }

    /// Returns whether `value` is a secret, or the reference or mask that has replaced one.
    public boolean isSecret(String value) {
        return isSecret
                || (traits.contains(Trait.SECRET_WITH_LOGIN)
                        && (value.contains("@") || value.startsWith("${secret:") || value.equals(SecretRedactor.MASK)));
    }

    T parse(List<String> texts) {
        boolean hasSecret = texts.stream().anyMatch(this::isSecret);
        if (!hasSecret && texts.stream().anyMatch(SecretRedactor::isSecretValue)) {
            throw new InvalidJobException(
                    "Invalid value for %s: the value contains a secret, and this option is stored as plain text. %s"
                            .formatted(name, help)
                            .strip());
        }
        try {
            return parser.apply(texts);
        } catch (IllegalArgumentException e) {
            String quotedValue =
                    hasSecret ? "" : " " + Wording.quote(SecretRedactor.redactSuffix(String.join(", ", texts)));
            throw new InvalidJobException("Invalid value%s for %s: %s.".formatted(quotedValue, name, e.getMessage()));
        }
    }

    private Option<T> copyWith(Consumer<Builder> change) {
        var builder = new Builder();
        change.accept(builder);
        return builder.build(parser);
    }

    /// A mutable copy of the components.
    private final class Builder {
        List<String> aliases = Option.this.aliases;

        @Nullable
        List<String> defaultValues = Option.this.defaultValues;

        boolean isRequired = Option.this.isRequired;
        boolean isSecret = Option.this.isSecret;
        Set<Trait> traits = Option.this.traits;
        AlterEffect alterEffect = Option.this.alterEffect;
        UnaryOperator<String> normalizer = Option.this.normalizer;
        Function<String, List<Path>> fileFinder = Option.this.fileFinder;
        String help = Option.this.help;

        <R> Option<R> build(Function<List<String>, R> newParser) {
            return new Option<>(
                    name,
                    aliases,
                    newParser,
                    defaultValues,
                    isRequired,
                    isSecret,
                    traits,
                    alterEffect,
                    normalizer,
                    fileFinder,
                    help);
        }
    }
}
