package io.millrace.source.kinesis;

import io.millrace.api.PluginDescriptor;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;

/// Configures a Kinesis data stream as the source of a job. By default, reading starts at the end of the stream.
public record Kinesis(Settings settings) implements PluginDescriptor<Source> {
    /// The stream with a `name` or an ARN in a `region` such as `us-east-1`, accessed with the default credentials
    /// provider chain.
    public static Kinesis stream(String region, String name) {
        return new Kinesis(Settings.NONE)
                .option(AwsConfig.REGION.name(), region)
                .option(StreamSubscription.STREAM.name(), name);
    }

    public Kinesis fromBeginning() {
        return option(StreamSubscription.DEFAULT_POSITION.name(), "TRIM_HORIZON");
    }

    public Kinesis login(String accessKey, String secretKey) {
        return option(AwsConfig.ACCESS_KEY.name(), accessKey).option(AwsConfig.SECRET_KEY.name(), secretKey);
    }

    /// Sets the option `key`, as the `FROM` clause does.
    public Kinesis option(String key, String... values) {
        return new Kinesis(settings.with(key, values));
    }

    @Override
    public String type() {
        return "kinesis";
    }
}
