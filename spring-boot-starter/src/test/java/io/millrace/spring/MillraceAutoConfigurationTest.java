package io.millrace.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import io.millrace.api.sink.Sink;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.testkit.MemorySink;
import io.millrace.testkit.MemoryTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

final class MillraceAutoConfigurationTest extends StarterTestBase {
    @Configuration(proxyBeanMethods = false)
    static final class TwoDataSources {
        @Bean
        @Primary
        DataSource createPrimaryDataSource() {
            return new DriverManagerDataSource("jdbc:sqlite::memory:");
        }

        @Bean
        @MillraceDataSource
        DataSource createTargetDataSource(StarterTestBase test) {
            return test.createDataSource();
        }
    }

    @Test
    void shutdownCommitsBeforePoolCloses() {
        var firstRowRead = new CountDownLatch(1);
        var stopping = new CountDownLatch(1);
        source.append("s", "1\ta");

        application
                .withPropertyValues(JOB_PROPERTIES)
                .withPropertyValues(JOB + "where=pause_row(id)")
                .withBean(
                        SqlFunction.class,
                        () -> SqlFunction.declare("pause_row(id)", "")
                                .withParameters(ValueType.INTEGER)
                                .returning(ValueType.BOOLEAN, _ -> {
                                    firstRowRead.countDown();
                                    return Uninterruptibles.awaitUninterruptibly(stopping, Duration.ofMinutes(1));
                                }))
                .run(context -> {
                    firstRowRead.await();
                    Thread closer = Thread.ofPlatform().start(context::close);
                    waitUntilAsserted(
                            () -> assertThat(closer.getState()).isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING));
                    assertThat(listRows()).isEmpty();
                    stopping.countDown();
                    closer.join();
                });

