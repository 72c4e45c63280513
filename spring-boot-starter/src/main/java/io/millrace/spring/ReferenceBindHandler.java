package io.millrace.spring;

import io.millrace.api.InvalidJobException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;

/// Preserves `${env:NAME}` and `${file:PATH}` in the `millrace` properties. Spring would read them as placeholders with
/// a default, and bind `NAME` as the password. It also refuses unresolved placeholders, which Spring binds as text.
final class ReferenceBindHandler extends AbstractBindHandler {
    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of(MillraceProperties.PREFIX);
    private static final Pattern UNESCAPED_REFERENCE = Pattern.compile("(?<!\\\\)\\$\\{(?:env|file):");

    private final Environment environment;

    ReferenceBindHandler(BindHandler parent, Environment environment) {
        super(parent);
        this.environment = environment;
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        ConfigurationProperty property = context.getConfigurationProperty();
        if (ROOT.isAncestorOf(name)
                && result instanceof String
                && property != null
                && property.getName().equals(name)
                && property.getValue() instanceof String text) {
            return super.onSuccess(name, target, context, resolvePlaceholders(name, text));
        }
        return super.onSuccess(name, target, context, result);
    }

    private String resolvePlaceholders(ConfigurationPropertyName name, String text) {
        try {
            return environment.resolveRequiredPlaceholders(
                    UNESCAPED_REFERENCE.matcher(text).replaceAll("\\\\$0"));
        } catch (IllegalArgumentException _) {
            // Spring's message quotes the value, which may contain a secret.
            throw new InvalidJobException(
                    "%s has a placeholder that cannot be resolved. Define its property or environment variable."
                            .formatted(name));
        }
    }
}
