package io.millrace.core.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

final class JobCodecTest {
    private static final String SEED = "20240105";

    @Property(seed = SEED, tries = 300)
    void jobSurvivesRoundTrip(@ForAll("jobs") Job job) {
        String stored = JobCodec.encode(job);

        assertThat(JobCodec.decodeJob(stored)).isEqualTo(job);
        assertThat(stored).matches("[ -~\\n]*");
    }

    @Property(seed = SEED, tries = 100)
    void boundJobSurvivesRoundTrip(@ForAll("jobs") Job job, @ForAll("texts") String id) {
        var definition = new BoundJob(
                job,
                new TableBinding(job.table(), id, job.columns(), job.partitions(), job.partitions(), job.columns()));

        assertThat(JobCodec.decodeBoundJob(JobCodec.encode(definition))).isEqualTo(definition);
    }

    @Property(seed = SEED, tries = 300)
    void settingsSurviveRoundTrip(@ForAll("settings") Settings settings) {
        assertThat(JobCodec.decodeSettings(JobCodec.encode(settings)).values()).isEqualTo(settings.values());
    }

    @Example
    void corruptTextIsReported() {
        String stored =
                JobCodec.encode(Job.builder("j", "t").source("kafka", Map.of()).build());

        assertThat(List.of("", stored.replace("INSERT", "MERGE"), stored + "where=AND\n", stored + "x=\\u12"))
                .allSatisfy(text -> assertThatThrownBy(() -> JobCodec.decodeJob(text))
                        .isInstanceOf(InvalidJobException.class)
                        .hasMessageContaining("corrupt"));
    }

    @Provide
    Arbitrary<Job> jobs() {
        Arbitrary<List<String>> names = texts().list().ofMaxSize(3);
        Arbitrary<PluginConfig> pluginConfigs =
                Combinators.combine(texts(), settings()).as(PluginConfig::new);
        Arbitrary<Job> baseJobs = Combinators.combine(
                        Arbitraries.of("orders", "db.job", " #a=b\\ ", "订单"),
                        Combinators.combine(texts().injectNull(0.5), texts()).as(TableName::new),
                        pluginConfigs,
                        pluginConfigs,
                        texts())
                .as((name, table, source, format, comment) -> Job.builder(name, table)
                        .source(source)
                        .format(format)
                        .comment(comment)
                        .build());
        return Combinators.combine(
                        baseJobs,
                        names,
                        names,
                        Arbitraries.of(WriteMode.class),
                        generateExpressions(3).injectNull(0.2),
                        settings())
                .as((baseJob, columns, partitions, mode, where, properties) -> baseJob.toBuilder()
                        .columns(columns)
                        .partitions(partitions)
                        .mode(mode)
                        .where(where)
                        .precedingFilter(columns.isEmpty() ? null : where)
                        .deleteOn(partitions.isEmpty() ? null : where)
                        .computedColumns(
                                where == null
                                        ? List.of()
                                        : columns.stream()
                                                .map(column ->
                                                        new ComputedColumn(column, Expression.function("f", where)))
                                                .toList())
                        .properties(properties)
                        .build());
    }

    @Provide
    Arbitrary<Settings> settings() {
        Arbitrary<String> keys = Arbitraries.strings().withChars("aB0._ =:#\\é").ofMaxLength(6);
        return Arbitraries.maps(keys, texts().list().ofMaxSize(12)).ofMaxSize(3).map(Settings::new);
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings().withChars("au0 =:#![].\\\t\r\n\0\u0085é日").ofMaxLength(6);
    }

    private Arbitrary<Expression> generateExpressions(int depth) {
        Arbitrary<Expression> leaves = Arbitraries.oneOf(
                texts().map(Expression.ColumnReference::new),
                texts().map(Expression.StringLiteral::new),
                Arbitraries.bigDecimals().map(Expression.NumericLiteral::new),
                Arbitraries.just(new Expression.NullLiteral()));
        if (depth == 0) {
            return leaves;
        }
        return Arbitraries.oneOf(
                leaves,
                generateExpressions(depth - 1)
                        .list()
                        .ofMinSize(1)
                        .ofMaxSize(4)
                        .map(arguments -> new Expression.OperatorCall(
                                switch (arguments.size()) {
                                    case 1 -> Operator.IS_NULL;
                                    case 2 -> Operator.AT_MOST;
                                    default -> Operator.IN;
                                },
                                arguments)));
    }
}
