package io.millrace.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.millrace.format.protobuf.ProtobufTarget;
import io.millrace.server.mysql.MySqlTarget;
import io.millrace.source.kinesis.AggregateTarget;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/// The parsers to fuzz. A check may throw the parser's error for invalid input. Any other exception is a finding.
enum FuzzTarget {
    CSV,
    JSON,
    AVRO,
    PROTOBUF,
    ENVELOPE,
    DETECTION,
    VALUE,
    STATEMENT,
    EXPRESSION,
    JOB_FILE,
    AGGREGATE,
    MYSQL;

    void checkInput(byte[] input) {
        switch (this) {
            case CSV -> FormatTarget.checkCsv(new FuzzInput(input));
            case JSON -> FormatTarget.checkJson(new FuzzInput(input));
            case AVRO -> AvroTarget.checkInput(new FuzzInput(input));
            case PROTOBUF -> ProtobufTarget.checkInput(input);
            case ENVELOPE -> EnvelopeTarget.checkEvent(new FuzzInput(input));
            case DETECTION -> FormatTarget.checkDetection(new FuzzInput(input));
            case VALUE -> ValueTarget.checkConversions(new FuzzInput(input));
            case STATEMENT -> StatementTarget.checkScript(input);
            case EXPRESSION -> ExpressionTarget.checkExpression(new FuzzInput(input));
            case JOB_FILE -> JobFileTarget.checkJobFile(input);
            case AGGREGATE -> AggregateTarget.checkAggregate(input);
            case MYSQL -> MySqlTarget.checkInput(input);
        }
    }

    /// Returns valid inputs for the parser. In the resource file, they are separated by a line of `====`.
    List<byte[]> readSeeds() throws IOException {
        String text =
                Resources.toString(Resources.getResource("seeds/" + name().toLowerCase(Locale.ROOT) + ".txt"), UTF_8);
        return Splitter.on("\n====\n")
                .splitToStream(text.stripTrailing())
                .map(seed -> seed.getBytes(UTF_8))
                .toList();
    }
}
