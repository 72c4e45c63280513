package io.millrace.spring;

import java.util.regex.Pattern;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/// Masks the properties that may be secrets in the `env` and `configprops` endpoints, even if these show values or
/// Millrace is disabled.
@AutoConfiguration
@ConditionalOnClass(SanitizingFunction.class)
public final class MillraceSanitizingAutoConfiguration {
    /// All options are masked, because only a plugin that is installed can tell which of them are secrets.
    private static final Pattern SECRET_KEY = Pattern.compile("millrace(target|.*token|jobs.*options).*");

    MillraceSanitizingAutoConfiguration() {}

    @Bean("millraceSanitizingFunction")
    SanitizingFunction createSanitizingFunction() {
        return data -> isSecret(data) ? data.withSanitizedValue() : data;
    }

    private static boolean isSecret(SanitizableData data) {
        return SECRET_KEY
                .matcher(data.getLowerCaseKey().replaceAll("[^a-z]", ""))
                .matches();
    }
}
