package io.millrace.source.kinesis;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The value of `kinesis_stream`: a stream's name, or its ARN, which can refer to another account.
///
/// @param arn `null` if only the name is specified
/// @param region the region in the ARN
record StreamId(String name, @Nullable String arn, @Nullable String region) {
    private static final Pattern SYNTAX =
            Pattern.compile("(?:arn:aws[\\w-]*:kinesis:([\\w-]+):\\d{12}:stream/)?([\\w.-]{1,128})");

    static StreamId parse(String text) {
        Matcher parts = SYNTAX.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "expected a single stream name of letters, digits, '.', '_' and '-', or a stream's ARN");
        }
        return new StreamId(parts.group(2), parts.group(1) == null ? null : text, parts.group(1));
    }

    void checkRegion(String clientRegion) {
        if (region != null && !region.equals(clientRegion)) {
            throw new InvalidJobException(
                    "The ARN in kinesis_stream has the region %s, but aws.region is %s."
                            .formatted(region, clientRegion),
                    List.of(Remediation.setOption("To read that stream", AwsConfig.REGION.name(), "'" + region + "'")));
        }
    }
}
