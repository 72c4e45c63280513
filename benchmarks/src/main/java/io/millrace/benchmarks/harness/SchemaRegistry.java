package io.millrace.benchmarks.harness;

import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.sandbox.ApicurioSandbox;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/// An Apicurio Registry with the events' schemas. It starts on first use.
final class SchemaRegistry implements AutoCloseable {
    private @Nullable ApicurioSandbox server;

    String getUrl() {
        return getServer().getUrl();
    }

    String getNativeUrl() {
        return getServer().getNativeUrl();
    }

    private ApicurioSandbox getServer() {
        if (server == null) {
            server = ApicurioSandbox.start();
        }
        return server;
    }

    /// Registers the schema of `encoding` if it has one, and returns the prefix of its messages.
    byte[] registerSchema(MessageEncoding encoding) throws IOException, InterruptedException {
        Optional<String> schemaText = encoding.findSchemaText();
        if (schemaText.isEmpty()) {
            return new byte[0];
        }
        String body = JsonMapper.shared()
                .writeValueAsString(Map.of("schemaType", encoding.getFormatType(), "schema", schemaText.get()));
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("%s/subjects/%s-value/versions".formatted(getUrl(), encoding)))
                // The registry responds to an upgrade to HTTP/2 with a prohibited header.
                .version(HttpClient.Version.HTTP_1_1)
                .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        try (HttpClient client = HttpClient.newHttpClient()) {
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200) {
                throw new IOException("The registry rejected the %s schema: %s".formatted(encoding, response.body()));
            }
            return encoding.createPrefix(
                    JsonMapper.shared().readTree(response.body()).required("id").intValue());
        }
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
    }
}
