package io.millrace.source.kinesis;

import static io.millrace.sandbox.KinesisSandbox.formatShardId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Plugin;
import io.millrace.api.source.Position;
import io.millrace.sandbox.KinesisSandbox;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Invalid settings and their error messages.
final class OptionsTest {
    private final KinesisSandbox kinesis = KinesisSandbox.getShared();
    private final String stream = kinesis.newStream(2);
    private final KinesisSourceFixture fixture = KinesisSourceFixture.of(stream);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kinesis_stream     | a b                  | expected a single stream name
            kinesis_stream     | arn:aws:kinesis:eu-west-1:123456789012:stream/s | set aws.region = 'eu-west-1'
            kinesis_shards     | a,a                  | expected each shard once
            kinesis_shards     | shardId-00000000001  | Did you mean 'shardId-00000000000
            kinesis_shards_pos | EARLIEST             | expected TRIM_HORIZON, LATEST
            kinesis_shards_pos | 2024-13-01 00:00:00  | expected TRIM_HORIZON, LATEST
            kinesis_shards_pos | LATEST,LATEST        | has 2 values, but kinesis_shards is not specified
            kinesis_shards_pos | SHARD_END            | is open
            aws.region         | US East              | expected a region
            aws.endpoint       | ftp://127.0.0.1      | expected a URL
            aws.external_id    | x                    | without aws.role_arn
            aws.secret_key     | two words            | Invalid value for aws.secret_key
            """)
    void invalidValueIsRejected(String key, String value, String message) {
        assertThatThrownBy(fixture.with(key, value)::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"aws.region", "kinesis_stream", "aws.secret_key", "aws.access_key"})
    void aMissingOptionIsNamedBeforeAnyCall(String key) {
        assertThatThrownBy(fixture.without(key)::createSource)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(key);
    }

    @Test
    void streamIsReadByItsArn() {
        kinesis.send(stream, 0, "a");
        KinesisSourceFixture byArn =
                fixture.with("kinesis_stream", "arn:aws:kinesis:us-east-1:000000000000:stream/" + stream);

        assertThat(byArn.readFrom(byArn.resolveStart()).getValues()).containsExactly("a");
    }

    @Test
    void misspelledStreamSuggestsTheNearestName() {
        assertThatThrownBy(fixture.with("kinesis_stream", stream + "x")::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContainingAll("does not exist", kinesis.getEndpoint(), "Did you mean 'stream");
    }

    @Test
    void aSequenceNumberStartsAfterItsRecordAndOnlyInItsShard() {
        kinesis.send(stream, 0, "a", "b");
        Position second =
                fixture.readFrom(fixture.resolveStart()).getMessages().getLast().position();
        KinesisSourceFixture after = fixture.with(
                "kinesis_shards_pos",
                fixture.getDisplayPosition(fixture.getSplit(0), second).last());

        assertThat(fixture.readFrom(
                                after.with("kinesis_shards", formatShardId(0)).resolveStart())
                        .getValues())
                .containsExactly("b");
        assertThatThrownBy(after.with("kinesis_shards", formatShardId(1))::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(
                        "is not a sequence number of " + fixture.getSplit(1).id());
    }

    @Test
    void listingTheOptionsLoadsNoSdkClass() throws Exception {
        var requestedClasses = new CopyOnWriteArrayList<String>();
        URL[] path = Stream.of(KinesisPlugin.class, Plugin.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                requestedClasses.add(name);
                return super.findClass(name);
            }
        }) {
            Class<?> plugin = loader.loadClass(KinesisPlugin.class.getName());
            Object factories =
                    plugin.getMethod("factories").invoke(plugin.getConstructor().newInstance());

            assertThat((List<?>) factories).hasSize(1);
            assertThat(requestedClasses).allMatch(name -> name.startsWith("io.millrace."));
        }
    }
}
