package io.millrace.source.kinesis;

import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.api.Plugin;
import io.millrace.api.source.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/// Provides the `kinesis` source. Listing its options loads no class of the AWS SDK.
public final class KinesisPlugin implements Plugin {
    /// For [java.util.ServiceLoader], and for applications that register plugins explicitly.
    public KinesisPlugin() {}

    @Override
    public List<Factory<?>> factories() {
        // A constructor reference would link the source's class eagerly.
        return List.of(createFactory(context -> new KinesisSource(context)));
    }

    static Factory<Source> createFactory(Function<Context, Source> sourceConstructor) {
        var options = new ArrayList<Option<?>>(StreamSubscription.OPTIONS);
        options.add(FetchRateController.POLL_INTERVAL);
        options.addAll(AwsConfig.OPTIONS);
        return new Factory<>(Source.class, "kinesis", options, sourceConstructor);
    }
}
