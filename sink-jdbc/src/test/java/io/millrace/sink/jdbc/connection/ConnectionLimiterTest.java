package io.millrace.sink.jdbc.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.OutageException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class ConnectionLimiterTest {
    private final ConnectionLimiter limiter = new ConnectionLimiter(32);

    @Test
    void eachTableGetsHalfOfTheFreeConnectionsAndTheLedgerKeepsItsReserve() {
        assertThat(Stream.of("a", "b", "c", "d", "e", "f").map(table -> countGrants(requestConnections(table, 36))))
                .containsExactly(14L, 7L, 4L, 2L, 1L, 0L);
        assertThat(countGrants(requestConnections(null, 36))).isEqualTo(4);
    }

    @Test
    void lockTimeoutFailsTheWaitingRequestsAndLimitsTheTableUntilACommit() {
        List<CompletableFuture<Void>> requests = requestConnections("a", 16);

        limiter.recordLockTimeout("a", new OutageException("locked"));

        assertThat(requests.subList(14, 16)).allMatch(CompletableFuture::isCompletedExceptionally);
        requests.subList(0, 14).forEach(_ -> limiter.releaseConnection("a"));
        List<CompletableFuture<Void>> retries = requestConnections("a", 5);
        assertThat(countGrants(retries)).isOne();

        limiter.recordCommit("a");
        limiter.releaseConnection("a");
        assertThat(countGrants(retries)).isEqualTo(5);
    }

    @Test
    void shutdownFailsTheWaitingBatchesButNotTheLedger() {
        List<CompletableFuture<Void>> batches = requestConnections("a", 15);
        List<CompletableFuture<Void>> ledger = requestConnections(null, 19);

        limiter.failKeyedRequests(new OutageException("shutdown"));

        assertThat(batches.getLast()).isCompletedExceptionally();
        assertThat(ledger.getLast()).isNotDone();
    }

    @Test
    void singleConnectionIsGrantedInOrder() {
        var single = new ConnectionLimiter(1);
        assertThat(single.requestConnection("a")).isDone();
        CompletableFuture<Void> ledger = single.requestConnection(null);
        CompletableFuture<Void> table = single.requestConnection("a");

        single.releaseConnection("a");
        assertThat(ledger).isDone();
        assertThat(table).isNotDone();
        single.releaseConnection(null);
        assertThat(table).isDone();
    }

    private List<CompletableFuture<Void>> requestConnections(String key, int count) {
        return Stream.generate(() -> limiter.requestConnection(key))
                .limit(count)
                .toList();
    }

    private static long countGrants(List<CompletableFuture<Void>> requests) {
        return requests.stream().filter(CompletableFuture::isDone).count();
    }
}
