package io.millrace.sink.doris;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.References;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Outlet.Fate;
import io.millrace.api.sink.Outlet.Packer;
import io.millrace.api.sink.Outlet.Parcel;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SqlSessionProvider;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.CredentialOptions;
import io.millrace.jdbc.MySqlConnector;
import io.millrace.jdbc.PassThroughSession;
import io.millrace.jdbc.RenewingConnector;
import io.millrace.jdbc.UrlFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/// Writes to Doris or StarRocks with single-phase Stream Load. The response of the schema endpoint identifies the
/// product.
final class DorisOutlet implements Outlet, SqlSessionProvider {
    private static final Option<List<URI>> LOAD_URL = Option.text("load_url")
            .map(DorisHttpClient::parseAddresses)
            .required()
            .help("The HTTP addresses of the frontends, such as 'fe1:8030,fe2:8030'.");
    static final List<Option<?>> OPTIONS = List.of(
            Sink.URL.namesFiles(UrlFiles::findPaths), LOAD_URL, CredentialOptions.USER, CredentialOptions.PASSWORD);

    private final References references;
    private final MySqlConnector sqlConnector;
    private final DorisHttpClient httpClient;
    private final StreamLoadClient loadClient;
    private final SequenceColumnProbe sequenceProbe;
    private final Map<TableName, TableDialect> dialects = new ConcurrentHashMap<>();

    DorisOutlet(Context context) {
        Settings settings = context.settings();
        if (!settings.get(Sink.URL).startsWith("jdbc:")) {
            throw new InvalidJobException(
                    "The url of a Doris or StarRocks datasource must be the JDBC URL of its SQL port, such as jdbc:mysql://fe:9030/database.");
        }
        references = context.references();
        sqlConnector = createConnector(settings);
        httpClient = new DorisHttpClient(settings.get(LOAD_URL), this::readCredentials);
        loadClient = new StreamLoadClient(httpClient);
        sequenceProbe = new SequenceColumnProbe(loadClient);
    }

    private static MySqlConnector createConnector(Settings settings) {
        return new MySqlConnector(settings.get(Sink.URL), CredentialOptions.of(settings));
    }

    /// Every request is authenticated separately, so each uses the current password.
    private String readCredentials() {
        MySqlConnector current = createConnector(references.resolveSettings());
        return current.findParameter("user").orElse("root") + ":"
                + current.findParameter("password").orElse("");
    }

    @Override
    public String description() {
        return "Doris or StarRocks at " + sqlConnector.getDescription();
    }

    @Override
    public Table describe(TableName requestedName) {
        String database = Optional.ofNullable(requestedName.schema())
                .or(sqlConnector::findDatabase)
                .orElseThrow(() -> new InvalidJobException(
                        "Table %s has no database. Specify it as db.table, or at the end of the datasource's url."
                                .formatted(requestedName)));
        return readDialect(new TableName(database, requestedName.name())).table();
    }

    /// The count is a statistic that lags behind loads, so 0 does not show that the table is empty.
    @Override
    public RowPresence findRows(Table table) {
        return httpClient.sendGet(
                DorisHttpClient.formatTablePath(table.name(), "_count"),
                count -> count.getLong("data.size") + count.getLong("size") > 0
                        ? RowPresence.PRESENT
                        : RowPresence.UNKNOWN);
    }

    @Override
    public void check(WritePlan plan) {
        if (plan.mode() == WriteMode.IGNORE) {
            throw new InvalidJobException(
                    "Stream Load does not support IGNORE, because it keeps the last row of each key. Remove IGNORE.");
        }
        TableDialect dialect = getDialect(plan);
        dialect.checkPlan(plan);
        loadClient.checkHeaders(plan, dialect.getCsvHeaders(plan));
    }

    @Override
    public Optional<RowError> findRowError(WritePlan plan, Chunk chunk, int start, int end) {
        return getDialect(plan).findRowError(plan, chunk, start, end);
    }

    @Override
    public boolean countsInvalidRows() {
        return true;
    }

    @Override
    public Packer pack(WritePlan plan, Path file) throws IOException {
        TableDialect dialect = getDialect(plan);
        return dialect.createPacker(
                plan,
                file,
                (rowCount, bodyHeaders) -> new Parcel(
                        new StreamLoadHeaders(plan).createLabel(),
                        rowCount,
                        new BatchNote(
                                        loadClient.getSentinelLabel(plan, dialect.getCsvHeaders(plan)),
                                        Instant.now(),
                                        bodyHeaders)
                                .encode()));
    }

    @Override
    public long send(WritePlan plan, Parcel batch, Path file, long maxInvalidRows) {
        Map<String, String> storedHeaders = BatchNote.decode(batch.note()).bodyHeaders();
        try {
            return loadClient.sendBatch(plan, batch, storedHeaders, file, maxInvalidRows);
        } catch (InvalidJobException e) {
            // A batch that cannot be discarded would otherwise block the job even after the user has corrected it.
            Map<String, String> updatedHeaders = getDialect(plan).updateMergeHeaders(plan, storedHeaders);
            if (updatedHeaders.equals(storedHeaders)) {
                throw e;
            }
            return loadClient.sendBatch(plan, batch, updatedHeaders, file, maxInvalidRows);
        }
    }

    @Override
    public Fate fate(WritePlan plan, Parcel batch) {
        return loadClient.getFate(plan, batch);
    }

    @Override
    public Session openSession() {
        return new PassThroughSession(
                new RenewingConnector(sqlConnector, () -> createConnector(references.resolveSettings())));
    }

    @Override
    public void close() {
        httpClient.close();
    }

    private TableDialect getDialect(WritePlan plan) {
        TableDialect dialect = dialects.get(plan.table().name());
        return dialect == null ? readDialect(plan.table().name()) : dialect;
    }

    private TableDialect readDialect(TableName name) {
        DorisResponse schema = httpClient.sendGet(
                DorisHttpClient.formatTablePath(name, "_schema"), response -> checkSchema(name, response));
        // Only Doris wraps its result in `data`.
        TableDialect dialect = schema.getItems("properties").isEmpty()
                ? new DorisDialect(SchemaParser.parseDorisTable(name, schema), sequenceProbe)
                : httpClient.sendGet(
                        "/api/v2/catalogs/default_catalog/databases/%s/tables/%s/schema"
                                .formatted(
                                        DorisHttpClient.encodeName(requireNonNull(name.schema())),
                                        DorisHttpClient.encodeName(name.name())),
                        details -> SchemaParser.parseStarRocksTable(name, schema, details));
        dialects.put(name, dialect);
        return dialect;
    }

    private static DorisResponse checkSchema(TableName name, DorisResponse schema) {
        String problem = "The cluster cannot describe table " + name;
        if (!schema.getItems("data.properties").isEmpty()
                || !schema.getItems("properties").isEmpty()) {
            return schema;
        } else if (schema.getMessage().isEmpty()) {
            throw schema.createOutage(problem);
        }
        throw new InvalidJobException(Wording.joinSentences(problem, schema.getMessage(), "Names are case-sensitive"));
    }
}
