package io.millrace.spring;

import static java.util.stream.Collectors.joining;

import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindException;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/// Reports why Millrace failed to start. It precedes Spring's analyzers, which print the values of properties.
@Order(Ordered.HIGHEST_PRECEDENCE)
final class MillraceFailureAnalyzer implements FailureAnalyzer {
    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        Optional<MillraceException> error = findCause(failure, MillraceException.class);
        if (error.isPresent()) {
            String action =
                    Remediation.formatMessage("", error.get().getRemediations()).strip();
            return createAnalysis(error.get().getReason(), action.isEmpty() ? null : action);
        }
        return findCause(failure, ConfigurationPropertiesBindException.class)
                .filter(bindFailure -> bindFailure.getBeanType() == MillraceProperties.class)
                .flatMap(_ -> findCause(failure, BindException.class))
                .map(MillraceFailureAnalyzer::analyzeBindFailure)
                .orElse(null);
    }

    private static FailureAnalysis analyzeBindFailure(BindException failure) {
        if (failure.getCause() instanceof UnboundConfigurationPropertiesException unbound) {
            return createAnalysis(
                    unbound.getUnboundProperties().stream()
                            .map(MillraceFailureAnalyzer::describeUnknownProperty)
                            .collect(joining("\n")),
                    "Correct each name. The options of a source or a format belong under its key 'options'.");
        }
        ConfigurationProperty property = failure.getProperty();
        Class<?> type = failure.getTarget().getType().toClass();
        return createAnalysis(
                "The property %s has an invalid value."
                        .formatted(property == null ? failure.getName() : describeProperty(property)),
                type.isEnum()
                        ? "Specify one of %s.".formatted(Arrays.toString(type.getEnumConstants()))
                        : "Specify a value of type %s.".formatted(type.getSimpleName()));
    }

    /// Omits the original exception, which Spring would log, and which may contain a secret.
    private static FailureAnalysis createAnalysis(String description, @Nullable String action) {
        return new FailureAnalysis(description, action, new IllegalArgumentException(description));
    }

    private static String describeUnknownProperty(ConfigurationProperty property) {
        List<String> keys = Stream.of(
                        MillraceProperties.class, JobProperties.class, JobProperties.PluginProperties.class)
                .flatMap(type -> Stream.of(type.getRecordComponents()))
                .map(component -> DataObjectPropertyName.toDashedForm(component.getName()))
                .toList();
        String key = property.getName().getLastElement(ConfigurationPropertyName.Form.DASHED);
        return "The property %s is unknown.".formatted(describeProperty(property))
                + Wording.findClosestName(key, keys)
                        .filter(name -> !name.equals(key))
                        .map(name -> " Did you mean %s?".formatted(Wording.quote(name)))
                        .orElse("");
    }

    private static String describeProperty(ConfigurationProperty property) {
        return property.getName() + (property.getOrigin() == null ? "" : " (%s)".formatted(property.getOrigin()));
    }

    private static <T> Optional<T> findCause(Throwable failure, Class<T> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }
}
