package io.millrace.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/// The access rules and the error handling of the console's endpoints.
final class ConsoleEndpointTest extends ApiServerTestBase {
    @Test
    void everyEndpointRequiresTokenAndReadTokenOnlyReads() throws Exception {
        for (String endpoint : List.of("jobs", "job", "rejects", "reject", "infer", "preview", "execute")) {
            assertThat(postJson("invalid", endpoint, "{}").statusCode())
                    .as(endpoint)
                    .isEqualTo(401);
            assertThat(postJson("read", endpoint, "{}").statusCode() == 403)
                    .as(endpoint)
                    .isEqualTo(List.of("infer", "preview", "execute").contains(endpoint));
        }
    }

    @Test
    void malformedRequestIsRejectedWithoutBeingQuoted() throws Exception {
        for (String json : List.of("", "null", "{}", "{\"script\": null}", "{\"script\": hunter2}")) {
            HttpResponse<String> response = postJson("key", "preview", json);

            assertThat(response.statusCode()).as(json).isEqualTo(400);
            assertThat(response.body()).contains("The request body").doesNotContain("hunter2");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM t",
                "DROP DATASOURCE other",
                "CREATE OR REPLACE ROUTINE LOAD j ON t" + MillraceFixture.FROM_MEMORY,
            })
    void scriptThatMayLoseDataIsNotExecutedWithoutConfirmation(String statement) throws Exception {
        HttpResponse<String> response = postRequest(
                "execute", Map.of("script", "PAUSE ROUTINE LOAD FOR j; " + statement, "isConfirmed", false));

        assertThat(JsonMapper.shared().readTree(response.body()).path("risks")).hasSize(1);
        assertThat(fixture.showJob()).containsEntry("State", "RUNNING");
    }

    @Test
    void finishedFileLoadIsNotListed() throws Exception {
        fixture.execute("UPDATE millrace_jobs SET kind = 'FILE_LOAD'");
        assertThat(postRequest("jobs", Map.of()).body()).contains("\"j\"");

        fixture.execute("UPDATE millrace_jobs SET state = 'PAUSED'");

        assertThat(postRequest("jobs", Map.of()).body()).contains("\"jobs\":[]");
    }

    @Test
    void inferenceDoesNotExposeEnvironment() throws Exception {
        HttpResponse<String> response = postRequest(
                "infer",
                Map.of(
                        "topic",
                        "${env:HOME}",
                        "schema",
                        "",
                        "table",
                        "t",
                        "formatType",
                        "",
                        "flattensObjects",
                        false,
                        "sourceOptions",
                        Map.of("bootstrap.servers", "127.0.0.1:1"),
                        "formatOptions",
                        Map.of()));

        assertThat(response.body()).contains("would show the server's environment");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            CREATE TABLE IF NOT EXISTS t (x INT)       | t            | The table t already exists
            create table main."a ""b"" c" (id INT)     | `a "b" c`    | "WRITTEN":1
            CREATE TABLE u (id DATE); DELETE FROM t    | u            | does not execute 1 other statement
            CREATE TABLE u (id INT)                    | u COLUMNS (x = 1) | in the table u.
            """)
    void previewLeavesTablesUnchanged(String ddl, String jobClauses, String expectedText) throws Exception {
        fixture.load("1");
        // Each committed CREATE or DROP increments it.
        List<String> schemaVersion = fixture.queryRows("PRAGMA schema_version");

        HttpResponse<String> response = postRequest(
                "preview",
                Map.of("script", ddl + "; CREATE ROUTINE LOAD k ON " + jobClauses + MillraceFixture.FROM_MEMORY));

        assertThat(response.body()).contains(expectedText);
        assertThat(fixture.queryRows("PRAGMA schema_version")).isEqualTo(schemaVersion);
        assertThat(fixture.selectRows()).containsExactly("1");
    }

    private HttpResponse<String> postRequest(String endpoint, Map<String, ?> request) throws Exception {
        return postJson("key", endpoint, JsonMapper.shared().writeValueAsString(request));
    }

    private HttpResponse<String> postJson(String token, String endpoint, String json) throws Exception {
        return httpClient.send(
                HttpRequest.newBuilder(server.getUrl().resolve("/api/console/" + endpoint))
                        .header("Authorization", "Bearer " + token)
                        .POST(HttpRequest.BodyPublishers.ofString(json))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
