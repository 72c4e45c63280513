package io.millrace.core.internal.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.internal.envelope.TransactionMetadata.Sequence;
import io.millrace.core.job.EnvelopeType;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class EventOrderParserTest {
    private static final String SERVER_UUID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    @Test
    void postgresOrdersByCommitBeforeLsn() {
        assertThat(parsePostgres("[\"100\",\"150\"]", 1, 1).isBefore(parsePostgres("[\"200\",\"120\"]", 2, 1)))
                .isTrue();
    }

    @Test
    void postgresTransactionKeepsItsOrderWhenARestartChangesThePrecedingCommit() {
        SourcePosition original = parsePostgres("[null,\"150\"]", 1, 1);

        assertThat(original.compareOrder(parsePostgres("[\"140\",\"150\"]", 1, 1)))
                .isZero();
        assertThat(original.isBefore(parsePostgres("[\"140\",\"160\"]", 1, 1))).isTrue();
    }

    @Test
    void postgresTransactionsWithTheSamePrecedingCommitAreOrderedByTime() {
        assertThat(parsePostgres("[\"100\",\"150\"]", 1, 1).isBefore(parsePostgres("[\"100\",\"120\"]", 2, 2)))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0-1-9|0-2-10",
                SERVER_UUID + ":9|" + SERVER_UUID + ":10",
                "file=my-bin.999999,pos=900|file=my-bin.1000000,pos=4"
            })
    void binlogEndIsBetweenItsChangesAndTheNextTransaction(String id, String nextId) {
        Sequence end = parseDebezium(Map.of(OrderField.MARKER_STATUS, "END", OrderField.MARKER_ID, id))
                .transaction()
                .sequence();

        assertThat(end.compareOrder(parseBinlogSequence(id))).isPositive();
        assertThat(end.compareOrder(parseBinlogSequence(nextId))).isNegative();
    }

    @ParameterizedTest
    @ValueSource(strings = {"[]", ",", "[\"1\",null]", "[\"1\",\"99999999999999999999\"]", "[\"1\",\"x\"]"})
    void malformedSequenceIsNoPosition(String sequence) {
        assertThat(parsePostgres(sequence, 1, 1)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ":", "file=", "00000025:00000d08:0025", "0a001b00"})
    void endOfAnotherConnectorHasNoOrder(String id) {
        assertThat(parseDebezium(Map.of(OrderField.MARKER_STATUS, "END", OrderField.MARKER_ID, id)))
                .isEqualTo(EventOrder.NONE);
    }

    @Test
    void negativeBinlogOffsetIsNoPosition() {
        assertThat(parseDebezium(Map.of(
                        OrderField.OPERATION,
                        "c",
                        OrderField.BINLOG_FILE,
                        "binlog.000001",
                        OrderField.BINLOG_OFFSET,
                        "-57")))
                .isEqualTo(EventOrder.NONE);
    }

    @Test
    void maxwellHasAPositionOnlyIfItIsPresent() {
        var fields = Map.of(OrderField.MAXWELL_TYPE, "insert", OrderField.MAXWELL_POSITION, "master.000006:800911");

        assertThat(new EventOrderParser(EnvelopeType.MAXWELL, fields::get)
                        .parseOrder()
                        .position())
                .isEqualTo(new SourcePosition(6, 800_911, 0, 0, 0, Long.MAX_VALUE));
        assertThat(new EventOrderParser(EnvelopeType.MAXWELL, _ -> null).parseOrder())
                .isEqualTo(EventOrder.NONE);
    }

    private static SourcePosition parsePostgres(String sequence, long transactionId, long timeMillis) {
        return parseDebezium(Map.of(
                        OrderField.OPERATION,
                        "c",
                        OrderField.SEQUENCE,
                        sequence,
                        OrderField.POSTGRES_TRANSACTION_ID,
                        Long.toString(transactionId),
                        OrderField.SOURCE_TIME,
                        Long.toString(timeMillis)))
                .position();
    }

    private static Sequence parseBinlogSequence(String id) {
        return parseDebezium(Map.of(
                        OrderField.OPERATION,
                        "c",
                        OrderField.BINLOG_FILE,
                        "binlog.000001",
                        OrderField.TRANSACTION_ID,
                        id))
                .transaction()
                .sequence();
    }

    private static EventOrder parseDebezium(Map<OrderField, String> fields) {
        return new EventOrderParser(EnvelopeType.DEBEZIUM, fields::get).parseOrder();
    }
}
