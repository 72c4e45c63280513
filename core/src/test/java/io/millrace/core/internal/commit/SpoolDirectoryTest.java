package io.millrace.core.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.testkit.MemorySink;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SpoolDirectoryTest {
    private static final SplitProgress SOURCE =
            SplitProgress.createInitial(new Split("s"), new Position("0"), Instant.EPOCH);
    private static final SplitProgress REPLAY =
            SplitProgress.createInitial(InternalSplits.REPLAYED, new Position("-"), Instant.EPOCH);

    @TempDir
    Path directory;

    @Test
    void deletesFilesWhenClaimCoversAllSplits() throws IOException {
        assertThat(createFileAndDeleteOrphans(List.of(SOURCE))).doesNotExist();
    }

    /// This happens if a job's first replay starts while a new process is taking over the job.
    @Test
    void keepsFilesWhenSplitWasAddedAfterClaim() throws IOException {
        assertThat(createFileAndDeleteOrphans(List.of(SOURCE, REPLAY))).exists();
    }

    private Path createFileAndDeleteOrphans(List<SplitProgress> storedProgress) throws IOException {
        var spool = new SpoolDirectory(directory, "job-");
        Path file = spool.resolveFile(spool.createFile());
        var ledger = new Ledger(new MemorySink());
        JobRecord.Status running = JobRecord.Status.of(JobRecord.State.RUNNING, Instant.EPOCH);
        var job = new JobRecord(1, "j", JobKind.ROUTINE_LOAD, 0, Instant.EPOCH, running, "", "", null);
        ledger.insertJob(job, storedProgress);
        spool.deleteOrphanedFiles(ledger, ledger.claimSplits(job, null, Set.of(SOURCE.split())));
        return file;
    }
}
