package io.millrace.jdbc;

import static java.util.stream.Collectors.joining;

import io.millrace.api.FileAccess;
import io.millrace.api.InvalidJobException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;

/// Prevents a remote client's SQL on an embedded database from opening the files of this process.
///
/// @param url the database's URL or its description
public record EmbeddedSqlGuard(String url, FileAccess files) {
    /// All SQLite statements that open a file, including two of its driver. Only the first statement of a string is
    /// run.
    private static final Pattern SQLITE_FILE_STATEMENT = Pattern.compile(
            "(?is)(?:--[^\\n]*+|/\\*.*?\\*/|\\W)*+(?:ATTACH|BACKUP|RESTORE|VACUUM.*INTO|PRAGMA.*_store_directory)");

    /// Restricts a new connection.
    ///
    /// @throws InvalidJobException if the database is embedded and cannot be restricted
    public void restrictConnection(Connection connection) throws SQLException {
        if (!files.isRestricted() || !UrlFiles.isEmbedded(url) || isSqlite()) {
            return;
        } else if (!url.startsWith("jdbc:duckdb:")) {
            throw new InvalidJobException(
                    "SQL on this embedded database can open any file of the server, so remote statements cannot use it. Run the statement from a local script.");
        }
        // These settings apply to the whole open database, and no statement can revert them.
        synchronized (EmbeddedSqlGuard.class) {
            try (Statement statement = connection.createStatement()) {
                if (hasExternalAccess(statement)) {
                    statement.execute(files.listRootsWithoutHome().stream()
                            .map(root -> "'" + root.toString().replace("'", "''") + "'")
                            .collect(joining(", ", "SET allowed_directories = [", "]")));
                    statement.execute("SET enable_external_access = false");
                }
            }
        }
    }

    /// Checks a statement before it runs on a [restricted][#restrictConnection] connection.
    public void checkStatement(String sql) {
        if (files.isRestricted()
                && isSqlite()
                && SQLITE_FILE_STATEMENT.matcher(sql).lookingAt()) {
            throw new InvalidJobException(
                    "ATTACH, VACUUM INTO, BACKUP and RESTORE open files, so they cannot be sent to the server. Run the statement from a local script.");
        }
    }

    private boolean isSqlite() {
        return url.startsWith("jdbc:sqlite:");
    }

    private static boolean hasExternalAccess(Statement statement) throws SQLException {
        // The name is qualified because a client can define a macro with the same name.
        try (ResultSet row = statement.executeQuery("SELECT system.main.current_setting('enable_external_access')")) {
            return row.next() && row.getBoolean(1);
        }
    }
}
