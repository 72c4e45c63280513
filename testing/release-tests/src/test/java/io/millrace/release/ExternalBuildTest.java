package io.millrace.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sandbox.KafkaSandbox;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Uses Millrace as an external user does, with only its sources, its archive or its installed artifacts.
final class ExternalBuildTest {
    private static final String TESTS_PASSED = "Tests run: [1-9]\\d, Failures: 0, Errors: 0, Skipped: 0\\n";

    @TempDir
    static Path sharedDirectory;

    private static Path checkout;
    private static Path archiveLauncher;
    private static Path examples;

    @TempDir
    Path directory;

    /// Installs a copy of the sources into a temporary Maven repository, and builds the current examples against it.
    @BeforeAll
    static void installAndBuildExamples() throws IOException {
        archiveLauncher = ManagedProcess.unpackCli(Files.createDirectory(sharedDirectory.resolve("any where")));
        checkout = Files.createDirectory(sharedDirectory.resolve("checkout"));
        examples = checkout.resolve("examples");
        ManagedProcess.runCommand(
                sharedDirectory,
                "tar",
                "-cf",
                "sources.tar",
                "--exclude=target",
                "--exclude=.git",
                "-C",
                ManagedProcess.ROOT,
                ".");
        ManagedProcess.runCommand(sharedDirectory, "tar", "-xf", "sources.tar", "-C", checkout);
        assertThat(ManagedProcess.runCommand(sharedDirectory, checkout.resolve("millrace"), "--version"))
                .contains(ManagedProcess.VERSION);

        runMaven(
                checkout,
                "-Dquick",
                "-Dmaven.test.skip",
                "--projects=bom,testing/testkit,sql,source-kafka,format-csv,format-json,sink-jdbc,spring-boot-starter",
                "--also-make",
                "install");
        assertThat(runMaven(examples, "-Pchecks", "verify"))
                .containsPattern(TESTS_PASSED)
                .containsPattern("Skipped: 0, .* com.example.sink.MvStoreSinkTest")
                .containsPattern("Skipped: 0, .* com.example.sink.KillTest");

        // The example application reads a topic with this name.
        KafkaSandbox.getShared().createTopic("orders", 2);
        KafkaSandbox.getShared().send("orders", 1, "1,5", "2,0", "3,many", "\"4\",7");
    }

    static List<Path> listLaunchers() {
        return List.of(archiveLauncher, checkout.resolve("millrace"));
    }

    @ParameterizedTest
    @MethodSource("listLaunchers")
    void archiveAndFreshCheckoutLoadKafkaIntoPostgres(Path launcher) throws Exception {
        KafkaPostgresFixture fixture = KafkaPostgresFixture.open(2);
        fixture.sendOrders(0, 1000);
        Files.writeString(directory.resolve("orders.sql"), fixture.formatCreateJob(""));
        Path link = Files.createSymbolicLink(directory.resolve("millrace"), launcher);

        ManagedProcess.runCommand(directory, link, "run", "orders.sql", "--until-caught-up", "--target", fixture.url());

        fixture.assertLoadedExactlyOnce(1000);
    }

    @Test
    void exampleApplicationLoadsOrdersWithMinimalDependencies() throws Exception {
        assertApplicationLoadsOrders(examples);
    }

    @Test
    void springBootExampleLoadsExactlyOnceAcrossRestarts() throws Exception {
        new SpringBootExample(examples.resolve("spring-boot/target/example-spring-boot-1.0.jar"), directory)
                .assertLoadsExactlyOnceAcrossRestarts();
    }

    @Test
    void jobWithMissingFunctionResumesWithPluginDirectory() throws Exception {
        Files.writeString(directory.resolve("accounts.csv"), "DE89 3704 0044 0532 0130 00\n");
        Path script = Files.writeString(directory.resolve("job.sql"), """
                CREATE TABLE IF NOT EXISTS accounts (iban TEXT);
                CREATE ROUTINE LOAD j ON accounts COLUMNS (raw, iban = mask_iban(raw))
                FROM STREAM (TYPE = 'file', 'path' = 'accounts.csv')""");
        String plugins = "--plugins=" + examples.resolve("plugin/target");
        ManagedProcess.runCommand(directory, archiveLauncher, "sql", "-e", Files.readString(script), plugins);

        try (var process = new ManagedProcess(directory, archiveLauncher, "run", "job.sql", "--until-caught-up")) {
            assertThat(process.awaitExitCode()).isNotZero();
            assertThat(process.getOutput()).contains("'mask_iban', which no plugin");
        }
        ManagedProcess.runCommand(directory, archiveLauncher, "run", "job.sql", "--until-caught-up", plugins);

        assertThat(ManagedProcess.runCommand(directory, archiveLauncher, "sql", "-e", "SELECT iban FROM accounts"))
                .containsOnlyOnce("DE****************3000");
    }

