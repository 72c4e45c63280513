package io.millrace.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Option;
import io.millrace.api.Plugin;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Option validation, which needs no broker.
final class OptionsTest {
    private final KafkaSourceFixture fixture = KafkaSourceFixture.of("127.0.0.1:9", "t");

    @Test
    void isFoundByTheServiceLoader() {
        assertThat(ServiceLoader.load(Plugin.class))
                .flatMap(Plugin::factories)
                .map(Factory::name)
                .containsExactly("kafka");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bootstrap.servers", "kafka_topic"})
    void namesAMissingOption(String key) {
        assertRejected(fixture.without(key), "'" + key + "' is missing");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            bootstrap.servers        | broker           | expected host:port
            bootstrap.servers        | broker:70000     | expected a port
            kafka_topic              | a,,b             | expected topic names of letters
            kafka_topic              | shop.*           | use kafka_topic_pattern
            kafka_topic              | a, b, a          | expected each topic once
            kafka_topic_pattern      | t.*              | either kafka_topic or kafka_topic_pattern
            kafka_topic_pattern      | (?!a).*          | expected RE2 syntax
            kafka_topic_pattern      | (a{999}){999}    | after expanding each {n}
            kafka_partitions         | other-1          | but the job reads only topic 't'
            kafka_partitions         | *                | such as orders-3 or orders-*
            kafka_partitions         | 0,,1             | list of non-negative integers
            kafka_partitions         | -1               | list of non-negative integers
            kafka_partitions         | 1,0,1            | expected each partition once
            kafka_offsets            | earliest         | expected OFFSET_BEGINNING
            kafka_offsets            | -2               | expected OFFSET_BEGINNING
            kafka_offsets            | 1,2              | 2 values, but kafka_partitions is not specified
            security.protocol        | tls              | expected PLAINTEXT, SSL
            security.protocol        | sasl_ssl         | SASL_SSL requires either
            sasl.username            | ann              | security.protocol is PLAINTEXT
            max.poll.records         | many             | 'many' for max.poll.records: expected a value of type INT
            max.poll.records         | 0                | '0' for max.poll.records: the valid values are [1,...]
            max.pol.records          | 5                | Did you mean 'max.poll.records'?
            kafka_offset             | 5                | Did you mean 'kafka_offsets'?
            auto.offset.reset        | earliest         | auto.offset.reset: a reset skips messages
            enable.auto.commit       | true             | enable.auto.commit: progress is committed with the rows
            isolation.level          | read_uncommitted | isolation.level: aborted transactions
            allow.auto.create.topics | true             | must not be created
            value.deserializer       | com.example.Avro | value.deserializer: the job's FORMAT
            interceptor.classes      | com.example.Drop | can drop messages
            """)
    void rejectsInvalidValueWithReason(String key, String value, String reason) {
        assertRejected(fixture.with(key, value), reason);
    }

    @Test
    void requiresAnOffsetForEachListedPartition() {
        assertRejected(
                fixture.with("kafka_partitions", "0,1,2").with("kafka_offsets", "5,6"),
                "2 values, but kafka_partitions has 3");
    }

    @Test
    void requiresAPasswordAndAPasswordMechanism() {
        KafkaSourceFixture sasl = fixture.with("security.protocol", "SASL_SSL").with("sasl.username", "ann");

        assertRejected(sasl, "'sasl.password' is missing");
        assertRejected(
                sasl.with("sasl.password", "x").with("sasl.mechanism", "GSSAPI"), "'GSSAPI' does not use a password");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Module required password=\"open\"sesame;", "Module sesame;", "sesame"})
    void omitsInvalidJaasTextFromTheError(String jaas) {
        assertThatThrownBy(fixture.with("security.protocol", "SASL_SSL").with("sasl.jaas.config", jaas)::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("sasl.jaas.config")
                .hasMessageNotContaining("sesame")
                .hasNoCause();
    }

    @Test
    void declaresPasswordsSecret() {
        assertThat(KafkaSourceFixture.createFactory().options())
                .filteredOn(Option::isSecret)
                .map(Option::name)
                .contains("sasl.password", "sasl.jaas.config", "ssl.key.password", "ssl.keystore.key")
                .doesNotContain("sasl.username", "ssl.truststore.location");
    }

    @Test
    void declaresWhichOptionsChangePositions() {
        assertThat(KafkaSourceFixture.createFactory().options())
                .filteredOn(option -> option.alterEffect() != Option.AlterEffect.NONE)
                .map(option -> option.name() + " " + option.alterEffect())
                .containsExactly("kafka_partitions SPLIT_FILTER", "kafka_offsets START_POSITION");
    }

    @ParameterizedTest
    @CsvSource({
        "t-0, true, false",
        "t-1, true, true",
        "t-1-1, false, false",
        "t-01, false, false",
        "t--1, false, false",
        "t-, false, false",
        "T-1, false, false",
        "tt-1, false, false",
        "1, false, false",
        "t-99999999999, false, false",
        "(replayed), false, false"
    })
    void coversItsOwnPartitionsOnly(String id, boolean isCoveredByDefault, boolean isCoveredByList) {
        try (Source all = fixture.createSource();
                Source listed = fixture.with("kafka_partitions", "1,2").createSource()) {
            assertThat(all.covers(new Split(id))).isEqualTo(isCoveredByDefault);
            assertThat(listed.covers(new Split(id))).isEqualTo(isCoveredByList);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sasl.password", "sasl.jaas.config"})
    void formatsPositionsWithEverySecretRedacted(String credentialKey) {
        KafkaSourceFixture redacted = fixture.with("security.protocol", "SASL_SSL");
        for (Option<?> option : KafkaSourceFixture.createFactory().options()) {
            redacted = option.isSecret() ? redacted.with(option.name(), "******") : redacted;
        }
        redacted = credentialKey.equals("sasl.password")
                ? redacted.without("sasl.jaas.config").with("sasl.username", "ann")
                : redacted.without("sasl.password");

        try (Source source = redacted.createSource()) {
            var split = new Split("t-3");
            assertThat(source.covers(split)).isTrue();
            assertThat(((Gauge) source).mark(split, new KafkaPosition(42, 0, Uuid.ONE_UUID).encode()))
                    .isEqualTo(new Gauge.Mark("3", "41", "42"));
        }
    }

    @Test
    void passesTheClientsKeysThrough() {
        KafkaSourceFixture tuned =
                fixture.with("max.poll.records", "7").with("client.rack", "a").with("enable.auto.commit", "FALSE");

        assertThat(createConsumerConfig(tuned, 1 << 20, 1))
                .containsEntry("max.poll.records", "7")
                .containsEntry("client.rack", "a")
                .containsEntry("enable.auto.commit", "false")
                .doesNotContainKey("kafka_topic");
    }

    @Test
    void dividesTheBufferAmongTheLeaders() {
        assertThat(createConsumerConfig(fixture, 6 << 20, 6))
                .containsEntry("fetch.max.bytes", 1 << 20)
                .containsEntry("max.partition.fetch.bytes", 1 << 20);
        assertThat(createConsumerConfig(fixture, Long.MAX_VALUE, 1))
                .containsEntry("fetch.max.bytes", 32 << 20)
                .containsEntry("max.partition.fetch.bytes", 4 << 20);
    }

    @ParameterizedTest
    @CsvSource({
        "t-0, 17, is not a valid Kafka position",
        "t-0, a:b:c, is not a valid Kafka position",
        "u-0, 17, not a partition of"
    })
    void rejectsAnotherSourcesProgress(String split, String token, String reason) {
        assertThatThrownBy(() -> fixture.readFrom(Map.of(new Split(split), new Position(token))))
                .isExactlyInstanceOf(MillraceException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void readsNoMessagesWithoutSplits() {
        assertThat(fixture.readFrom(Map.of()).getValues()).isEmpty();
    }

    private static Map<String, Object> createConsumerConfig(
            KafkaSourceFixture fixture, long totalFetchBytes, int leaderCount) {
        return new ClientSettings(fixture.settings()).createConsumerConfig(totalFetchBytes, leaderCount);
    }

    private static void assertRejected(KafkaSourceFixture fixture, String reason) {
        assertThatThrownBy(fixture::createSource)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(reason);
    }
}
