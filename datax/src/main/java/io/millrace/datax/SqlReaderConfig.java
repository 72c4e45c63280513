package io.millrace.datax;

import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.core.job.PluginConfig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// The configuration of a reader for a SQL database, including Doris.
record SqlReaderConfig(PluginConfig source) implements ReaderConfig {
    /// DataX lets the target round values.
    @Override
    public PluginConfig format() {
        return new PluginConfig("jdbc", Settings.NONE.with("ROUND_FRACTIONS", "TRUE"));
    }

    static SqlReaderConfig of(ConfigNode parameter) {
        // These keys tune DataX's own implementation.
        parameter.ignoreKeys(
                "fetchSize",
                "readBatchSize",
                "readByPartition",
                "weakRead",
                "retryLimit",
                "obCompatibilityMode",
                "queryTimeout");
        for (String key : List.of("partitionName", "mandatoryEncoding")) {
            if (parameter
                    .get(key)
                    .findText()
                    .filter(value -> !value.matches("(?i)utf-?8"))
                    .isPresent()) {
                throw parameter.get(key).createError("is not supported. Use querySql instead");
            }
        }
        List<ConfigNode> connections = ConnectionConfigParser.getConnections(parameter);
        var urls = new ArrayList<String>();
        var datasources = new HashSet<String>();
        var tables = new ArrayList<String>();
        var queries = new ArrayList<String>();
        for (ConfigNode connection : connections) {
            List<String> connectionQueries =
                    connection.get("querySql").or(parameter.get("querySql")).getTexts();
            List<String> connectionTables =
                    connection.get("table").or(parameter.get("table")).getTexts();
            if (connectionQueries.isEmpty() && connectionTables.isEmpty()) {
                throw connection.get("table").createError("is missing. Specify table or querySql");
            }
            queries.addAll(connectionQueries);
            tables.addAll(connectionQueries.isEmpty() ? connectionTables : List.of());
            String failoverUrls = String.join(" ", ConnectionConfigParser.getUrls(connection));
            Optional<String> datasource = ConnectionConfigParser.findDatasource(parameter, connection);
            if (failoverUrls.isEmpty()) {
                datasources.add(datasource.orElseThrow(
                        () -> connection.get("jdbcUrl").createError("is missing. Specify jdbcUrl or datasource")));
            } else {
                urls.addAll(Collections.nCopies(
                        connectionQueries.isEmpty() ? connectionTables.size() : connectionQueries.size(),
                        failoverUrls));
            }
        }
        if (datasources.size() + (urls.isEmpty() ? 0 : 1) > 1 || (!tables.isEmpty() && !queries.isEmpty())) {
            throw parameter
                    .get("connection")
                    .createError(
                            "must have entries of one kind: all with a jdbcUrl or all with one datasource, and all with tables or all with queries");
        }
        var settings = new HashMap<>(ConnectionConfigParser.getCredentials(parameter, connections.getFirst())
                .values());
        settings.put(
                urls.isEmpty() ? Source.DATASOURCE.name() : "url",
                urls.isEmpty() ? List.copyOf(datasources) : Set.copyOf(urls).size() == 1 ? urls.subList(0, 1) : urls);
        settings.put("session", parameter.get("session").getTexts());
        if (queries.isEmpty()) {
            settings.putAll(createTableSettings(parameter, tables));
        } else {
            parameter.ignoreKeys("column", "where", "splitPk", "splitFactor");
            settings.put("querySql", queries);
        }
        return new SqlReaderConfig(new PluginConfig("jdbc", new Settings(settings)));
    }

    private static Map<String, List<String>> createTableSettings(ConfigNode parameter, List<String> tables) {
        List<String> columns = parameter.get("column").getItems().stream()
                .map(column -> column.findRawText().orElse("NULL"))
                .toList();
        if (columns.isEmpty()) {
            throw parameter.get("column").createError("is missing. For all columns, specify [\"*\"]");
        }
        var settings = new HashMap<>(Map.of("table", tables, "column", columns));
        for (String key : List.of("where", "splitPk", "splitFactor")) {
            parameter.get(key).findText().ifPresent(value -> settings.put(key, List.of(value)));
        }
        return settings;
    }
}
