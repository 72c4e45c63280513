package io.millrace.core.internal.plugin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.internal.SecretRedactor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// Attributes unexpected exceptions to plugins by their stack traces, so that calls to a plugin need no wrapper.
/// Thread-safe.
public final class PluginFailures {
    private static final String CORE_PACKAGE = "io.millrace.core.";

    /// The descriptions of the plugins that have been instantiated, by the top-level class of their instances.
    private final SetMultimap<String, String> descriptionsByClass =
            Multimaps.synchronizedSetMultimap(LinkedHashMultimap.create());

    /// Records that `instance` belongs to the plugin with `description`, such as `source 'kafka'`.
    public void registerInstance(Object instance, String description) {
        descriptionsByClass.put(getTopLevelName(instance.getClass().getName()), description);
    }

    /// Returns `failure` as a [ErrorCode#PLUGIN_ERROR] if a plugin threw it.
    ///
    /// @param redactor removes the job's secrets from a message
    public Optional<MillraceException> translate(Throwable failure, UnaryOperator<String> redactor) {
        // Core called the last of these classes, directly or through an interface of the API.
        List<String> calledClasses = Stream.of(failure.getStackTrace())
                .map(frame -> getTopLevelName(frame.getClassName()))
                .takeWhile(name -> !name.startsWith(CORE_PACKAGE) || descriptionsByClass.containsKey(name))
                .toList()
                .reversed();
        return findPlugin(calledClasses, String::equals)
                .or(() -> findPlugin(calledClasses, PluginFailures::isInPackageOf))
                .map(description -> createException(description, failure, redactor));
    }

    /// The result has no cause, because a logger would print the message of `failure` without redaction.
    static MillraceException createException(String description, Throwable failure, UnaryOperator<String> redactor) {
        String message = redactCredentials(redactor.apply(requireNonNullElse(failure.getMessage(), "")));
        String location = Stream.of(failure.getStackTrace())
                .filter(frame -> !frame.getClassName().startsWith("java.")
                        && !frame.getClassName().startsWith(CORE_PACKAGE + "expression."))
                .findFirst()
                .map(frame -> " at " + frame)
                .orElse("");
        return new MillraceException(
                ErrorCode.PLUGIN_ERROR,
                Wording.joinSentences(
                        "The plugin for %s threw %s%s"
                                .formatted(description, failure.getClass().getName(), location),
                        message));
    }

    /// Returns `message` without anything that has the syntax of a credential.
    static String redactCredentials(String message) {
        return SecretRedactor.containsCredential(message) || SecretRedactor.assignsPassword(message)
                ? SecretRedactor.redactSuffix(message)
                : message;
    }

    private Optional<String> findPlugin(List<String> calledClasses, BiPredicate<String, String> matcher) {
        List<Map.Entry<String, String>> instances;
        synchronized (descriptionsByClass) {
            instances = List.copyOf(descriptionsByClass.entries());
        }
        return calledClasses.stream()
                .map(calledClass -> instances.stream()
                        .filter(instance -> matcher.test(calledClass, instance.getKey()))
                        .map(Map.Entry::getValue)
                        .distinct()
                        .collect(joining(" or ")))
                .filter(description -> !description.isEmpty())
                .findFirst();
    }

    private static boolean isInPackageOf(String className, String instanceClassName) {
        int packageEnd = instanceClassName.lastIndexOf('.');
        return packageEnd > 0 && className.startsWith(instanceClassName.substring(0, packageEnd + 1));
    }

    private static String getTopLevelName(String className) {
        int nestedStart = className.indexOf('$');
        return nestedStart < 0 ? className : className.substring(0, nestedStart);
    }
}
