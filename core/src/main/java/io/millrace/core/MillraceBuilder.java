package io.millrace.core;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.Settings;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.sink.Sink;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobLog;
import io.millrace.core.internal.catalog.TargetFactory;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.internal.execution.EventDispatcher;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.Home;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.LogEntry;
import io.millrace.core.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Configures and opens a [Millrace].
///
/// Listeners are called concurrently on the threads of the jobs, and block loading while they run. An exception from a
/// listener is logged and has no other effect.
public final class MillraceBuilder {
    private final @Nullable Sink target;
    private final List<Plugin> plugins = new ArrayList<>();
    private final List<Consumer<JobEvent>> listeners = new ArrayList<>();
    private Settings targetSettings = Settings.NONE;
    private boolean discoversPlugins = true;
    private Home home = Home.inMemory();
    private Scheduler scheduler = Scheduler.SYSTEM;
    private Consumer<LogEntry> logger = JobLog::writeToSystemLogger;

    private record FunctionPlugin(SqlFunction function) implements Plugin {
        @Override
        public List<Factory<?>> factories() {
            return List.of();
        }

        @Override
        public List<SqlFunction> listFunctions() {
            return List.of(function);
        }
    }

    MillraceBuilder(@Nullable Sink target) {
        this.target = target;
    }

    /// Sets an option, such as `password` or `ledger_schema`, of a target that is specified by its URL.
    public MillraceBuilder targetOption(String key, String value) {
        if (target != null) {
            throw new IllegalStateException("Cannot set an option of a target that is already open");
        }
        targetSettings = targetSettings.with(key, value);
        return this;
    }

    /// Sets where literal secrets and datasources are stored. By default they are kept in memory.
    public MillraceBuilder home(Home home) {
        this.home = home;
        return this;
    }

    /// Adds a plugin. Its factories and functions override those of the same name on the class path.
    public MillraceBuilder plugin(Plugin plugin) {
        plugins.add(plugin);
        return this;
    }

    /// Adds a function that the jobs' expressions can call, like a plugin that provides only this function.
    public MillraceBuilder function(SqlFunction function) {
        return plugin(new FunctionPlugin(function));
    }

    /// Disables the discovery of plugins on the class path.
    public MillraceBuilder withoutDiscovery() {
        discoversPlugins = false;
        return this;
    }

    /// Adds a listener for all events.
    public MillraceBuilder listener(Consumer<JobEvent> listener) {
        listeners.add(listener);
        return this;
    }

    /// Adds a listener for each committed batch.
    public MillraceBuilder onCommit(Consumer<JobEvent.Committed> listener) {
        return addTypedListener(JobEvent.Committed.class, listener);
    }

    /// Adds a listener for each rejected row.
    public MillraceBuilder onReject(Consumer<JobEvent.Rejected> listener) {
        return addTypedListener(JobEvent.Rejected.class, listener);
    }

    /// Adds a listener for each state change of a job that this instance runs.
    public MillraceBuilder onChange(Consumer<JobEvent.StateChanged> listener) {
        return addTypedListener(JobEvent.StateChanged.class, listener);
    }

    /// Replaces the destination of the log, which by default is the [System.Logger] `io.millrace`. `logger` is called
    /// concurrently, and must not call Millrace.
    public MillraceBuilder logger(Consumer<LogEntry> logger) {
        this.logger = logger;
        return this;
    }

    /// Replaces the source of threads, waits, time and randomness, as a simulation does.
    public MillraceBuilder scheduler(Scheduler scheduler) {
        this.scheduler = scheduler;
        return this;
    }

    /// Opens the instance. A plugin on the class path that fails to load is skipped with a [JobEvent.Warning].
    public Millrace open() {
        var log = new JobLog(logger, scheduler);
        var events = new EventDispatcher(
                Stream.concat(Stream.of(log), listeners.stream()).toList());
        var pluginRegistry = new PluginRegistry(plugins, discoversPlugins, events.createWarningListener(""));
        var secrets = new SecretResolver(home);
        var targetFactory = new TargetFactory(pluginRegistry, secrets);
        if (target != null) {
            pluginRegistry
                    .getFailures()
                    .registerInstance(target, "sink " + target.getClass().getName());
        }
        Sink sink = target == null ? targetFactory.createSink(targetSettings) : target;
        return new Millrace(
                new JobConfigResolver(pluginRegistry, secrets),
                new DatasourceRegistry(targetFactory, home, scheduler, sink, targetSettings),
                scheduler,
                events,
                log);
    }

    private <E extends JobEvent> MillraceBuilder addTypedListener(Class<E> type, Consumer<E> listener) {
        return listener(event -> {
            if (type.isInstance(event)) {
                listener.accept(type.cast(event));
            }
        });
    }
}
