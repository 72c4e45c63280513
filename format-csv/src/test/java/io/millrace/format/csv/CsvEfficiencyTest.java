package io.millrace.format.csv;

import static io.millrace.format.csv.CsvFixture.QUOTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Decoding copies no plain field, allocates no memory per row, and takes linear time.
final class CsvEfficiencyTest {
    @Test
    void fieldsWithoutEscapesAreSlicesOfTheMessage() {
        byte[] message = " 1 ,\"a,b\",\"c\"\"d\",e\\tf".getBytes(UTF_8);
        var counts = new CountingFields(4, message);

        QUOTED.with("TRIM_SPACE", "TRUE").createFormat().open(counts).decode(message, 0, message.length);

        assertThat(counts.sliceCount).isEqualTo(2);
    }

    @Test
    void validRowsAllocateNoMemory() {
        int messageCount = 100_000;
        byte[] message = "1,\"a,b\",\"c\"\"d\",e\\tf,\\N,NA\r\n".getBytes(UTF_8);
        var counts = new CountingFields(6, message);
        Decoder decoder = QUOTED.with("NULL_IF", "NA").createFormat().open(counts);
        var threadBean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        decoder.decode(message, 0, message.length);

        long initialBytes = threadBean.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < messageCount; i++) {
            decoder.decode(message, 0, message.length);
        }
        long allocatedBytes = threadBean.getCurrentThreadAllocatedBytes() - initialBytes;

        assertThat(counts.rowCount).isEqualTo(messageCount + 1);
        assertThat(allocatedBytes / messageCount).as("bytes per message").isZero();
    }

    /// Scanning the entire message for each row would take quadratic time.
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "GBK"})
    void everyRowOfAHugeMessageCanBeLocated(String encoding) {
        int rowCount = 200_000;
        byte[] message = "a row in a huge message\n".repeat(rowCount).getBytes(UTF_8);

        List<Origin> origins =
                QUOTED.with("ENCODING", encoding).decode(1, message).getOrigins();

        assertThat(origins.getLast().line()).isEqualTo(rowCount);
        assertThat(origins.getLast().raw()).asString(UTF_8).isEqualTo("a row in a huge message");
    }

    @Test
    void millionUnclosedQuotesAreOneInvalidRow() {
        assertThat(QUOTED.decode(2, "\"a,\n".repeat(1_000_000)).getRows()).hasSize(1);
    }

    private static final class CountingFields implements Fields {
        private final List<String> names;
        private final byte[] message;
        private int sliceCount;
        private int rowCount;

        CountingFields(int fieldCount, byte[] message) {
            this.names = CsvFixture.createFieldNames(fieldCount);
            this.message = message;
        }

        @Override
        public List<String> names() {
            return names;
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // A slice is a part of the same array instance.
        public void text(int fieldIndex, byte[] utf8, int startIndex, int endIndex) {
            sliceCount += utf8 == message ? 1 : 0;
        }

        @Override
        public void endRow(Origin origin) {
            rowCount++;
        }

        @Override
        public void badRow(Origin origin, String reason) {
            throw new AssertionError(reason);
        }
    }
}