    @Test
    void exampleSinkLoadsEachRowOnceFromPluginDirectory() throws Exception {
        Object[] command = {
            archiveLauncher,
            "load",
            "orders.csv",
            "--table=orders",
            "--plugins=" + examples.resolve("sink/target"),
            "--target=mvstore:shop.db?orders=id,item"
        };
        Path file = Files.writeString(directory.resolve("orders.csv"), "id,item\n1,apple\n2,pear\n");
        assertThat(ManagedProcess.runCommand(directory, command)).contains("2 rows loaded");

        // Loading the first two rows again would fail with a duplicate key.
        Files.writeString(file, "3,plum\n", StandardOpenOption.APPEND);
        assertThat(ManagedProcess.runCommand(directory, command)).contains("1 row loaded");
    }

    /// The archive is the output of `git archive bbce0a3 examples`. Only the version of Millrace's BOM is replaced.
    @Test
    void examplesOfRelease010BuildAndPassUnchanged() throws Exception {
        Path archive = Path.of(
                ExternalBuildTest.class.getResource("/examples-0.1.0.tar.gz").toURI());
        ManagedProcess.runCommand(directory, "tar", "-xzf", archive);
        Path releasedExamples = directory.resolve("examples");
        Path pom = releasedExamples.resolve("pom.xml");
        assertThat(pom).content().containsOnlyOnce("0.1.0-SNAPSHOT");
        Files.writeString(pom, Files.readString(pom).replace("0.1.0-SNAPSHOT", ManagedProcess.VERSION));

        assertThat(runMaven(releasedExamples, "verify")).containsPattern(TESTS_PASSED);
        assertApplicationLoadsOrders(releasedExamples);
    }

    @Test
    void loadsPluginDirectoryDespiteBrokenAndDuplicateJars() throws Exception {
        Path plugins =
                Files.createDirectories(directory.resolve("my plugins/example")).getParent();
        Path jar = examples.resolve("plugin/target/example-plugin-1.0.jar");
        Files.copy(jar, plugins.resolve("example/new.jar"));
        Files.copy(
                jar, Files.createDirectories(directory.resolve("home/plugins")).resolve("old.jar"));
        Files.writeString(plugins.resolve("truncated.jar"), "incomplete download");
        writeServiceJar(plugins.resolve("a.jar"), "io.millrace.api.Plugin", "com.example.Missing");
        writeServiceJar(plugins.resolve("b.jar"), "java.sql.Driver", "com.example.MissingDriver");
        Files.copy(findJar("org.h2.Driver"), plugins.resolve("h2.jar"));
        Path table = Files.createDirectories(directory.resolve("out/t"));
        Files.writeString(table.resolve("columns"), "id\n");
        Files.writeString(directory.resolve("job.sql"), """
                CREATE DATASOURCE out ('url' = 'folder:out');
                CREATE ROUTINE LOAD j ON t PROPERTIES ('datasource' = 'out', 'ledger' = 'target')
                FROM STREAM (TYPE = 'counter', 'last' = '3', FORMAT = (TYPE = 'form'))""");

        String output = ManagedProcess.runCommand(
                directory, archiveLauncher, "run", "job.sql", "--plugins", "my plugins", "--target", "jdbc:h2:./db");

        assertThat(output)
                .contains("truncated.jar cannot be read", "com.example.Missing ", "com.example.MissingDriver")
                .containsPattern("ExamplePlugin is in both .*new.jar and .*old.jar");
        assertThat(table.toFile().listFiles((_, name) -> name.endsWith(".form")))
                .singleElement()
                .satisfies(batch -> assertThat(batch).hasContent("id=1\nid=2\nid=3"));
    }

