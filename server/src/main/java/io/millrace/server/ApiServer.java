package io.millrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.server.ServerAccess.Permission;
import io.millrace.server.console.ConsoleEndpoint;
import io.millrace.sql.Script;
import io.millrace.sql.SqlSession;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/// Serves the HTTP API, the metrics and the console. Every path below `/api` requires a token. `GET /health` and the
/// console's
/// static files, which contain no data, do not.
public final class ApiServer implements AutoCloseable {
    static final String SQL_PATH = "/api/sql";

    /// Restricts a page to resources and requests of its own origin, and forbids parsing strings as HTML.
    private static final String CONTENT_SECURITY_POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
                    + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                    + " require-trusted-types-for 'script'; trusted-types 'none'";

    private final Millrace millrace;
    private final ServerAccess access;
    private final ClientPolicy clientPolicy;
    private final Javalin javalin;
    private final String address;

    /// Starts listening. If `port` is 0, a free port is chosen.
    public ApiServer(Millrace millrace, ApiToken token, PrometheusExporter metrics, String address, int port) {
        this(millrace, ServerAccess.of(token), metrics, address, port);
    }

    /// Starts listening, with the read token and the file root of `access`.
    public ApiServer(Millrace millrace, ServerAccess access, PrometheusExporter metrics, String address, int port) {
        this.millrace = millrace;
        this.access = access;
        clientPolicy = millrace.createClientPolicy(access.fileRoot());
        this.address = address;
        javalin = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.concurrency.useVirtualThreads = true;

            config.routes.before(ApiServer::applySecurityPolicy);
            // Always up, since a restart would fix neither a paused job nor an unavailable database.
            config.routes.get("/health", context -> sendJson(context, HttpStatus.OK, Map.of("status", "up")));
            config.routes.post(SQL_PATH, this::executeScript);
            ConsoleEndpoint.listEndpoints(millrace, clientPolicy)
                    .forEach(endpoint -> config.routes.post(
                            "/api/console/" + endpoint.name(), context -> callEndpoint(context, endpoint)));
            config.routes.get("/metrics", context -> {
                if (metrics.isPublic() || authenticate(context) != Permission.NONE) {
                    context.contentType(PrometheusExporter.CONTENT_TYPE).result(metrics.formatMetrics());
                }
            });
            StaticResource.ALL.forEach(file -> config.routes.get(file.getUrlPath(), file::sendContent));
        });
        try {
            javalin.start(address, port);
        } catch (JavalinException | IllegalArgumentException e) {
            throw new MillraceException(
                    "Cannot listen on %s, port %d (%s). Choose another --bind or --port."
                            .formatted(Wording.quote(address), port, Throwables.getRootCause(e)),
                    e);
        }
    }

    public URI getUrl() {
        return URI.create(
                "http://%s:%d".formatted(address.contains(":") ? "[" + address + "]" : address, javalin.port()));
    }

    /// Returns a console URL that includes the token. The token is in the fragment, which browsers do not send.
    public URI getConsoleUrl() {
        return URI.create(
                getUrl() + "/#token=" + URLEncoder.encode(access.token().getValue(), UTF_8));
    }

    @Override
    public void close() {
        javalin.stop();
    }

    /// Adds security headers and rejects cross-origin requests. The scheme is ignored, since a proxy may terminate TLS.
    private static void applySecurityPolicy(Context context) {
        context.header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Cross-Origin-Resource-Policy", "same-origin")
                .header("Cache-Control", "no-store");
        String origin = context.header("Origin");
        if (origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(context.header("Host"))) {
            denyRequest(
                    context,
                    HttpStatus.FORBIDDEN,
                    "Cross-origin requests are not allowed. A proxy must forward the Host header unchanged.");
            context.skipRemainingHandlers();
        }
    }

    /// Returns the permission of the request's token. Responds with 401 if the token is missing or invalid.
    private Permission authenticate(Context context) {
        Permission permission = access.findPermission(context.header("Authorization"));
        if (permission != Permission.NONE) {
            // The console shows or hides its buttons according to this header.
            context.header("Millrace-Permission", permission.name().toLowerCase(Locale.ROOT));
            return permission;
        }
        context.header("WWW-Authenticate", "Bearer");
        denyRequest(
                context,
                HttpStatus.UNAUTHORIZED,
                "The token is missing or invalid. Use the server's MILLRACE_TOKEN, or the file token in its home directory.");
        return permission;
    }

    private void executeScript(Context context) throws IOException {
        Permission permission = authenticate(context);
        if (permission == Permission.NONE) {
            return;
        }
        byte[] body = readBody(context);
        var results = new ArrayList<StatementResponse>();
        try (var session = new SqlSession(millrace, SqlSession.Caller.SHELL, clientPolicy)) {
            Script script = Script.parse(body);
            if (!script.entries().stream().map(Script.Entry::statement).allMatch(permission::permitsStatement)) {
                denyRequest(
                        context,
                        HttpStatus.FORBIDDEN,
                        "The read token permits only Millrace's SHOW statements, so no statement was executed. Use the API token.");
                return;
            }
            session.execute(script, (entry, result) -> results.add(new StatementResponse(result, entry.isVertical())));
            sendJson(context, HttpStatus.OK, ScriptResponse.ofSuccess(results));
        } catch (MillraceException e) {
            sendJson(context, selectErrorStatus(e, body), ScriptResponse.ofFailure(results, e));
        }
    }

    private void callEndpoint(Context context, ConsoleEndpoint<?> endpoint) throws IOException {
        Permission permission = authenticate(context);
        if (permission == Permission.NONE) {
            return;
        }
        if (endpoint.requiresWrite() && permission != Permission.WRITE) {
            denyRequest(
                    context, HttpStatus.FORBIDDEN, "The read token does not permit this operation. Use the API token.");
            return;
        }
        byte[] body = readBody(context);
        try {
            sendJson(context, HttpStatus.OK, endpoint.handleRequest(body));
        } catch (MillraceException e) {
            sendJson(context, selectErrorStatus(e, body), ConsoleEndpoint.describeError(e));
        }
    }

    /// Reads at most one byte beyond the limit, which is enough to reject an oversized request.
    private static byte[] readBody(Context context) throws IOException {
        return context.bodyInputStream().readNBytes(Script.MAX_BYTES + 1);
    }

    private static HttpStatus selectErrorStatus(MillraceException error, byte[] requestBody) {
        return switch (error) {
            case InvalidJobException _ ->
                requestBody.length > Script.MAX_BYTES ? HttpStatus.CONTENT_TOO_LARGE : HttpStatus.BAD_REQUEST;
            case OutageException _ -> HttpStatus.SERVICE_UNAVAILABLE;
            default -> HttpStatus.CONFLICT;
        };
    }

    private static void denyRequest(Context context, HttpStatus status, String reason) {
        sendJson(
                context,
                status,
                ScriptResponse.ofFailure(List.of(), new MillraceException(ErrorCode.ACCESS_DENIED, reason)));
    }

    private static void sendJson(Context context, HttpStatus status, Object body) {
        context.status(status)
                .contentType("application/json")
                .result(JsonMapper.shared().writeValueAsBytes(body));
    }
}
