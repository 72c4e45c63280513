package io.millrace.source.kinesis;

import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.sandbox.KinesisSandbox;
import io.millrace.testkit.StreamContract;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.ListShardsResponse;

/// Kinesis adds shards only by closing others. So the stream has two shards from the start, and its listing omits those
/// that the test has not yet added.
final class KinesisContractTest extends StreamContract {
    private final KinesisSandbox kinesis = KinesisSandbox.getShared();
    private final String stream = kinesis.newStream(2);
    private final KinesisSourceFixture fixture = KinesisSourceFixture.of(stream);
    private final List<Split> splits = new CopyOnWriteArrayList<>();

    @Override
    protected Factory<Source> factory() {
        return KinesisPlugin.createFactory(context -> new KinesisSource(
                context, () -> hideUnaddedShards(KinesisClientHandle.of(context.settings())), InstantSource.system()));
    }

    @Override
    protected Settings settings() {
        return fixture.settings();
    }

    @Override
    protected Split addSplit() {
        splits.add(fixture.getSplit(splits.size()));
        return splits.getLast();
    }

    @Override
    protected void append(Split split, String... values) {
        kinesis.send(stream, splits.indexOf(split), values);
    }

    @Override
    protected boolean hasTombstones() {
        return false;
    }

    private KinesisClientHandle hideUnaddedShards(KinesisClientHandle delegate) {
        InvocationHandler handler = (_, method, arguments) -> {
            Object result = method.invoke(delegate.client(), arguments);
            return result instanceof ListShardsResponse all
                    ? all.toBuilder()
                            .shards(all.shards().subList(0, splits.size()))
                            .build()
                    : result;
        };
        Object client =
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {KinesisClient.class}, handler);
        return new KinesisClientHandle((KinesisClient) client, delegate.resources());
    }
}
