package io.millrace.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/// Apicurio's Avro converter for Kafka Connect, and its Protobuf serializer. They run in their own JVM, because they
/// need older libraries. Each registers its schema.
public final class ApicurioSerializers implements AutoCloseable {
    /// Release 3 needs an API that [ApicurioSandbox] does not have.
    private static final String POM = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>io.millrace</groupId><artifactId>apicurio-serializers</artifactId><version>1</version>
              <properties>
                <apicurio.version>2.6.13.Final</apicurio.version>
                <kafka.version>4.4.0</kafka.version>
              </properties>
              <dependencies>
                <dependency>
                  <groupId>org.apache.kafka</groupId><artifactId>connect-json</artifactId>
                  <version>${kafka.version}</version>
                </dependency>
                <dependency>
                  <groupId>org.apache.kafka</groupId><artifactId>connect-api</artifactId>
                  <version>${kafka.version}</version>
                </dependency>
                <dependency>
                  <groupId>io.apicurio</groupId><artifactId>apicurio-registry-utils-converter</artifactId>
                  <version>${apicurio.version}</version>
                </dependency>
                <dependency>
                  <groupId>io.apicurio</groupId><artifactId>apicurio-registry-serdes-protobuf-serde</artifactId>
                  <version>${apicurio.version}</version>
                </dependency>
              </dependencies>
            </project>
            """;

    private final SerializerProcess process;

    /// Starts the JVM of the serializers, and downloads their libraries on first use.
    public ApicurioSerializers() {
        Path libraries =
                Installations.install("apicurio-serializers-%08x".formatted(POM.hashCode()), "mvn", directory -> {
                    Files.writeString(directory.resolve("pom.xml"), POM);
                    Installations.runDependencyGoal(directory, "copy-dependencies", "-DincludeScope=runtime");
                });
        String source = Installations.readResource("apicurio-serializers.java.txt");
        Path program = Installations.install(
                "apicurio-serializers-main-%08x".formatted(source.hashCode()),
                "a JDK",
                directory -> SystemUtils.runCommand(
                        Path.of(Installations.JAVA).resolveSibling("javac").toString(),
                        "-cp",
                        libraries + "/*",
                        Files.writeString(directory.resolve("Main.java"), source)
                                .toString()));
        var command = new ArrayList<>(List.of(Installations.JAVA));
        command.addAll(Installations.JAVA_FLAGS);
        command.addAll(
                List.of("--sun-misc-unsafe-memory-access=allow", "-cp", program + ":" + libraries + "/*", "Main"));
        process = new SerializerProcess(new ProcessBuilder(command));
    }

    /// Converts a key or value to Avro.
    ///
    /// @param connectJson the output of Connect's `JsonConverter`, with `schema` and `payload`
    /// @param settings further settings, such as `apicurio.registry.headers.enabled`
    public SerializedMessage convertToAvro(
            ApicurioSandbox registry, String topic, boolean isKey, String connectJson, Map<String, String> settings) {
        return sendRequest(List.of("AVRO", topic, isKey, "", "", connectJson), registry, settings);
    }

    /// Serializes a key or value whose `text` is in Protobuf's text format.
    ///
    /// @param descriptorSet a serialized `FileDescriptorSet` with all imports, which ends with the file of the type
    /// @param messageType the name of the message's type, without its package
    /// @param settings further settings, such as `apicurio.registry.headers.enabled`
    public SerializedMessage serializeProtobuf(
            ApicurioSandbox registry,
            String topic,
            boolean isKey,
            byte[] descriptorSet,
            String messageType,
            String text,
            Map<String, String> settings) {
        return sendRequest(List.of("PROTOBUF", topic, isKey, descriptorSet, messageType, text), registry, settings);
    }

    @Override
    public void close() {
        process.close();
    }

    private SerializedMessage sendRequest(List<?> fields, ApicurioSandbox registry, Map<String, String> settings) {
        var request = new ArrayList<Object>(fields);
        Collections.addAll(
                request, "apicurio.registry.url", registry.getNativeUrl(), "apicurio.registry.auto-register", true);
        settings.forEach((name, value) -> Collections.addAll(request, name, value));
        return process.sendRequest(request);
    }
}
