package io.millrace.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ConnectorConfigValidatorTest {
    private static final String BYTE_ARRAY_CONVERTER = "org.apache.kafka.connect.converters.ByteArrayConverter";
    private static final String STATEMENT =
            "CREATE ROUTINE LOAD j ON t FROM KAFKA ('kafka_broker_list' = '127.0.0.1:9092', 'kafka_topic' = 'orders')";

    private final Map<String, String> config = new HashMap<>(Map.of(
            "statement", STATEMENT,
            "topics", "orders",
            "consumer.override.bootstrap.servers", "127.0.0.1:9092",
            "consumer.override.isolation.level", "read_committed",
            "key.converter", BYTE_ARRAY_CONVERTER,
            "value.converter", BYTE_ARRAY_CONVERTER,
            "header.converter", BYTE_ARRAY_CONVERTER));

    @Test
    void validConfigHasNoErrors() {
        assertThat(findErrors()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "topics, payments",
        "consumer.override.bootstrap.servers, 127.0.0.1:9093",
        "consumer.override.isolation.level, read_uncommitted",
        "value.converter, org.apache.kafka.connect.json.JsonConverter",
        "errors.tolerance, all",
        "transforms, filter"
    })
    void settingThatChangesTheDeliveredMessagesIsAnError(String key, String value) {
        config.put(key, value);

        assertThat(findErrors()).containsOnlyKeys(key);
    }

    @Test
    void topicsMatchInAnyOrder() {
        config.put("statement", STATEMENT.replace("'orders'", "'orders,items'"));
        assertThat(findErrors()).containsOnlyKeys("topics");

        config.put("topics", "items, orders");
        assertThat(findErrors()).isEmpty();
    }

    @Test
    void patternRequiresTheSameRegex() {
        config.put("statement", STATEMENT.replace("'kafka_topic' = 'orders'", "'kafka_topic_pattern' = 'shop[.].*'"));
        assertThat(findErrors()).containsOnlyKeys("topics", "topics.regex");

        config.remove("topics");
        config.put("topics.regex", "shop[.].*");
        assertThat(findErrors()).isEmpty();
    }

    @Test
    void patternWithAnotherMeaningInConnectIsAnError() {
        config.put(
                "statement", STATEMENT.replace("'kafka_topic' = 'orders'", "'kafka_topic_pattern' = '[[:alpha:]]+'"));

        assertThatThrownBy(this::findErrors)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("[:alpha:]");
    }

    @Test
    void endOffsetsAreAnError() {
        config.put(
                "statement",
                STATEMENT.replace("'kafka_topic' =", "'kafka_end_offsets' = 'OFFSET_END', 'kafka_topic' ="));

        assertThatThrownBy(this::findErrors)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("kafka_end_offsets");
    }

    @Test
    void orderedJobRequiresFrequentMetadataRefreshes() {
        String key = "consumer.override.metadata.max.age.ms";
        config.put("statement", STATEMENT.replace("ON t", "PROPERTIES ('format' = 'json', 'envelope' = 'debezium')"));
        assertThat(findErrors()).containsOnlyKeys(key);

        config.put(key, "1000");
        assertThat(findErrors()).isEmpty();
    }

    @Test
    void datasourcePropertyIsAnError() {
        config.put("statement", STATEMENT.replace("FROM KAFKA", "PROPERTIES ('datasource' = 'other') FROM KAFKA"));

        assertThatThrownBy(this::findErrors)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("no datasources");
    }

    @Test
    void statementMustBeASingleCreate() {
        config.put("statement", STATEMENT + "; " + STATEMENT);

        assertThatThrownBy(this::findErrors)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("exactly one");
    }

    private Map<String, String> findErrors() {
        return ConnectorConfigValidator.findErrors(
                new ConnectorSettings(config).parseStatement().job(), config);
    }
}
