package io.millrace.server.console;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.sql.Script;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/// One operation of the console, which maps a JSON request to a JSON response.
///
/// @param name the last segment of the URL's path
/// @param requiresWrite whether the read token is refused
public record ConsoleEndpoint<T>(
        String name, boolean requiresWrite, Class<T> requestType, Function<T, Object> handler) {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .changeDefaultNullHandling(_ -> JsonSetter.Value.forValueNulls(Nulls.FAIL, Nulls.FAIL))
            .build();

    /// Returns all endpoints. Those that open a source or execute a statement enforce `policy`.
    public static List<ConsoleEndpoint<?>> listEndpoints(Millrace millrace, ClientPolicy policy) {
        var jobs = new JobQueries(millrace);
        var rejects = new RejectQueries(millrace);
        return List.of(
                new ConsoleEndpoint<>("jobs", false, Object.class, _ -> jobs.listJobs()),
                new ConsoleEndpoint<>("job", false, JobQueries.Request.class, jobs::getDetails),
                new ConsoleEndpoint<>("rejects", false, RejectQueries.PageRequest.class, rejects::getPage),
                new ConsoleEndpoint<>("reject", false, RejectQueries.RowRequest.class, rejects::getRow),
                new ConsoleEndpoint<>(
                        "infer", true, TopicInferrer.Request.class, new TopicInferrer(millrace, policy)::inferScript),
                new ConsoleEndpoint<>(
                        "preview",
                        true,
                        ScriptPreviewer.Request.class,
                        new ScriptPreviewer(millrace, policy)::previewScript),
                new ConsoleEndpoint<>(
                        "execute",
                        true,
                        ScriptExecutor.Request.class,
                        new ScriptExecutor(millrace, policy)::executeScript));
    }

    /// Returns the response body for `error`.
    public static Object describeError(MillraceException error) {
        return Map.of("error", Message.of(error.getReason(), error.getRemediations()));
    }

    /// Returns the response body for the request body `json`.
    public Object handleRequest(byte[] json) {
        T request;
        try {
            request = MAPPER.readValue(Script.decodeUtf8(json), requestType);
        } catch (JacksonException _) {
            // Jackson's message quotes the request, which may contain a secret.
            request = null;
        }
        if (request == null) {
            throw new InvalidJobException(
                    "The request body of the endpoint '%s' is invalid. Reload the console.".formatted(name));
        }
        return handler.apply(request);
    }
}
