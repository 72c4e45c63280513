package io.millrace.datax;

import com.google.common.base.Splitter;
import io.millrace.api.Settings;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.job.JobOptions;
import java.io.File;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The writer of a job file, translated to a target and job properties.
///
/// @param datasource the name of the datasource that has the table, if the job file specifies no URL
/// @param connection the settings of the database or the outlet, if there is no `datasource`
/// @param table the target table, or `null` for `streamwriter`
/// @param columns the columns to load, or an empty list for all
/// @param mode the value of `writeMode`, in lowercase
record WriterConfig(
        Optional<String> datasource,
        Settings connection,
        @Nullable TableName table,
        List<String> columns,
        List<String> preSql,
        List<String> postSql,
        String mode,
        Settings properties) {
    private static final Pattern MULTIPLE_TABLES = Pattern.compile(",|\\[\\d++-\\d++]");
    /// Session statements that cannot be ignored, because rows would go to another table or get other values.
    private static final Pattern REDIRECTING_SESSION =
            Pattern.compile("(?i)^\\s*+use\\s|search_path|current_schema|\\b(schema|role)\\s|time[_ ]?zone");

    /// A statement that deletes all rows of the tables that it names.
    private static final Pattern EMPTYING_STATEMENT = Pattern.compile(
            "(?is)\\b(?:truncate|drop\\s++table|delete)\\s(?![^;]*\\b(?:where(?!\\s++1\\s*+=\\s*+1\\s*+(?:;|$))|partition)\\b)([^;]*+)");

    private static final Pattern MODE = Pattern.compile("insert\\s+ignore|insert|replace|update");

    static WriterConfig of(JobFileStructure.PluginNode step, Consumer<String> warnings) {
        ConfigNode parameter = step.parameter();
        if (step.type().equals("stream")) {
            return createPrintConfig(parameter);
        } else if (!ConnectionConfigParser.DATABASE_TYPES.contains(step.type())) {
            throw step.createUnsupportedError(
                    Stream.concat(ConnectionConfigParser.DATABASE_TYPES.stream(), Stream.of("stream"))
                            .toList());
        }
        List<ConfigNode> connections = ConnectionConfigParser.getConnections(parameter);
        ConfigNode connection = connections.getFirst();
        List<String> tables = connection.get("table").or(parameter.get("table")).getTexts();
        if (connections.size() != 1
                || tables.size() != 1
                || MULTIPLE_TABLES.matcher(tables.getFirst()).find()) {
            throw connection.get("table").createError("must specify one table. Use a separate job for each table");
        }
        List<String> urls = ConnectionConfigParser.getUrls(connection).isEmpty()
                ? ConnectionConfigParser.getUrls(parameter)
                : ConnectionConfigParser.getUrls(connection);
        Optional<String> datasource =
                ConnectionConfigParser.findDatasource(parameter, connection).filter(_ -> urls.isEmpty());
        boolean isStreamLoad = step.type().equals("doris") || step.type().equals("starrocks");
        Optional<String> url = urls.stream()
                .findFirst()
                .or(() -> isStreamLoad && datasource.isEmpty()
                        ? DorisParameters.findUnusedSqlUrl(parameter)
                        : Optional.empty());
        if (url.isEmpty() && datasource.isEmpty()) {
            throw connection.get("jdbcUrl").createError("is missing. Specify jdbcUrl or datasource");
        }
        if (parameter.get("session").getTexts().stream().anyMatch(REDIRECTING_SESSION.asPredicate())) {
            throw parameter
                    .get("session")
                    .createError(
                            "selects a schema, a role or a time zone, but a writer's session statements are not executed. Qualify the table, set the role in the URL, or set setting.timeZone");
        } else if (!parameter.get("session").getTexts().isEmpty()) {
            warnings.accept(
                    "The writer's session has no effect: its connections keep the settings that exactly-once delivery requires.");
        }
        Settings credentials = ConnectionConfigParser.getCredentials(parameter, connection);
        Settings settings = url.map(text -> credentials.with("url", text)).orElse(Settings.NONE);
        String tableName = tables.getFirst().strip();
        // An empty name would make the job one that loads many tables.
        if (parseTableName(tableName, Optional.empty()).name().isEmpty()) {
            throw connection.get("table").createError("must be TABLE or SCHEMA.TABLE");
        }
        return new WriterConfig(
                datasource,
                isStreamLoad && url.isPresent()
                        ? settings.with("load_url", DorisParameters.getLoadUrl(parameter))
                        : settings,
                parseTableName(
                        tableName,
                        connection
                                .get("selectedDatabase", "database")
                                .or(parameter.get("selectedDatabase", "database"))
                                .findText()),
                parseColumns(parameter.get("column")),
                parseStatements(parameter.get("preSql"), tableName),
                parseStatements(parameter.get("postSql"), tableName),
                isStreamLoad ? "insert" : parseMode(parameter, step.type()),
                isStreamLoad ? DorisParameters.getJobProperties(parameter) : parseConflictKey(parameter));
    }

    private static WriterConfig createPrintConfig(ConfigNode parameter) {
        parameter.ignoreKeys("encoding", "recordNumBeforeSleep", "sleepTime", "column");
        Settings settings = Settings.of(Map.of(
                "url", "print:",
                "print", String.valueOf(parameter.get("print").getBoolean(true)),
                "fieldDelimiter", parameter.get("fieldDelimiter").findRawText().orElse("\t")));
        Optional<String> name = parameter.get("fileName").findText();
        Optional<String> file = parameter
                .get("path")
                .findText()
                .flatMap(directory -> name.map(fileName -> new File(directory, fileName).getPath()));
        return new WriterConfig(
                Optional.empty(),
                file.map(path -> settings.with("file", path).with("overwrite", "true"))
                        .orElse(settings),
                null,
                List.of(),
                List.of(),
                List.of(),
                "insert",
                Settings.NONE);
    }

    /// Returns whether the writer's own `connection` is to a target without transactions.
    boolean isOutlet() {
        return table == null || connection.values().containsKey("load_url");
    }

    /// Returns the file of `streamwriter`, if it has one.
    Optional<String> findOutputFile() {
        return connection.values().getOrDefault("file", List.of()).stream().findFirst();
    }

    /// Returns whether each new run deletes everything that earlier runs have written.
    boolean emptiesTarget() {
        if (table == null) {
            return findOutputFile().isPresent();
        }
        Pattern tableName = Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(table.name()) + "(?!\\w)");
        return preSql.stream()
                .flatMap(sql -> EMPTYING_STATEMENT.matcher(sql).results())
                .anyMatch(statement -> tableName.matcher(statement.group(1)).find());
    }

    private static TableName parseTableName(String tableName, Optional<String> database) {
        List<String> parts = Splitter.on('.')
                .limit(2)
                .splitToStream(tableName)
                .map(WriterConfig::unquoteName)
                .toList();
        return new TableName(parts.size() > 1 ? parts.getFirst() : database.orElse(null), parts.getLast());
    }

    private static List<String> parseColumns(ConfigNode listNode) {
        List<String> names =
                listNode.getTexts().stream().map(WriterConfig::unquoteName).toList();
        if (names.isEmpty()) {
            throw listNode.createError("is missing. For all columns, specify [\"*\"]");
        }
        return names.equals(List.of("*")) ? List.of() : names;
    }

    private static String unquoteName(String name) {
        return name.strip().replaceFirst("^(?:([`\"])(.+)\\1|\\[(.+)])$", "$2$3");
    }

    private static List<String> parseStatements(ConfigNode listNode, String table) {
        if (listNode.getTexts().stream().anyMatch(SecretResolver::containsReference)) {
            throw listNode.createError(
                    "is sent to the database unchanged, so a reference such as ${env:NAME} in it would be sent as text. Write $name, and add -D name=...");
        }
        return listNode.getTexts().stream()
                .map(sql -> sql.replace("@table", table))
                .toList();
    }

    private static String parseMode(ConfigNode parameter, String type) {
        // These keys tune DataX's own implementation.
        parameter.ignoreKeys(
                "batchSize",
                "batchByteSize",
                "emptyAsNull",
                "memstoreThreshold",
                "memstoreCheckIntervalSecond",
                "failTryCount",
                "writerThreadCount",
                "concurrentWrite",
                "usePartCalculator",
                "timeout",
                "directPath",
                "rpcPort",
                "obCompatibilityMode");
        if (parameter.get("obUpdateColumns").findText().isPresent()) {
            throw parameter
                    .get("obUpdateColumns")
                    .createError("is not supported. An update sets all the columns that are listed");
        }
        ConfigNode modeNode = parameter.get("obWriteMode", "writeMode");
        Matcher mode = MODE.matcher(modeNode.findText()
                .orElse(type.contains("oceanbase") ? "update" : "insert")
                .strip()
                .toLowerCase(Locale.ROOT));
        if (!mode.lookingAt()) {
            throw modeNode.createError("must be insert, insert ignore, replace or update");
        }
        return mode.group().replaceFirst("insert\\s+", "");
    }

    /// Some forks of DataX accept a key, as in `update (id, shop)`.
    private static Settings parseConflictKey(ConfigNode parameter) {
        Matcher key = Pattern.compile("\\(([^()]++)\\)")
                .matcher(parameter.get("obWriteMode", "writeMode").findText().orElse(""));
        return key.find()
                ? Settings.NONE.with(
                        JobOptions.CONFLICT_KEY.name(), key.group(1).replaceAll("[`\"]", ""))
                : Settings.NONE;
    }
}
