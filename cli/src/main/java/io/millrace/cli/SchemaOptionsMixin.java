package io.millrace.cli;

import io.millrace.api.Settings;
import picocli.CommandLine.Option;

/// The flags of `infer` that locate the schemas of messages.
final class SchemaOptionsMixin {
    private Settings settings = Settings.NONE;

    @Option(names = "--schema-registry-url", paramLabel = "URL", description = "The base URL of the schema registry.")
    void setUrl(String url) {
        settings = settings.with("schema_registry_url", url);
    }

    @Option(
            names = "--schema-registry-user",
            paramLabel = "REFERENCE",
            description = "The registry's user, as '$${env:NAME}' or '$${file:PATH}'.")
    void setUser(String reference) {
        settings = settings.with("schema_registry_user", reference);
    }

    @Option(names = "--schema-registry-password", paramLabel = "REFERENCE", description = "That user's password.")
    void setPassword(String reference) {
        settings = settings.with("schema_registry_password", reference);
    }

    @Option(names = "--schema-registry-token", paramLabel = "REFERENCE", description = "The registry's bearer token.")
    void setToken(String reference) {
        settings = settings.with("schema_registry_token", reference);
    }

    @Option(names = "--schema-id-type", paramLabel = "TYPE", description = "For Apicurio: content_id or global_id.")
    void setIdType(String type) {
        settings = settings.with("schema_id_type", type);
    }

    @Option(
            names = "--schema-file",
            paramLabel = "FILE",
            description = "The Avro or Protobuf schema of messages without a schema id.")
    void setFile(String path) {
        settings = settings.with("schema_file", path);
    }

    @Option(names = "--message-type", paramLabel = "NAME", description = "The Protobuf type in the schema file.")
    void setMessageType(String name) {
        settings = settings.with("message_type", name);
    }

    Settings getSettings() {
        return settings;
    }
}
