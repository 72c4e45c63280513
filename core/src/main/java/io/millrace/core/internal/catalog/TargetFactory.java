package io.millrace.core.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Sink;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.internal.plugin.PluginRegistry;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Selects the plugin for the settings of the target or a datasource, and creates its sink or outlet.
public record TargetFactory(PluginRegistry plugins, SecretResolver secrets) {
    /// A database with a ledger, or else an outlet. Exactly one of the components is `null`.
    record OpenTarget(
            @Nullable Datasource datasource, @Nullable Outlet outlet) implements AutoCloseable {
        String getDescription() {
            return datasource == null
                    ? requireNonNull(outlet).description()
                    : datasource.sink().description();
        }

        @Override
        public void close() {
            if (datasource == null) {
                requireNonNull(outlet).close();
            } else {
                datasource.sink().close();
            }
        }
    }

    /// Returns the options of the plugin that `settings` select.
    public List<Option<?>> listOptions(Settings settings) {
        return selectFactory(settings).options();
    }

    /// Creates the sink of the default target.
    public Sink createSink(Settings settings) {
        Datasource datasource = openTarget("", settings).datasource();
        if (datasource == null) {
            throw new InvalidJobException(
                    "The target must store a ledger, but it has no transactions. Define it as a datasource instead.");
        }
        return datasource.sink();
    }

    OpenTarget openTarget(String name, Settings settings) {
        Factory<?> factory = selectFactory(settings);
        var context = new Context(
                "",
                secrets.resolve(settings, factory.options()),
                _ -> {},
                ZoneOffset.UTC,
                1,
                secrets.getFileAccess(),
                secrets.bindReferences(settings, factory.options()));
        Object instance = plugins.createInstance(factory, context, message -> redactMessage(settings, message));
        return instance instanceof Sink sink
                ? new OpenTarget(new Datasource(name, sink), null)
                : new OpenTarget(null, (Outlet) instance);
    }

    String redactMessage(Settings settings, String message) {
        return settings.values().isEmpty() ? message : secrets.redactMessage(settings, listOptions(settings), message);
    }

    private Factory<?> selectFactory(Settings settings) {
        Settings urlSetting = settings.filterKeys(Sink.URL::matchesKey).normalizeKeys(List.of(Sink.URL));
        String url = secrets.resolve(urlSetting, List.of(Sink.URL)).get(Sink.URL);
        String scheme = url.substring(0, Math.max(0, url.indexOf(':')));
        List<Factory<?>> factories = plugins.listFactories().stream()
                .filter(factory -> factory.kind() == Sink.class || factory.kind() == Outlet.class)
                .toList();
        // The URL may contain a password, so the error message does not quote it.
        return factories.stream()
                .filter(factory -> factory.kind() == Outlet.class && hasRequiredOptions(factory, settings))
                .findFirst()
                .or(() -> factories.stream()
                        .filter(factory -> factory.name().equalsIgnoreCase(scheme))
                        .findFirst())
                .orElseThrow(() -> new InvalidJobException(
                        "A target's URL must start with %s:, as in jdbc:postgresql://host:5432/database?user=name or jdbc:sqlite:file.db. For another kind of target, install its plugin."
                                .formatted(String.join(": or ", plugins.listNames(Sink.class)))));
    }

    /// Returns whether `factory` requires options other than the URL, and `settings` has all of them.
    private static boolean hasRequiredOptions(Factory<?> factory, Settings settings) {
        List<Option<?>> requiredOptions = factory.options().stream()
                .filter(option -> option.isRequired() && !Sink.URL.matchesKey(option.name()))
                .toList();
        return !requiredOptions.isEmpty()
                && requiredOptions.stream()
                        .allMatch(option -> settings.values().keySet().stream().anyMatch(option::matchesKey));
    }
}
