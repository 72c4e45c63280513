package io.millrace.sink.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.Reject;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Split;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.MariaDbSandbox;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// Tests rejected rows whose size is near MariaDB's default `max_allowed_packet`.
final class OversizedRejectTest {
    private static final int MAX_PACKET = 16 << 20;
    private static final Split SPLIT = new Split("s");

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(MariaDbSandbox.getShared().newDatabase());

    @Test
    void skipErrorStoresAPrefixThatIsNeverReplayed() {
        fixture.createJob("name LONGTEXT", "");
        assertThat(fixture.loadUntilFailure("a", "b".repeat(MAX_PACKET + 1), "c"))
                .contains("max_allowed_packet");

        fixture.execute("RESUME ROUTINE LOAD FOR j SKIP ERROR");
        assertThat(fixture.load().rejected()).isOne();

        assertThat(fixture.showJob("REPLAY ROUTINE LOAD ERRORS FOR j")).containsEntry("StillRejected", "1");
        assertThat(fixture.selectRows()).containsExactly("a", "c");
        Reject reject = fixture.getMillrace().rejects("j", 9).getFirst();
        assertThat(reject.location()).isEqualTo("offset 1");
        assertThat(reject.reason()).contains("truncated", "16,777,217 bytes", "max_allowed_packet");
        assertThat(reject.raw().remaining()).isBetween(MAX_PACKET - 10_000, MAX_PACKET);
    }

    @Test
    void everyFieldOfARejectCountsTowardsTheLimit() {
        fixture.createJob("name LONGTEXT", "");
        ByteBuffer small = repeatText("x", 1);
        ByteBuffer large = repeatText("x", 9 << 20);
        // Each byte is escaped as two bytes in the row, and encoded as three in the metadata.
        ByteBuffer quotes = repeatText("'", 9 << 20);
        List<Reject> rejects = List.of(
                createReject("1", large, small, small, small),
                createReject("2", large, null, small, small),
                createReject("3", quotes, small, small, small),
                createReject("4", small, quotes, small, small),
                createReject("5", small, null, quotes, small),
                createReject("6", small, null, small, quotes));
        Ledger ledger = new Ledger(fixture.getMillrace().getDatasources().getTargetSink());
        var claim = ledger.claimSplits(fixture.getMillrace().getJobRecord("j"), null, Set.of(SPLIT));

        ledger.commit(claim, claim.progress(), List.of(), rejects);

        List<Reject> stored = fixture.getMillrace().rejects("j", 9);
        assertThat(stored.stream().map(Reject::isTruncated)).containsExactly(false, false, true, true, true, true);
        assertThat(stored.subList(0, 2).equals(rejects.subList(0, 2))).isTrue();
        assertThat(stored.stream().map(reject -> reject.metadata().offset())).containsOnly(7L);
        assertThat(stored.get(2).raw().remaining()).isBetween(MAX_PACKET / 2 - 10_000, MAX_PACKET / 2);
        assertThat(stored.get(2).header()).isEqualTo(small);
        assertThat(stored.subList(3, 6).stream().map(Reject::raw)).containsOnly(small);
        assertThat(stored.get(5).metadata().key()).isEqualTo(small);
    }

    private static ByteBuffer repeatText(String text, int count) {
        return ByteBuffer.wrap(text.repeat(count).getBytes(UTF_8));
    }

    private static Reject createReject(
            String id, ByteBuffer raw, ByteBuffer formatHeader, ByteBuffer key, ByteBuffer header) {
        var metadata = new MessageMetadata("topic", 0L, 7L, null, key, Map.of("h", header), false);
        return new Reject(
                id, SPLIT, "offset 7", 1, raw, formatHeader, metadata, null, null, "Invalid.", Instant.EPOCH, false);
    }
}
