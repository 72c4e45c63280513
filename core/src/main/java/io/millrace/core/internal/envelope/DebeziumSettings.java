package io.millrace.core.internal.envelope;

import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.core.internal.envelope.EnvelopeOptions.DecimalEncoding;
import io.millrace.core.internal.envelope.EnvelopeOptions.EpochUnit;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.util.Map;

/// The options of a job that reads Debezium's events.
record DebeziumSettings(
        boolean isFlattened,
        boolean isProtobuf,
        boolean preservesOrder,
        ColumnOverrides<EpochUnit> timeUnits,
        ColumnOverrides<DecimalEncoding> decimalEncodings,
        ColumnOverrides<BinaryEncoding> binaryEncodings) {
    static DebeziumSettings of(Job job) {
        Settings settings = job.format().settings();
        return new DebeziumSettings(
                settings.find(EnvelopeOptions.FLATTENED).orElse(false),
                job.format().type().equals("protobuf"),
                job.properties().get(JobOptions.PRESERVE_SOURCE_ORDER),
                getOverrides(settings, EnvelopeOptions.TIME_UNIT),
                getOverrides(settings, EnvelopeOptions.DECIMAL_ENCODING),
                getOverrides(settings, EnvelopeOptions.BINARY_ENCODING));
    }

    private static <T> ColumnOverrides<T> getOverrides(Settings settings, Option<ColumnOverrides<T>> option) {
        return settings.find(option).orElse(new ColumnOverrides<>(Map.of()));
    }
}
