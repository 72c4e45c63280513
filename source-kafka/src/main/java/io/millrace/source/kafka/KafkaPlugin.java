package io.millrace.source.kafka;

import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.api.Plugin;
import io.millrace.api.source.Source;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/// Provides the `kafka` source.
public final class KafkaPlugin implements Plugin {
    private final LoginRetryPolicy.History loginHistory = new LoginRetryPolicy.History(InstantSource.system());

    /// For [java.util.ServiceLoader], and for applications that register plugins explicitly.
    public KafkaPlugin() {}

    @Override
    public List<Factory<?>> factories() {
        return List.of(createFactory(loginHistory));
    }

    static Factory<Source> createFactory(LoginRetryPolicy.History loginHistory) {
        var options = new ArrayList<Option<?>>();
        options.add(BrokerAddress.BOOTSTRAP_SERVERS);
        options.addAll(TopicSubscription.OPTIONS);
        options.addAll(SaslConfig.OPTIONS);
        options.addAll(PemSslConfig.OPTIONS);
        options.addAll(ClientOptions.listUndeclaredOptions(options));
        return new Factory<>(
                Source.class,
                "kafka",
                options,
                context -> new KafkaSource(context, new LoginRetryPolicy(context, loginHistory)));
    }
}
