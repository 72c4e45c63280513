package io.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Outlet.Fate;
import io.millrace.api.sink.Outlet.Packer;
import io.millrace.api.sink.Outlet.Parcel;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The contract tests for an [Outlet]. A subclass opens the outlet and reads its table.
public abstract class OutletContract {
    @TempDir
    private Path spoolDirectory;

    private final List<Outlet> openOutlets = new ArrayList<>();

    /// A batch that is staged in `file`.
    private record PackedBatch(Parcel descriptor, Path file) {}

    @SuppressWarnings("NullAway.Init") // JUnit injects spoolDirectory.
    protected OutletContract() {}

    /// Opens an outlet as another process would. Within one test, all outlets share one target.
    protected abstract Outlet newOutlet();

    /// Returns a table that is empty when a test starts. Its first column holds text or integers, and its second holds
    /// text. If the target can reject values, it must reject `bad` in the second column.
    protected abstract TableName table();

    /// Returns the rows of that table, each as its values joined by commas.
    protected abstract List<String> rows();

    @AfterEach
    void closeOutlets() {
        openOutlets.forEach(Outlet::close);
    }

    @Test
    void sentBatchIsFullyLoaded() throws IOException {
        Outlet outlet = openOutlet();
        PackedBatch batch = packBatch(outlet, "1,a", "2,水車");
        assertThat(batch.descriptor().rows()).isEqualTo(2);
        assertThat(rows()).isEmpty();

        assertThat(sendBatch(outlet, batch)).isZero();

        assertThat(rows()).containsExactly("1,a", "2,水車");
    }

    @Test
    void batchesWithEqualRowsAreNotDeduplicated() throws IOException {
        Outlet outlet = openOutlet();

        sendBatch(outlet, packBatch(outlet, "1,a"));
        sendBatch(outlet, packBatch(outlet, "1,a"));

        assertThat(rows()).containsExactly("1,a", "1,a");
    }

    @Test
    void abandonedBatchLoadsNoRows() throws IOException {
        Outlet outlet = openOutlet();
        WritePlan plan = createPlan(outlet);
        try (Packer packer = outlet.pack(plan, Files.createTempFile(spoolDirectory, "batch", ""))) {
            packer.add(createChunk(plan, "1,a"), 0);
        }

        sendBatch(outlet, packBatch(outlet, "1,b"));

        assertThat(rows()).containsExactly("1,b");
    }

    @Test
    void anotherProcessCanSendABatchThatWasNeverSent() throws IOException {
        PackedBatch batch = packBatch(openOutlet(), "1,a");
        Outlet successor = openOutlet();

        assertThat(successor.fate(createPlan(successor), batch.descriptor())).isNotEqualTo(Fate.LOADED);
        sendBatch(successor, batch);

        assertThat(rows()).containsExactly("1,a");
    }

    /// An outlet that cannot determine whether it loaded a batch must report that, and the batch is not sent again.
    @Test
    void staleWriterCannotLoadABatchTwice() throws IOException {
        Outlet staleOutlet = openOutlet();
        PackedBatch batch = packBatch(staleOutlet, "1,a");
        sendBatch(openOutlet(), batch);

        Fate commitState = openOutlet().fate(createPlan(staleOutlet), batch.descriptor());
        if (commitState == Fate.LOADED) {
            sendBatch(staleOutlet, batch);
        }

        assertThat(commitState).isNotEqualTo(Fate.ABSENT);
        assertThat(rows()).containsExactly("1,a");
    }

    @Test
    void batchIsLoadedOrRejectedAtomically() throws IOException {
        Outlet outlet = openOutlet();
        PackedBatch batch = packBatch(outlet, "1,a", "2,bad");
        try {
            assertThat(sendBatch(outlet, batch)).isZero();
            assertThat(rows()).containsExactly("1,a", "2,bad");
        } catch (RowRejectedException _) {
            assertThat(rows()).isEmpty();
            assertThat(outlet.fate(createPlan(outlet), batch.descriptor())).isNotEqualTo(Fate.LOADED);
        }
    }

    private Outlet openOutlet() {
        openOutlets.add(newOutlet());
        return openOutlets.getLast();
    }

    private WritePlan createPlan(Outlet outlet) {
        Table table = outlet.describe(table());
        return WritePlan.forInsert(table, table.columns(), ZoneOffset.UTC, Settings.NONE);
    }

    private PackedBatch packBatch(Outlet outlet, String... rows) throws IOException {
        WritePlan plan = createPlan(outlet);
        Chunk chunk = createChunk(plan, rows);
        Path file = Files.createTempFile(spoolDirectory, "batch", "");
        try (Packer packer = outlet.pack(plan, file)) {
            for (int row = 0; row < chunk.size(); row++) {
                packer.add(chunk, row);
            }
            return new PackedBatch(packer.finish(), file);
        }
    }

    private long sendBatch(Outlet outlet, PackedBatch batch) {
        return outlet.send(createPlan(outlet), batch.descriptor(), batch.file(), 0);
    }

    private static Chunk createChunk(WritePlan plan, String... rows) {
        Chunk chunk = plan.createChunk();
        for (String row : rows) {
            byte[] bytes = row.getBytes(UTF_8);
            int commaIndex = row.indexOf(',');
            if (chunk.vector(0).type().isBytes()) {
                chunk.vector(0).setBytes(chunk.size(), bytes, 0, commaIndex);
            } else {
                chunk.vector(0).setLong(chunk.size(), Long.parseLong(row, 0, commaIndex, 10));
            }
            chunk.vector(1).setBytes(chunk.size(), bytes, commaIndex + 1, bytes.length);
            chunk.endRow();
        }
        return chunk;
    }
}
