package io.millrace.core.internal.plugin;

import com.google.common.base.Suppliers;
import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Plugin;
import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Source;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.runtime.PluginCatalog;
import io.millrace.toolkit.Identifiers;
import io.millrace.toolkit.ServiceProviders;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/// Discovers plugins, and calls their factories.
public final class PluginRegistry implements PluginCatalog {
    private static final List<Class<?>> KINDS = List.of(Source.class, Format.class, Sink.class, Outlet.class);

    private record Registration(Factory<?> factory, Plugin plugin) {}

    private final List<Registration> registrations = new ArrayList<>();
    private final PluginFailures failures = new PluginFailures();
    private final PluginFunctions pluginFunctions = new PluginFunctions();
    private final Supplier<FunctionRegistry> functions = Suppliers.memoize(pluginFunctions::createRegistry);

    /// Registers the plugins on the class path, and skips those that fail to load.
    public PluginRegistry() {
        this(List.of(), true, _ -> {});
    }

    /// Registers `explicitPlugins`, whose factories override those of the same name on the class path.
    ///
    /// @param discoversPlugins whether the plugins on the class path are registered too
    /// @param errorListener receives a message for each discovered plugin that fails to load or has a duplicate
    ///     name
    /// @throws MillraceException if an explicit plugin fails to load or has a duplicate name
    public PluginRegistry(List<Plugin> explicitPlugins, boolean discoversPlugins, Consumer<String> errorListener) {
        explicitPlugins.forEach(plugin -> registerPlugin(plugin, true, List.of(), message -> {
            throw new MillraceException(message);
        }));
        List<Registration> overriding = List.copyOf(registrations);
        if (discoversPlugins) {
            ServiceProviders.load(Plugin.class, errorListener)
                    .forEach(plugin -> registerPlugin(plugin, false, overriding, errorListener));
        }
    }

    @Override
    public List<Factory<?>> listFactories() {
        return registrations.stream().<Factory<?>>map(Registration::factory).toList();
    }

    @Override
    @SuppressWarnings("unchecked") // The search checks the kind.
    public <T> Factory<T> find(Class<T> kind, String rawName) {
        String name = Identifiers.findMatch(rawName, listNames(kind))
                .orElseThrow(() -> createNotInstalledException(kind, rawName));
        return (Factory<T>) findRegistration(kind, name).orElseThrow().factory();
    }

    /// Calls `factory`, and reports an unexpected exception as a [io.millrace.api.ErrorCode#PLUGIN_ERROR].
    ///
    /// @param redactor removes the secrets of `context` from a message
    public <T> T createInstance(Factory<T> factory, Context context, UnaryOperator<String> redactor) {
        String description = formatKind(factory.kind()) + " " + Wording.quote(factory.name());
        try {
            T instance = factory.create(context);
            failures.registerInstance(instance, description);
            return instance;
        } catch (MillraceException e) {
            throw e;
        } catch (RuntimeException | LinkageError e) {
            throw PluginFailures.createException(description, e, redactor);
        }
    }

    @Override
    public List<FunctionDeclaration> listFunctions() {
        return pluginFunctions.getFunctionsByName().values().stream()
                .map(FunctionDeclaration.class::cast)
                .distinct()
                .toList();
    }

    /// Returns the built-in functions and those of the plugins.
    public FunctionRegistry getFunctions() {
        return functions.get();
    }

    public PluginFailures getFailures() {
        return failures;
    }

    private void registerPlugin(
            Plugin plugin, boolean isExplicit, List<Registration> overriding, Consumer<String> errorListener) {
        List<Factory<?>> factories;
        List<SqlFunction> guardedFunctions;
        try {
            factories = List.copyOf(plugin.factories());
            guardedFunctions = plugin.listFunctions().stream()
                    .map(function -> new GuardedFunction(function).createDeclaration())
                    .toList();
        } catch (RuntimeException | LinkageError e) {
            errorListener.accept(Wording.joinSentences(
                    "Plugin %s failed to load and is skipped".formatted(describePlugin(plugin)),
                    e instanceof ExceptionInInitializerError ? String.valueOf(e.getCause()) : e.toString()));
            return;
        }
        guardedFunctions.forEach(function ->
                pluginFunctions.registerFunction(function, describePlugin(plugin), isExplicit, errorListener));
        for (Factory<?> factory : factories) {
            Optional<Registration> existing = findRegistration(factory.kind(), factory.name());
            String prefix = "The %s %s of %s is skipped"
                    .formatted(formatKind(factory.kind()), Wording.quote(factory.name()), describePlugin(plugin));
            if (!KINDS.contains(factory.kind())) {
                errorListener.accept(prefix + ". A factory must create a Source, a Format, a Sink or an Outlet.");
            } else if (existing.isEmpty()) {
                registrations.add(new Registration(factory, plugin));
            } else if (!overriding.contains(existing.get())) {
                errorListener.accept("%s, because %s has that name already. Remove one of them."
                        .formatted(prefix, describePlugin(existing.get().plugin())));
            }
        }
    }

    private InvalidJobException createNotInstalledException(Class<?> kind, String name) {
        return new InvalidJobException(Wording.joinSentences(
                Identifiers.formatNotFound(name, listNames(kind), formatKind(kind), "the installed plugins"),
                "To add one, install its plugin. Millrace's own are the Maven artifacts io.millrace:millrace-%s-NAME."
                        .formatted(kind == Outlet.class ? "sink" : formatKind(kind))));
    }

    private Optional<Registration> findRegistration(Class<?> kind, String name) {
        return registrations.stream()
                .filter(registration -> registration.factory().kind() == kind
                        && registration.factory().name().equalsIgnoreCase(name))
                .findFirst();
    }

    /// Returns the plugin's class name and the path of its jar.
    private static String describePlugin(Plugin plugin) {
        CodeSource source = plugin.getClass().getProtectionDomain().getCodeSource();
        return plugin.getClass().getName()
                + (source == null ? "" : " (%s)".formatted(source.getLocation().getPath()));
    }

    private static String formatKind(Class<?> kind) {
        return kind.getSimpleName().toLowerCase(Locale.ROOT);
    }
}
