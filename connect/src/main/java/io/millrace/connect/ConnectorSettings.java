package io.millrace.connect;

import io.millrace.api.InvalidJobException;
import io.millrace.core.Millrace;
import io.millrace.core.MillraceBuilder;
import io.millrace.core.runtime.LogEntry;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/// A connector's configuration, including the keys of Connect itself on which the job depends.
record ConnectorSettings(Map<String, String> values) {
    static final String STATEMENT = "statement";
    static final String TARGET = "target";
    /// The number of tasks, which the connector adds to the configuration of each.
    static final String TASK_COUNT = "millrace.task.count";
    /// The prefix of the keys that are options of the target.
    static final String TARGET_PREFIX = TARGET + ".";

    private static final Logger LOG = LoggerFactory.getLogger(MillraceSinkConnector.class);

    /// The statement and the URL may contain passwords, and Connect hides only values of type `PASSWORD` from its logs.
    static ConfigDef createConfigDef() {
        return new ConfigDef()
                .define(STATEMENT, ConfigDef.Type.PASSWORD, Importance.HIGH, "One CREATE ROUTINE LOAD statement.")
                .define(TARGET, ConfigDef.Type.PASSWORD, Importance.HIGH, "The JDBC URL of the database to load.")
                .define(
                        TARGET_PREFIX + "user",
                        ConfigDef.Type.STRING,
                        null,
                        Importance.MEDIUM,
                        "The user, unless the URL specifies one.")
                .define(
                        TARGET_PREFIX + "password",
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.MEDIUM,
                        "The password, unless the URL has one.")
                .define(
                        TARGET_PREFIX + "ledger_schema",
                        ConfigDef.Type.STRING,
                        null,
                        Importance.LOW,
                        "The schema of the ledger's tables.");
    }

    /// Returns the connector's name in the job's lease.
    String getLeaseOwner() {
        return "connect-" + values.get("name");
    }

    /// Throws [InvalidJobException] unless `statement` is a single `CREATE ROUTINE LOAD`.
    Statement.Create parseStatement() {
        List<Script.Entry> entries =
                Script.parse(values.getOrDefault(STATEMENT, "")).entries();
        if (entries.size() == 1 && entries.getFirst().statement() instanceof Statement.Create create) {
            return create;
        }
        throw new InvalidJobException(
                "Specify exactly one CREATE ROUTINE LOAD statement. Create the table beforehand, or set create_tables.");
    }

    /// Opens the target, which connects on first use.
    Millrace openMillrace() {
        MillraceBuilder builder =
                Millrace.builder(values.getOrDefault(TARGET, "")).logger(ConnectorSettings::writeLogEntry);
        values.forEach((key, value) -> {
            if (key.startsWith(TARGET_PREFIX) && value != null) {
                builder.targetOption(key.substring(TARGET_PREFIX.length()), value);
            }
        });
        return builder.open();
    }

    static void logWarning(String jobName, String reason) {
        writeLogEntry(new LogEntry(Instant.now(), System.Logger.Level.WARNING, jobName, "warning", reason));
    }

    private static void writeLogEntry(LogEntry entry) {
        Level level = switch (entry.level()) {
            case ERROR -> Level.ERROR;
            case WARNING -> Level.WARN;
            case INFO -> Level.INFO;
            default -> Level.DEBUG;
        };
        LOG.atLevel(level).log(entry::formatLine);
    }
}
