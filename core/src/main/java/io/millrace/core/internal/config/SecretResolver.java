package io.millrace.core.internal.config;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.millrace.api.FileAccess;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.References;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.internal.SecretRedactor;
import io.millrace.core.job.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Keeps secrets out of the ledger, which stores only references: `${env:NAME}` or `${file:PATH}` as the user wrote it,
/// or `${secret:ID}` for a literal that was moved to the home.
public final class SecretResolver {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file|secret):([^{}]+)}");
    private static final Pattern EXTERNAL_REFERENCE = Pattern.compile("\\$\\{(env|file):([^{}]+)}");
    private static final Pattern REFERENCE_START = Pattern.compile("(?i)\\$\\{\\s*+(?:env|file|secret)\\s*+:");

    private static final Pattern ENCODED_SECRET_REFERENCE = Pattern.compile("\\$\\{secret\\\\?:([\\p{XDigit}-]{36})}");
    private static final Pattern URL_START = Pattern.compile("jdbc:|\\w+://");

    private final Home home;
    private final FileAccess fileAccess;

    public SecretResolver(Home home) {
        this(home, new FileAccess(home.findDirectory().orElse(null), null));
    }

    private SecretResolver(Home home, FileAccess fileAccess) {
        this.home = home;
        this.fileAccess = fileAccess;
    }

    /// Returns a resolver that accepts `${file:PATH}` only below one of `roots`.
    public SecretResolver restrictTo(List<Path> roots) {
        return new SecretResolver(home, fileAccess.restrictTo(roots));
    }

    public FileAccess getFileAccess() {
        return fileAccess;
    }

    /// Returns whether `text` contains a reference, including a malformed one.
    public static boolean containsReference(String text) {
        return REFERENCE_START.matcher(text).find();
    }

    /// Describes the environment variable or the file of each reference in `text`.
    public static List<String> describeReferences(String text) {
        return EXTERNAL_REFERENCE
                .matcher(text)
                .results()
                .map(reference -> (reference.group(1).equals("env") ? "the environment variable " : "the file ")
                        + Wording.quote(reference.group(2)))
                .toList();
    }

    /// Returns whether `value` consists of one reference, and can therefore be displayed.
    public static boolean isReference(String value) {
        return REFERENCE.matcher(value).matches();
    }

    /// Stores the literal `value` in the home and returns the reference to it. It overwrites the secret that
    /// `previousValue` refers to, if any.
    String storeSecret(String value, String previousValue) {
        if (isReference(value)) {
            return value;
        }
        Matcher previousReference = REFERENCE.matcher(previousValue);
        String id = previousReference.matches() && previousReference.group(1).equals("secret")
                ? previousReference.group(2)
                : UUID.randomUUID().toString();
        if (!home.get(getHomeKey(id)).equals(Optional.of(value))) {
            home.put(getHomeKey(id), value);
        }
        return "${secret:" + id + "}";
    }

    /// Deletes the secrets that `deletedTexts` reference, except those that `retainedTexts` also reference. The texts
    /// are encoded definitions, which may be corrupt.
    public void deleteSecrets(List<String> deletedTexts, Supplier<List<String>> retainedTexts) {
        Set<String> deletedIds = findSecretIds(deletedTexts).stream()
                .filter(id -> home.get(getHomeKey(id)).isPresent())
                .collect(toSet());
        if (!deletedIds.isEmpty()) {
            Sets.difference(deletedIds, findSecretIds(retainedTexts.get())).forEach(id -> home.remove(getHomeKey(id)));
        }
    }

    private static Set<String> findSecretIds(List<String> texts) {
        return texts.stream()
                .flatMap(text -> ENCODED_SECRET_REFERENCE.matcher(text).results())
                .map(match -> match.group(1))
                .collect(toSet());
    }

    /// Returns the literal that `value` references in the home, or else `value`.
    String loadLiteral(String value) {
        Matcher reference = REFERENCE.matcher(value);
        return reference.matches() && reference.group(1).equals("secret")
                ? home.get(getHomeKey(reference.group(2))).orElse(value)
                : value;
    }

    void deleteSecret(String value) {
        Matcher reference = REFERENCE.matcher(value);
        if (reference.matches() && reference.group(1).equals("secret")) {
            home.remove(getHomeKey(reference.group(2)));
        }
    }

    /// Returns `settings` with every reference replaced by its value, including references inside longer values.
    public Settings resolve(Settings settings, List<Option<?>> options) {
        return JobConfigResolver.mapValues(settings, options, (option, value) -> {
            if (!containsReference(value)) {
                return value;
            }
            String resolved = substituteReferences(option, loadTemplate(option, value), new HashMap<>());
            // Parsing the option as a secret keeps the resolved value out of the error message.
            var _ = Settings.NONE.with(option.name(), resolved).get(option.secret());
            return resolved;
        });
    }

    /// Returns the callback with which a plugin resolves `settings` again and redacts their values from messages.
    public References bindReferences(Settings settings, List<Option<?>> options) {
        return new References() {
            @Override
            public Settings resolveSettings() {
                return resolve(settings, options).validate(options);
            }

            @Override
            public String redactValues(String message) {
                var referencesByValue = new TreeMap<String, String>(
                        comparingInt(String::length).reversed().thenComparing(naturalOrder()));
                var _ = JobConfigResolver.mapValues(
                        settings,
                        options,
                        (option, value) -> option.isSecret(value)
                                ? value
                                : substituteReferences(option, value, referencesByValue));
                referencesByValue.remove("");
                // Only whole tokens, so that the value 1 leaves "line 12" intact.
                String values =
                        referencesByValue.keySet().stream().map(Pattern::quote).collect(joining("|"));
                return values.isEmpty()
                        ? message
                        : Pattern.compile("(?<!\\p{Alnum})(?:" + values + ")(?!\\p{Alnum})")
                                .matcher(message)
                                .replaceAll(match -> Matcher.quoteReplacement(referencesByValue.get(match.group())));
            }
        };
    }

    /// Returns `message` without the secrets in `settings`, and without the values of the references in them.
    public String redactMessage(Settings settings, List<Option<?>> options, String message) {
        var urls = new ArrayList<String>();
        var secrets = new ArrayList<String>();
        var _ = JobConfigResolver.mapValues(settings, options, (option, value) -> {
            var referencesByValue = new HashMap<String, String>();
            try {
                String resolved = substituteReferences(option, loadTemplate(option, value), referencesByValue);
                if (option.isSecret(resolved)) {
                    (URL_START.matcher(resolved).lookingAt() ? urls : secrets).add(resolved);
                }
            } catch (InvalidJobException _) {
                // A secret that cannot be resolved was not passed to the plugin.
            }
            secrets.addAll(referencesByValue.keySet());
            return value;
        });
        // Masking every substring of a URL would also mask the names of its driver, host and database.
        String redacted = message;
        for (String url : urls) {
            redacted = redacted.replace(url, SecretRedactor.MASK);
            secrets.addAll(SecretRedactor.findSecrets(url));
        }
        return SecretRedactor.redactSecrets(secrets, redacted);
    }

    /// Returns the files that `settings` specify, after resolving references.
    public List<Path> listFiles(Settings settings, List<Option<?>> options) {
        Settings resolved = resolve(settings, options).normalizeKeys(options);
        return options.stream()
                .flatMap(option -> findFiles(option, resolved).stream())
                .toList();
    }

    private static List<Path> findFiles(Option<?> option, Settings settings) {
        List<Path> paths;
        try {
            paths = settings.getValues(option.name()).stream()
                    .flatMap(value -> option.fileFinder().apply(value).stream())
                    .toList();
        } catch (IllegalArgumentException _) {
            // The option's parser has a more specific message, if it also rejects the value.
            var _ = settings.get(option);
            throw new InvalidJobException("Option '%s' has an invalid path.".formatted(option.name()));
        }
        if (!paths.isEmpty()) {
            // The parser rejects a secret that was specified as a path, before any message quotes it.
            var _ = settings.get(option);
        }
        return paths;
    }

    /// Returns `value` as the user wrote it. A literal is read from the home, and may itself contain references.
    private String loadTemplate(Option<?> option, String value) {
        Matcher reference = REFERENCE.matcher(value);
        if (!reference.matches() || !reference.group(1).equals("secret")) {
            return value;
        }
        // The value of a non-secret option can appear in a message.
        return home.get(getHomeKey(reference.group(2)))
                .filter(_ -> option.isSecret(value))
                .orElseThrow(() -> new InvalidJobException(
                        "Option '%s' requires a secret that is not in this home. Run the job's script with this home, or alter the job to set the option."
                                .formatted(option.name())));
    }

    /// Substitutes in a single pass, so that the content of a variable or file is never interpreted as a reference.
    private String substituteReferences(Option<?> option, String template, Map<String, String> referencesByValue) {
        if (containsReference(EXTERNAL_REFERENCE.matcher(template).replaceAll(" "))) {
            throw new InvalidJobException(
                    "Option '%s' has a malformed reference. Write ${env:NAME} or ${file:PATH}, in lowercase and without spaces or nesting."
                            .formatted(option.name()));
        }
        return EXTERNAL_REFERENCE.matcher(template).replaceAll(reference -> {
            String value = reference.group(1).equals("env")
                    ? readVariable(option, reference.group(2))
                    : readFile(option, reference.group(2));
            referencesByValue.put(value, reference.group());
            return Matcher.quoteReplacement(value);
        });
    }

    private static String readVariable(Option<?> option, String name) {
        return Optional.ofNullable(System.getenv(name))
                .orElseThrow(() ->
                        new InvalidJobException("Option '%s' requires the environment variable %s, which is not set."
                                .formatted(option.name(), Wording.quote(name))));
    }

    private String readFile(Option<?> option, String path) {
        try {
            fileAccess.checkPath(Path.of(path));
            // Editors and `echo` end a file with a line break that is not part of the secret.
            return Files.readString(Path.of(path)).replaceFirst("^\\uFEFF", "").replaceFirst("[\\r\\n]+\\z", "");
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidJobException(
                    "Option '%s' requires the file %s, which cannot be read as UTF-8 text (%s)."
                            .formatted(
                                    option.name(),
                                    Wording.quote(path),
                                    e.getClass().getSimpleName()),
                    e);
        }
    }

    private static String getHomeKey(String id) {
        return "secrets/" + id;
    }
}