        assertThat(listRows()).containsExactly("1,a");
    }

    @Test
    void healthFollowsFailureAndResume() {
        application.withPropertyValues(JOB_PROPERTIES).run(context -> {
            HealthIndicator indicator = context.getBean("millraceHealthIndicator", HealthIndicator.class);
            waitUntilAsserted(() -> assertHealth(indicator.health(), Status.UP, "load_t={state=LOADING"));

            source.append("s", "x\tinvalid", "2\tb");
            waitUntilAsserted(
                    () -> assertHealth(indicator.health(), Status.DOWN, "state=FAILED, errorCode=INVALID_ROW"));

            context.getBean(Millrace.class).lifecycle().resume("load_t", true);
            waitForRows("2,b");
            assertHealth(indicator.health(), Status.UP, "state=LOADING");

            context.getBean(MillraceJobRunner.class).stop();
            assertThat(indicator.health().getStatus()).isEqualTo(Status.UNKNOWN);
        });
    }

    @Test
    void metricsUseRegistryOfApplication() {
        var registry = new SimpleMeterRegistry();
        source.append("s", "1\ta", "2\tb");

        application
                .withPropertyValues(JOB_PROPERTIES)
                .withBean(MeterRegistry.class, () -> registry)
                .run(_ -> waitUntilAsserted(() -> assertThat(registry.find("millrace.rows")
                                .tags("job_name", "load_t", "outcome", "loaded")
                                .counters())
                        .anyMatch(counter -> counter.count() == 2)));

        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void runsWithoutActuatorAndMicrometer() {
        source.append("s", "1\ta");

        application
                .withPropertyValues(JOB_PROPERTIES)
                .withClassLoader(new FilteredClassLoader(
                        "io.micrometer", "org.springframework.boot.health", "org.springframework.boot.actuate"))
                .run(context -> {
                    waitForRows("1,a");
                    assertThat(context)
                            .doesNotHaveBean("millraceHealthIndicator")
                            .doesNotHaveBean("millraceSanitizingFunction");
                });
    }

    @Test
    void undeclaredJobRunsOnlyWithRunAllJobs() {
        source.append("s", "1\ta");
        application
                .withPropertyValues("millrace.auto-startup=false")
                .withPropertyValues(JOB_PROPERTIES)
                .run(context -> {
                    Millrace millrace = context.getBean(Millrace.class);
                    assertThat(millrace.getReporter().listReports(_ -> true, _ -> {}))
                            .isEmpty();
                    millrace.create(
                            Job.builder("other", "t").source("memory", Map.of()).build());

                    context.getBean(MillraceJobRunner.class).start();

                    waitForRows("1,a");
                    assertThat(millrace.report("other").hasActiveLease()).isFalse();
                });

        application.withPropertyValues("millrace.run-all-jobs=true").run(_ -> waitForRows("1,a", "1,a"));
    }

    @Test
    void targetIsUrlOrQualifiedDataSource() {
        source.append("s", "1\ta");
        application
                .withPropertyValues(JOB_PROPERTIES)
                .withPropertyValues("millrace.target-url=" + getDatabaseUrl())
                .run(_ -> waitForRows("1,a"));

        source.append("s", "2\tb");
        application
                .withPropertyValues(JOB_PROPERTIES)
                .withBean(StarterTestBase.class, () -> this)
                .withUserConfiguration(TwoDataSources.class)
                .run(_ -> waitForRows("1,a", "2,b"));
    }

    @Test
    void sinkBeanIsTheTargetAndRejectsLedgerSchema() {
        var sink = new MemorySink();
        MemoryTable table = sink.createTable("t", MemoryTable.integerColumn("id"), MemoryTable.textColumn("name"));
        source.append("s", "1\ta");
        var withSink = application.withPropertyValues(JOB_PROPERTIES).withBean(Sink.class, () -> sink);
        withSink.run(_ -> waitUntilAsserted(() -> assertThat(table.formatRows()).hasSize(1)));
        assertThat(queryColumn("SELECT name FROM sqlite_schema")).containsExactly("t");
        assertStartupFails(withSink.withPropertyValues("millrace.ledger-schema=etl"), "ledger-schema", "Sink bean");
    }

    @Test
    void homeStoresLiteralSecrets() {
        Path home = directory.resolve("home");
        application
                .withPropertyValues(JOB_PROPERTIES)
                .withPropertyValues("millrace.home=" + home, JOB + "source.options.sasl.password=" + SECRET)
                .run(_ -> assertThat(home.resolve("secrets").toFile().listFiles())
                        .singleElement(InstanceOfAssertFactories.FILE)
                        .hasContent(SECRET));
    }

    @Test
    void emptyPropertiesAreUnset() {
        application
                .withPropertyValues("millrace.home=", "millrace.ledger-schema=", "millrace.target-url=")
                .run(context -> assertThat(context.getBean(MillraceProperties.class))
                        .extracting(
                                MillraceProperties::home,
                                MillraceProperties::ledgerSchema,
                                MillraceProperties::targetUrl)
                        .containsOnlyNulls());
    }

    @Test
    void firstInstanceTakesOverWhenTheSecondStops() {
        var instance = application
                .withPropertyValues(JOB_PROPERTIES)
                .withPropertyValues(JOB + "source.options.sasl.password=" + SECRET);
        source.append("s", "1\ta");
        instance.run(first -> {
            waitForRows("1,a");
            HealthIndicator indicator = first.getBean("millraceHealthIndicator", HealthIndicator.class);
            instance.run(_ -> {
                waitUntilAsserted(() -> assertHealth(indicator.health(), Status.UP, "state=STANDBY"));
                source.append("s", "2\tb");
                waitForRows("1,a", "2,b");
            });
            source.append("s", "3\tc");
            waitForRows("1,a", "2,b", "3,c");
        });
    }

    @Test
    void missingTargetFailsStartupUnlessDisabled() {
        var withoutTarget = new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(MillraceAutoConfiguration.class));

        assertStartupFails(withoutTarget, "spring.datasource", "millrace.target-url");
        withoutTarget
                .withPropertyValues("millrace.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(Millrace.class));
    }

    @Test
    void secretsAreMaskedInActuatorAndToString() {
        application
                .withPropertyValues(JOB_PROPERTIES)
                .withPropertyValues(JOB + "source.options.sasl.password=" + SECRET, "millrace.auto-startup=false")
                .run(context -> {
                    SanitizingFunction function = context.getBean(SanitizingFunction.class);
                    Predicate<String> isMasked =
                            key -> !SECRET.equals(function.apply(new SanitizableData(null, key, SECRET))
                                    .getValue());

                    assertThat(List.of(
                                    "millrace.target-url",
                                    "millrace.targetOptions.password",
                                    "MILLRACE_JOBS_J_FORMAT_OPTIONS_TOKEN",
                                    JOB + "source.options[sasl.jaas.config]"))
                            .allMatch(isMasked);
                    assertThat(List.of(JOB + "table", "server.port")).noneMatch(isMasked);
                    assertThat(context.getBean(MillraceProperties.class).jobs().toString())
                            .doesNotContain(SECRET);
                });
    }

    private static void assertHealth(Health health, Status expectedStatus, String expectedDetail) {
        assertThat(health.getDetails().toString()).contains(expectedDetail);
        assertThat(health.getStatus()).isEqualTo(expectedStatus);
    }
}
