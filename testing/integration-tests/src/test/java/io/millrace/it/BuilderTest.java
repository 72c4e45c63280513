package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.config.ResolvedJob;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.format.csv.Csv;
import io.millrace.source.kafka.Kafka;
import io.millrace.source.kinesis.Kinesis;
import io.millrace.sql.Expressions;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;

/// Checks that the typed builders of the plugins produce the same job as the equivalent statement.
final class BuilderTest {
    private final JobConfigResolver configResolver =
            new JobConfigResolver(new PluginRegistry(), new SecretResolver(Home.inMemory()));

    @Test
    void kafkaAndCsvBuildersMatchStatement() {
        Job built = Job.builder("j", "t")
                .source(Kafka.topic("localhost:9092", "orders")
                        .partitions(0, 2)
                        .from(LocalDateTime.of(2024, 1, 5, 10, 0))
                        .login("PLAIN", "ann", "secret"))
                .format(Csv.delimitedBy(";")
                        .quotedBy('"')
                        .withoutEscape()
                        .withHeader()
                        .nullIf("-", "?")
                        .encoding(StandardCharsets.ISO_8859_1))
                .columns("a", "b")
                .where(Expressions.parse("a > 0 AND b LIKE 'x%'"))
                .parallel(2)
                .maxErrors(5)
                .maxErrorRatio(0.0001)
                .memoryLimit(1 << 26)
                .timezone(ZoneId.of("Asia/Tokyo"))
                .build();

        assertMatchesStatement(built, """
                COLUMNS (a, b) WHERE a > 0 AND b LIKE 'x%'
                PROPERTIES ('desired_concurrent_number' = '2', 'max_error_number' = '5', 'max_filter_ratio' = '0.00010',
                    'exec_mem_limit' = '67108864', 'timezone' = 'Asia/Tokyo')
                FROM STREAM ('bootstrap.servers' = 'localhost:9092', 'kafka_topic' = 'orders', 'kafka_partitions' = '0,2',
                    'kafka_offsets' = '2024-01-05T10:00', 'security.protocol' = 'SASL_SSL', 'sasl.mechanism' = 'PLAIN',
                    'sasl.username' = 'ann', 'sasl.password' = 'secret',
                    FORMAT = (FIELD_DELIMITER = ';', FIELD_OPTIONALLY_ENCLOSED_BY = '"', ESCAPE = '', PARSE_HEADER = TRUE,
                        NULL_IF = ('-', '?'), ENCODING = 'ISO-8859-1'))""");
    }

    @Test
    void kinesisBuilderMatchesStatement() {
        Job built = Job.builder("j", "t")
                .source(Kinesis.stream("us-east-1", "orders").fromBeginning().login("id", "secret"))
                .build();

        assertMatchesStatement(built, """
                FROM STREAM (TYPE = 'kinesis', 'aws.region' = 'us-east-1', 'kinesis_stream' = 'orders',
                    'kinesis_default_pos' = 'TRIM_HORIZON', 'aws.access_key' = 'id', 'aws.secret_key' = 'secret')""");
    }

    private void assertMatchesStatement(Job built, String clauses) {
        var parsed = (Statement.Create) Script.parse("CREATE ROUTINE LOAD j ON t " + clauses)
                .entries()
                .getFirst()
                .statement();
        Job validated;
        try (ResolvedJob resolved = new JobPluginFactory(configResolver, _ -> Settings.NONE)
                .resolveJob(configResolver.normalize(built), _ -> {})) {
            validated = resolved.job();
        }

        assertThat(validated.toBuilder().properties(Settings.NONE).build())
                .isEqualTo(configResolver.applyDefaults(configResolver.normalize(parsed.job())).toBuilder()
                        .properties(Settings.NONE)
                        .build());
        assertThat(built.properties().values())
                .allSatisfy((key, value) ->
                        assertThat(parsed.job().properties().values()).containsEntry(key, value));
    }
}
