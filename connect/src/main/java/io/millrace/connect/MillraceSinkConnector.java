package io.millrace.connect;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.MillraceException;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.Run;
import io.millrace.sql.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkConnector;
import org.jspecify.annotations.Nullable;

/// Creates the job that its statement defines, and holds that job's lease for all its tasks.
public final class MillraceSinkConnector extends SinkConnector {
    static final String VERSION =
            requireNonNullElse(MillraceSinkConnector.class.getPackage().getImplementationVersion(), "0");

    private Map<String, String> config = Map.of();
    private @Nullable Millrace millrace;
    private @Nullable Run leaseHolder;

    @Override
    public String version() {
        return VERSION;
    }

    @Override
    public ConfigDef config() {
        return ConnectorSettings.createConfigDef();
    }

    /// Validates everything that needs no server.
    @Override
    public Config validate(Map<String, String> connectorConfig) {
        var values = new LinkedHashMap<>(config().validateAll(connectorConfig));
        BiConsumer<String, String> errorReporter =
                (key, error) -> values.computeIfAbsent(key, ConfigValue::new).addErrorMessage(error);
        var settings = new ConnectorSettings(connectorConfig);
        String key = ConnectorSettings.TARGET;
        try (Millrace _ = settings.openMillrace()) {
            key = ConnectorSettings.STATEMENT;
            // Connect ignores errors on keys that the connector does not declare.
            ConnectorConfigValidator.findErrors(settings.parseStatement().job(), connectorConfig)
                    .values()
                    .forEach(error -> errorReporter.accept(ConnectorSettings.STATEMENT, error));
        } catch (MillraceException e) {
            errorReporter.accept(key, requireNonNullElse(e.getMessage(), ""));
        }
        return new Config(List.copyOf(values.values()));
    }

    @Override
    public void start(Map<String, String> connectorConfig) {
        config = connectorConfig;
        var settings = new ConnectorSettings(connectorConfig);
        Statement.Create create = settings.parseStatement();
        ConnectorConfigValidator.validateConfig(create.job(), connectorConfig);
        millrace = settings.openMillrace();
        create.warnings()
                .forEach(warning -> ConnectorSettings.logWarning(create.job().name(), warning));
        leaseHolder = millrace.hold(
                create.job(),
                create.createMode(),
                settings.getLeaseOwner(),
                reason -> context().raiseError(new ConnectException(reason)));
    }

    @Override
    public Class<? extends Task> taskClass() {
        return MillraceSinkTask.class;
    }

    /// A job that preserves the source's order merges all its partitions, so it has one task.
    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        Job job = new ConnectorSettings(config).parseStatement().job();
        int taskCount = ConnectorConfigValidator.preservesSourceOrder(job) ? 1 : maxTasks;
        if (taskCount < maxTasks) {
            ConnectorSettings.logWarning(
                    job.name(),
                    "The job preserves the source's order, so it has one task although tasks.max is %d."
                            .formatted(maxTasks));
        }
        var taskConfig = new HashMap<>(config);
        taskConfig.put(ConnectorSettings.TASK_COUNT, String.valueOf(taskCount));
        return Collections.nCopies(taskCount, taskConfig);
    }

    @Override
    public boolean alterOffsets(Map<String, String> connectorConfig, Map<TopicPartition, Long> offsets) {
        throw new UnsupportedOperationException(
                "The job's offsets are stored in its ledger. Change them with ALTER ROUTINE LOAD.");
    }

    @Override
    public void stop() {
        Optional.ofNullable(leaseHolder).ifPresent(Run::close);
        Optional.ofNullable(millrace).ifPresent(Millrace::close);
    }
}
