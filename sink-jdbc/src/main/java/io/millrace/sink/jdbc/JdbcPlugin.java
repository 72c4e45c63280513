package io.millrace.sink.jdbc;

import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.Settings;
import io.millrace.api.sink.Sink;
import io.millrace.jdbc.CredentialOptions;
import io.millrace.jdbc.Drivers;
import io.millrace.jdbc.GenericConnector;
import io.millrace.jdbc.OceanBaseTenants;
import io.millrace.jdbc.PostgresConnector;
import io.millrace.jdbc.RenewingConnector;
import io.millrace.jdbc.UrlFiles;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.duckdb.DuckDbDialect;
import io.millrace.sink.jdbc.generic.GenericDialect;
import io.millrace.sink.jdbc.mysql.MySqlDialect;
import io.millrace.sink.jdbc.postgres.PostgresDialect;
import io.millrace.sink.jdbc.sqlite.SqliteDialect;
import io.millrace.sink.jdbc.store.LedgerTables;
import java.util.List;
import java.util.Properties;

/// Provides the sink for `jdbc:` URLs.
public final class JdbcPlugin implements Plugin {

    @Override
    public List<Factory<?>> factories() {
        return List.of(new Factory<>(
                Sink.class,
                "jdbc",
                List.of(
                        Sink.URL
                                .withNormalizer(CredentialOptions::toAbsoluteUrl)
                                .namesFiles(UrlFiles::findPaths),
                        CredentialOptions.USER,
                        CredentialOptions.PASSWORD,
                        LedgerTables.SCHEMA_OPTION),
                JdbcPlugin::createSink));
    }

    private static Sink createSink(Context context) {
        Settings settings = context.settings();
        String url = settings.get(Sink.URL);
        boolean isMySqlMode = OceanBaseTenants.isMySqlMode(url, CredentialOptions.of(settings));
        JdbcDialect dialect = createDialect(url, CredentialOptions.of(settings), isMySqlMode);
        if (dialect.connector() instanceof GenericConnector && !GenericConnector.hasDriver(url)) {
            throw GenericConnector.createNoDriverError(url);
        }
        var connector = new RenewingConnector(dialect.connector(), () -> {
            Settings current = context.references().resolveSettings();
            return createDialect(current.get(Sink.URL), CredentialOptions.of(current), isMySqlMode)
                    .connector();
        });
        return new JdbcSink(
                dialect,
                new SessionManager(connector, dialect.sessionControl()),
                settings.find(LedgerTables.SCHEMA_OPTION).orElse(null));
    }

    /// Selects the dialect by the prefix of `url`. Does no I/O on the database.
    ///
    /// @param isMySqlMode whether an OceanBase tenant is in MySQL mode
    static JdbcDialect createDialect(String url, Properties credentials, boolean isMySqlMode) {
        if (url.startsWith(PostgresConnector.PREFIX)) {
            return PostgresDialect.create(url, credentials);
        } else if (Drivers.isMySqlUrl(url) || (url.startsWith(OceanBaseTenants.PREFIX) && isMySqlMode)) {
            Drivers.checkMySqlDriver();
            return MySqlDialect.create(url, credentials);
        } else if (url.startsWith(SqliteDialect.PREFIX) && GenericConnector.hasDriver(url)) {
            return SqliteDialect.create(url);
        } else if (url.startsWith(Drivers.DUCKDB_PREFIX) && GenericConnector.hasDriver(url)) {
            return DuckDbDialect.create(url);
        }
        return GenericDialect.create(url, credentials);
    }
}
