package io.millrace.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Throwables;
import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.testkit.MemorySource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/// Provides an application with a pool on SQLite, the table `t (id, name)` and the source `memory`.
abstract class StarterTestBase {
    static final String JOB = "millrace.jobs.load_t.";
    static final String[] JOB_PROPERTIES = {JOB + "table=t", JOB + "source.type=memory"};
    static final String SECRET = "hunter2";

    final MemorySource source = new MemorySource();
    /// The settings with which the source was last created.
    final AtomicReference<Settings> sourceSettings = new AtomicReference<>();

    @TempDir
    Path directory;

    ApplicationContextRunner application;

    @BeforeEach
    void configureApplication() throws IOException {
        source.append("s");
        Path schema =
                Files.writeString(directory.resolve("schema.sql"), "CREATE TABLE IF NOT EXISTS t (id INT, name TEXT)");
        List<Option<?>> options = List.of(Option.text("sasl.password").secret(), Option.list("topic_names"));
        application = new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        MillraceAutoConfiguration.class,
                        MillraceSanitizingAutoConfiguration.class,
                        DataSourceAutoConfiguration.class,
                        DataSourceInitializationAutoConfiguration.class))
                .withPropertyValues(
                        "spring.datasource.url=" + getDatabaseUrl(),
                        "spring.sql.init.mode=always",
                        "spring.sql.init.schema-locations=file:" + schema)
                .withBean(
                        Factory.class,
                        () -> new Factory<>(Source.class, "memory", options, context -> {
                            if (!context.settings().getValues("sasl.password").contains("******")) {
                                sourceSettings.set(context.settings());
                            }
                            return source;
                        }));
    }

    String getDatabaseUrl() {
        return "jdbc:sqlite:" + directory.resolve("shop.db") + "?journal_mode=WAL&busy_timeout=30000";
    }

    DataSource createDataSource() {
        return new DriverManagerDataSource(getDatabaseUrl());
    }

    List<String> queryColumn(String sql) {
        return new JdbcTemplate(createDataSource()).queryForList(sql, String.class);
    }

    List<String> listRows() {
        return queryColumn("SELECT id || ',' || name FROM t ORDER BY id");
    }

    void waitForRows(String... expectedRows) {
        waitUntilAsserted(() -> assertThat(listRows()).containsExactly(expectedRows));
    }

    static void waitUntilAsserted(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(20))
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(assertion);
    }

    /// Asserts that `failingApplication` does not start, and reports `expectedTexts` without [#SECRET].
    static void assertStartupFails(ApplicationContextRunner failingApplication, String... expectedTexts) {
        failingApplication.run(context -> {
            assertThat(context).hasFailed();
            FailureAnalysis analysis = new MillraceFailureAnalyzer().analyze(context.getStartupFailure());
            assertThat(analysis.getDescription() + " " + analysis.getAction())
                    .contains(expectedTexts)
                    .doesNotContain(SECRET);
            assertThat(Throwables.getStackTraceAsString(context.getStartupFailure()))
                    .doesNotContain(SECRET);
        });
    }
}
