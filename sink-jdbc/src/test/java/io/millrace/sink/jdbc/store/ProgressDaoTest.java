package io.millrace.sink.jdbc.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ProgressDaoTest {
    @Test
    void commitWritesOnlyTheAnchorAndTheChangedSplits(@TempDir Path directory) {
        try (var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory))) {
            fixture.createJob("id INT", "");
            Ledger ledger = new Ledger(fixture.getMillrace().getDatasources().getTargetSink());
            JobRecord job = ledger.listJobs().getFirst();
            List<SplitProgress> initialProgress = IntStream.range(0, 1_200)
                    .mapToObj(index ->
                            SplitProgress.createInitial(new Split("p" + index), new Position("0"), Instant.EPOCH))
                    .toList();
            ledger.addSplits(job, initialProgress);
            SplitClaim claim = ledger.claimSplits(
                    job, null, SplitProgress.toPositions(initialProgress).keySet());
            fixture.execute("CREATE TABLE updates (split TEXT)");
            fixture.execute("""
                    CREATE TRIGGER log_update AFTER UPDATE ON millrace_progress
                    BEGIN INSERT INTO updates VALUES (new.split); END""");
            var progress = new ArrayList<>(claim.progress());
            progress.set(1_100, progress.get(1_100).withNextPosition(new Position("1")));

            var _ = ledger.commit(claim, progress, List.of(), List.of());

            assertThat(fixture.queryRows("SELECT split FROM updates")).containsExactly("p0", "p1100");
            assertThat(ledger.readProgress(job.id(), Set.of(new Split("p1100"), new Split("missing"))))
                    .containsExactly(progress.get(1_100));
        }
    }
}
