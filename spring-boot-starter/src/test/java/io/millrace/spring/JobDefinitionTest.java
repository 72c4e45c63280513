package io.millrace.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import io.millrace.api.source.Source;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.monitoring.JobReport;
import io.millrace.testkit.MemorySource;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

final class JobDefinitionTest extends StarterTestBase {
    private static final String YAML = """
            millrace.jobs.load_t:
              table: t
              columns: [id, raw]
              computed-columns:
                - name = concat(shout(raw), '=')
              where: id > 1
              properties.max_error_number: 5
              source:
                type: memory
                options:
                  sasl.password: ${file:PASSWORD_FILE}
                  topic_names: [a, "b,c"]
              format.options.FIELD_DELIMITER: ","
            """;

    @Test
    void yamlDefinesJobThatCallsFunctionBean() throws IOException {
        source.append("s", "1,a", "2,b", "x,c");

        createYamlApplication().run(context -> {
            waitForRows("2,b!=");

            assertThat(sourceSettings.get().values())
                    .containsEntry("sasl.password", List.of(SECRET))
                    .containsEntry("topic_names", List.of("a", "b,c"));
            assertThat(context.getBean(Millrace.class).getJobRecord("load_t").definition())
                    .contains(directory.resolve("password").toString())
                    .doesNotContain(SECRET);
        });
    }

    @Test
    void environmentVariableOverridesJobWithoutDuplicatingIt() throws IOException {
        source.append("s", "1,a", "2,b", "3,c");
        var variables = new SystemEnvironmentPropertySource(
                StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
                Map.of(
                        "MILLRACE_JOBS_LOADT_WHERE",
                        "id > 2",
                        "MILLRACE_JOBS_LOADT_PROPERTIES_MAXERRORNUMBER",
                        "7",
                        "MILLRACE_OPTS",
                        "-Xmx1g"));

        createYamlApplication()
                .withInitializer(
                        context -> context.getEnvironment().getPropertySources().addFirst(variables))
                .run(context -> {
                    assertThat(context).hasNotFailed();
                    waitForRows("3,c!=");

                    assertThat(context.getBean(Millrace.class).getReporter().listReports(_ -> true, _ -> {}))
                            .singleElement()
                            .satisfies(report -> assertThat(
                                            report.job().properties().getValues("max_error_number"))
                                    .containsExactly("7"))
                            .returns("load_t", JobReport::getName);
                });
    }

    @Test
    void scriptAndJobBeanBothRunWithSourceOfPluginBean() throws IOException {
        var otherSource = new MemorySource();
        otherSource.append("s", "2\tbean");
        source.append("s", "1\tscript");
        Plugin plugin = () -> List.of(new Factory<>(Source.class, "other", List.of(), _ -> otherSource));

        application
                .withPropertyValues(writeScript("CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'memory');"))
                .withBean(Plugin.class, () -> plugin)
                .withBean(
                        Job.class,
                        () -> Job.builder("k", "t").source("other", Map.of()).build())
                .run(_ -> waitForRows("1,script", "2,bean"));
    }

    @Test
    void changedDefinitionKeepsProgressAndSecretIsRestored() {
        ApplicationContextRunner withJob = application
                .withPropertyValues(JOB_PROPERTIES)
                .withPropertyValues(JOB + "source.options.sasl.password=" + SECRET);
        source.append("s", "1\ta");
        withJob.run(_ -> waitForRows("1,a"));

        source.append("s", "2\tb");
        withJob.run(_ -> waitForRows("1,a", "2,b"));

        source.append("s", "3\tc", "4\td");
        withJob.withPropertyValues(JOB + "where=id <> 3").run(_ -> waitForRows("1,a", "2,b", "4,d"));

        assertStartupFails(withJob.withPropertyValues("millrace.create-mode=fail"), "exists with another definition");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            source.password=hunter2;                       load_t.source.password
            wehre=id > 1;                                  load_t.wehre
            wehre=id > 1;                                  Did you mean 'where'?
            columns[0]=name = upper(raw);                  Move it to computed-columns
            mode=upsert;                                   Specify one of [INSERT, IGNORE, REPLACE]
            where=id >;                                    millrace.jobs.load_t: where:
            where=missing(id);                             the function 'missing' does not exist
            computed-columns[0]=upper(name);               is not an assignment
            source.options.sasl.pasword=hunter2;           Unknown option 'sasl.pasword'
            source.options.sasl.password=hunter2${absent}; has a placeholder that cannot be resolved
            source.options.sasl.password=${env:ABSENT_1};  environment variable 'ABSENT_1'
            source.type=kafka;                             'kafka'
            source.type=kafka;                             io.millrace:millrace-source-NAME
            table=absent;                                  absent
            """)
    void invalidPropertyFailsStartupWithoutSecret(String property, String expectedText) {
        assertStartupFails(
                application.withPropertyValues(JOB_PROPERTIES).withPropertyValues(JOB + property), expectedText);
    }

    @Test
    void invalidScriptFailsStartup() throws IOException {
        assertStartupFails(
                application.withPropertyValues("millrace.scripts=classpath:absent.sql"),
                "absent.sql",
                "cannot be read");
        assertStartupFails(
                application.withPropertyValues(
                        writeScript("CREATE ROUTINE LOAD j ON t FROM STREAM ('sasl.password' = 'hunter2' x)")),
                "jobs.sql");
        assertStartupFails(
                application
                        .withPropertyValues(JOB_PROPERTIES)
                        .withPropertyValues(
                                writeScript("CREATE ROUTINE LOAD load_t ON t FROM STREAM (TYPE = 'memory')")),
                "declared twice",
                "jobs.sql, line 1",
                "millrace.jobs.load_t");
    }

    private ApplicationContextRunner createYamlApplication() throws IOException {
        String yaml = YAML.replace(
                "PASSWORD_FILE",
                Files.writeString(directory.resolve("password"), SECRET).toString());
        PropertySource<?> properties = new YamlPropertySourceLoader()
                .load("application.yaml", new ByteArrayResource(yaml.getBytes(UTF_8)))
                .getFirst();
        return application
                .withInitializer(
                        context -> context.getEnvironment().getPropertySources().addLast(properties))
                .withBean(
                        SqlFunction.class,
                        () -> SqlFunction.declare("shout(text)", "")
                                .withParameters(ValueType.TEXT)
                                .returning(ValueType.TEXT, arguments -> arguments.getString(0) + "!"));
    }

    /// Returns the property that selects the script.
    private String writeScript(String text) throws IOException {
        return "millrace.scripts=file:" + Files.writeString(directory.resolve("jobs.sql"), text);
    }
}
