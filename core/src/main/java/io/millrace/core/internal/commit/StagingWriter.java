package io.millrace.core.internal.commit;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.job.JobOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Writes the rows of a batch for an outlet to files.
final class StagingWriter implements SinkWriter<Chunk> {
    private final Outlet outlet;
    private final WritePlan plan;

    private final SpoolDirectory spool;

    private final long maxRowCount;
    private final long maxSizeBytes;
    private final List<PendingCommit.StagedFile> stagedFiles = new ArrayList<>();

    /// The files that the ledger does not reference, which a rollback deletes.
    private final List<String> unrecordedFileNames = new ArrayList<>();

    private Outlet.@Nullable Packer packer;
    private long rowCount;

    StagingWriter(Outlet outlet, WritePlan plan, SpoolDirectory spool) {
        this.outlet = outlet;
        this.plan = plan;

        this.spool = spool;

        maxRowCount = plan.properties().get(JobOptions.MAX_BATCH_ROWS);
        maxSizeBytes = plan.properties().get(JobOptions.MAX_BATCH_SIZE);
    }

    @Override
    public void write(Chunk chunk) {
        tryWrite(chunk, 0, chunk.size()).ifPresent(error -> {
            throw new RowRejectedException(error.reason(), null);
        });
    }

    /// The target receives no row before the commit, so only the outlet can reject one here.
    @Override
    public Optional<RowError> tryWrite(Chunk chunk, int start, int end) {
        Optional<RowError> error = outlet.findRowError(plan, chunk, start, end);
        if (error.isPresent()) {
            return error;
        }
        try {
            for (int row = start; row < end; row++) {
                if (packer != null && !packer.canAdd(chunk, row)) {
                    finishFile();
                }
                if (packer == null) {
                    unrecordedFileNames.add(spool.createFile());
                    packer = outlet.pack(plan, spool.resolveFile(unrecordedFileNames.getLast()));
                }
                packer.add(chunk, row);
                if (++rowCount >= maxRowCount || packer.size() >= maxSizeBytes) {
                    finishFile();
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            throw SpoolDirectory.createException(e);
        }
    }

    @Override
    public long flush() {
        try {
            finishFile();
            return 0;
        } catch (IOException e) {
            throw SpoolDirectory.createException(e);
        }
    }

    private void finishFile() throws IOException {
        try (Outlet.Packer openPacker = packer) {
            packer = null;
            rowCount = 0;
            if (openPacker != null) {
                stagedFiles.add(new PendingCommit.StagedFile(openPacker.finish(), unrecordedFileNames.getLast()));
                spool.syncFile(unrecordedFileNames.getLast());
            }
        }
    }

    /// Returns the files for the ledger to reference, which [#close] then keeps.
    List<PendingCommit.StagedFile> takeFiles() {
        unrecordedFileNames.clear();
        return stagedFiles;
    }

    void close() {
        try {
            if (packer != null) {
                packer.close();
            }
        } catch (IOException _) {
            // The file is deleted below.
        }
        unrecordedFileNames.forEach(spool::deleteFile);
    }
}
