package io.millrace.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;

/// Reads a target's balances continuously, on its own thread.
final class BalanceReader implements AutoCloseable {
    /// The second column distinguishes the states that have the same total.
    private static final String QUERY = """
            SELECT sum(balance), sum(id * balance)
            FROM (SELECT id, balance FROM accounts UNION ALL SELECT id, balance FROM branches) balances""";

    private final String name;
    private final FutureTask<Set<List<Long>>> task;
    private volatile boolean isClosed;

    BalanceReader(String name, ShopDatabase target) {
        this.name = name;
        task = new FutureTask<>(() -> readUntilClosed(target));
        Thread.ofPlatform().daemon().start(task);
    }

    /// Stops reading, and asserts that the balances have changed but their total has not.
    void assertConstantTotal() throws Exception {
        close();
        assertThat(task.get())
                .as("the balances that were read in %s", name)
                .hasSizeGreaterThan(1)
                .extracting(List::getFirst)
                .containsOnly(ShopWorkload.TOTAL_BALANCE);
    }

    @Override
    public void close() {
        isClosed = true;
    }

    private Set<List<Long>> readUntilClosed(ShopDatabase target) throws SQLException, InterruptedException {
        var states = new HashSet<List<Long>>();
        try (Connection connection = target.openConnection()) {
            while (!isClosed) {
                states.add(ShopDatabase.queryLongs(connection, QUERY));
                Thread.sleep(20);
            }
        }
        return states;
    }
}
