package io.millrace.api.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

final class LedgerRecordTest {
    private static final Instant NOW = Instant.parse("2030-01-02T03:04:05.006Z");

    private static List<LedgerRecord> listRecords() {
        var split = new Split("ü/0");
        var counters = new LoadCounters(1, 2, 3, 4, 5, 6, 7, 8);
        var status = new JobRecord.Status(
                JobRecord.State.HALTED,
                NOW,
                ErrorCode.INVALID_ROW,
                "reason",
                List.of(Remediation.setOption("purpose", "option", "'value'")),
                split);
        var metadata = new MessageMetadata(
                "topic",
                1L,
                2L,
                NOW,
                ByteBuffer.wrap(new byte[] {0, -1}),
                Map.of("header", ByteBuffer.allocate(0)),
                true);
        return List.of(
                new LedgerRecord.OfJob(
                        new JobRecord(7, "job", JobKind.FILE_LOAD, 3, NOW, status, "current", "original", null)),
                new LedgerRecord.OfName("job", 7),
                new LedgerRecord.OfLease(7, new Lease("owner", NOW, "error")),
                new LedgerRecord.OfProgress(
                        7,
                        new SplitProgress(
                                split,
                                new Position("9"),
                                counters,
                                new SplitProgress.ErrorWindow(NOW, 10, 11),
                                true,
                                "pending",
                                Map.of("field", 12L),
                                Map.of("table", counters),
                                "order"),
                        "token"),
                new LedgerRecord.OfReject(
                        7,
                        new Reject(
                                "1",
                                split,
                                "offset 2",
                                3,
                                ByteBuffer.wrap(new byte[] {-1}),
                                ByteBuffer.allocate(1),
                                metadata,
                                "table",
                                "column",
                                "reason",
                                NOW,
                                true)),
                new LedgerRecord.OfReject(
                        7,
                        new Reject(
                                "2",
                                split,
                                "",
                                0,
                                ByteBuffer.allocate(0),
                                null,
                                MessageMetadata.NONE,
                                null,
                                null,
                                "",
                                NOW,
                                false)));
    }

    @Test
    void encodingIsARoundTrip() {
        assertThat(listRecords())
                .allSatisfy(record ->
                        assertThat(LedgerRecord.decode(record.encode())).isEqualTo(record));
    }

    /// Targets store these bytes, so every later release must read them.
    @Test
    void decodesFormat1() throws IOException {
        assertThat(Files.readAllLines(Path.of("src/test/resources/ledger-records-format-1.txt")))
                .map(line -> LedgerRecord.decode(Base64.getDecoder().decode(line)))
                .isEqualTo(listRecords());
    }

    @Test
    void truncatedRecordIsReportedAsCorrupt() {
        for (LedgerRecord record : listRecords()) {
            byte[] bytes = record.encode();
            for (int length = 0; length < bytes.length; length++) {
                byte[] prefix = Arrays.copyOf(bytes, length);
                assertThatThrownBy(() -> LedgerRecord.decode(prefix))
                        .isInstanceOf(MillraceException.class)
                        .hasMessageContaining("corrupt");
            }
        }
    }

    @Test
    void laterFormatIsRejected() {
        byte[] bytes =
                ByteBuffer.wrap(listRecords().getFirst().encode()).putLong(99).array();
        assertThatThrownBy(() -> LedgerRecord.decode(bytes)).hasMessageContainingAll("format 99", "Upgrade Millrace");
    }

    @Test
    void queryRangeContainsOnlyTheSelectedKeys() {
        var keys = new TreeMap<String, String>();
        for (long jobId : List.of(1L, 2L, 10L, 20L)) {
            for (String id : List.of("a", "ab", "b", "\uffff")) {
                keys.put(new LedgerKey(LedgerKey.Kind.REJECT, jobId, id).encode(), jobId + id);
            }
        }
        Function<LedgerQuery, Collection<String>> select =
                query -> keys.subMap(query.getStartKey(), query.getEndKey()).values();
        LedgerQuery query = LedgerQuery.ofJob(LedgerKey.Kind.REJECT, 2);

        assertThat(select.apply(query)).containsExactly("2a", "2ab", "2b", "2\uffff");
        assertThat(select.apply(query.withPage("a", 9))).containsExactly("2ab", "2b", "2\uffff");
        assertThat(select.apply(query.withIds(Set.of("a")))).containsExactly("2a");
        assertThat(select.apply(LedgerQuery.ofKind(LedgerKey.Kind.PROGRESS))).isEmpty();
    }
}