    @Test
    void loadsKafkaLoginModuleFromPluginDirectory() throws Exception {
        Path source = Files.writeString(
                directory.resolve("Vault.java"), """
                import java.util.Map;
                import javax.security.auth.Subject;
                import javax.security.auth.callback.CallbackHandler;
                public class Vault extends org.apache.kafka.common.security.plain.PlainLoginModule {
                    public void initialize(Subject subject, CallbackHandler handler, Map<String, ?> state, Map<String, ?> options) {
                        super.initialize(subject, handler, state, Map.of("username", "%s", "password", "%s"));
                    }
                }""".formatted(KafkaSandbox.USER, KafkaSandbox.PASSWORD));
        Path tools = Path.of(ManagedProcess.JAVA).getParent();
        ManagedProcess.runCommand(
                directory, tools.resolve("javac"), "-cp", findJar("org.apache.kafka.common.Uuid"), source);
        ManagedProcess.runCommand(directory, tools.resolve("jar"), "-cf", "vault.jar", "Vault.class");
        try (KafkaSandbox kafka = KafkaSandbox.startSecured()) {
            String topic = kafka.newTopic(1);
            kafka.send(topic, 0, "7");
            Files.writeString(directory.resolve("job.sql"), """
                    CREATE TABLE t (id INT);
                    CREATE ROUTINE LOAD j ON t FROM STREAM ('bootstrap.servers' = '%s', 'kafka_topic' = '%s',
                        'kafka_offsets' = 'OFFSET_BEGINNING', 'security.protocol' = 'SASL_PLAINTEXT',
                        'sasl.mechanism' = 'PLAIN', 'sasl.jaas.config' = 'Vault required;')""".formatted(
                            kafka.getBootstrapServers(SecurityProtocol.SASL_PLAINTEXT), topic));

            ManagedProcess.runCommand(directory, archiveLauncher, "run", "job.sql", "--until-caught-up", "--plugins=.");
        }

        assertThat(ManagedProcess.runCommand(directory, archiveLauncher, "sql", "--json", "-e", "SELECT id FROM t"))
                .contains("\"7\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"api", "core", "sql", "testing/testkit", "source-kafka", "format-csv", "sink-jdbc"})
    void libraryHasModuleNameSourcesAndJavadoc(String modulePath) {
        String module = Path.of(modulePath).getFileName().toString();
        String jar =
                ManagedProcess.ROOT + "/%s/target/millrace-%s-%s".formatted(modulePath, module, ManagedProcess.VERSION);

        assertThat(ModuleFinder.of(Path.of(jar + ".jar")).find("io.millrace." + module.replace('-', '.')))
                .isPresent();
        assertThat(List.of("-sources.jar", "-javadoc.jar"))
                .allSatisfy(suffix -> assertThat(Path.of(jar + suffix)).isNotEmptyFile());
    }

    private void assertApplicationLoadsOrders(Path examplesDirectory) throws Exception {
        KafkaPostgresFixture fixture = KafkaPostgresFixture.open(1);
        Path target = examplesDirectory.resolve("application/target");

        String output = ManagedProcess.runCommand(
                directory,
                ManagedProcess.JAVA,
                "-cp",
                "%s/classes:%<s/dependency/*".formatted(target),
                "com.example.application.LoadOrders",
                fixture.kafka().getBootstrapServers(),
                fixture.url());

        assertThat(output)
                .containsPattern("(?m)^(Rejected|Set aside): .*'many'")
                .contains("Loaded: 2");
        fixture.assertLoadedExactlyOnce(2);
        assertThat(target.resolve("dependency").toFile().list())
                .contains("millrace-core-%s.jar".formatted(ManagedProcess.VERSION))
                .anyMatch(jar -> jar.startsWith("postgresql"))
                .noneMatch(
                        jar -> jar.matches(
                                ".*(sqlite|mariadb|mysql|aws|sdk-core|kinesis|duckdb|kafka_|kafka-server|scala|jetty|javalin|avro|protobuf).*"));
    }

    /// Runs Maven with the temporary repository. Third-party artifacts come from the user's repository.
    private static String runMaven(Path projectDirectory, String... arguments) throws IOException {
        var command = new ArrayList<>(List.of(
                "mvn",
                "-B",
                "-Dmaven.repo.local=" + sharedDirectory.resolve("repository"),
                "-Dmaven.repo.local.tail=" + System.getProperty("maven.repository")));
        command.addAll(List.of(arguments));
        return ManagedProcess.runCommand(projectDirectory, command.toArray());
    }

    private static Path findJar(String className) throws Exception {
        return Path.of(Class.forName(className)
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    }

    private static void writeServiceJar(Path jar, String service, String provider) throws IOException {
        try (var out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("META-INF/services/" + service));
            out.write(provider.getBytes(UTF_8));
        }
    }
}
