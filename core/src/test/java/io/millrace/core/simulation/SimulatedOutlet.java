package io.millrace.core.simulation;

import com.google.common.base.Splitter;
import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Outlet.Fate;
import io.millrace.api.sink.Outlet.Packer;
import io.millrace.api.sink.Outlet.Parcel;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.job.JobOptions;
import io.millrace.core.simulation.SimulationStore.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/// A non-transactional target, such as Doris. It loads each label at most once, and a request may be delayed.
final class SimulatedOutlet {
    static final String REJECTION = "The simulated outlet rejected the batch.";
    private static final Duration MAX_REQUEST_DELAY = Duration.ofSeconds(8);

    private final SimulationState state;
    private final List<Row> rows = new ArrayList<>();
    private final Set<String> labels = new HashSet<>();
    private final Set<String> rejectedLabels = new HashSet<>();
    private int batchCount;
    private long invalidRowCount;

    SimulatedOutlet(SimulationState state) {
        this.state = state;
    }

    List<Row> getRows() {
        return rows;
    }

    /// Returns `counters` with the rows that this outlet reported as invalid counted as loaded. It stores those rows
    /// like any other, so that the model need not know them.
    LoadCounters countInvalidRowsAsLoaded(LoadCounters counters) {
        return counters.plus(new LoadCounters(invalidRowCount, 0, 0, -invalidRowCount, 0, 0, 0, 0));
    }

    Outlet connect(SimulatedProcess process) {
        return new Outlet() {
            @Override
            public String description() {
                return "the outlet";
            }

            @Override
            public Table describe(TableName name) {
                process.executeStep("describe");
                return state.store.getReadSink().describe(name);
            }

            @Override
            public void check(WritePlan plan) {}

            @Override
            public boolean countsInvalidRows() {
                return true;
            }

            @Override
            public Packer pack(WritePlan plan, Path file) {
                return new LinePacker(file, plan.properties().get(JobOptions.MAX_ERROR_NUMBER) > 0);
            }

            @Override
            public long send(WritePlan plan, Parcel batch, Path file, long maxInvalidRows) {
                List<String> lines = readLines(file);
                process.executeStep("commit");
                if (countInvalidRows(batch) > maxInvalidRows && !labels.contains(batch.label())) {
                    state.recordFault(Fault.COUNTED_INVALID_ROW, batch.label());
                    throw new RowRejectedException("The batch has an invalid row.", countInvalidRows(batch));
                }
                if (state.isFaultDue("commit")) {
                    state.delayCommit(MAX_REQUEST_DELAY, () -> loadBatch(plan, batch, lines));
                }
                if (state.isFaultDue("commit") && rejectedLabels.add(batch.label())) {
                    state.recordFault(Fault.REJECTED_BATCH, batch.label());
                    throw state.scheduler.isOneIn(2)
                            ? new InvalidJobException(REJECTION)
                            : new RowRejectedException(REJECTION, null);
                }
                loadBatch(plan, batch, lines);
                process.executeStep("commit's reply");
                if (state.isFaultDue("commit")) {
                    state.recordFault(Fault.FALSE_REJECTION, batch.label());
                    throw new RowRejectedException("The commit failed.", null);
                }
                return countInvalidRows(batch);
            }

            @Override
            public Fate fate(WritePlan plan, Parcel batch) {
                Fate fate = labels.contains(batch.label()) ? Fate.LOADED : Fate.ABSENT;
                process.executeStep("fate's reply");
                return fate;
            }
        };
    }

    private void loadBatch(WritePlan plan, Outlet.Parcel batch, List<String> lines) {
        if (!labels.add(batch.label())) {
            return;
        }
        invalidRowCount += countInvalidRows(batch);
        for (String line : lines) {
            List<String> fields = Splitter.on(',').splitToList(line);
            Row row = Row.of(fields.subList(0, 4));
            rows.removeIf(stored -> plan.mode() == WriteMode.REPLACE && stored.id() == row.id());
            if (!Boolean.parseBoolean(fields.get(4))) {
                rows.add(row);
            }
        }
    }

    private static long countInvalidRows(Outlet.Parcel batch) {
        return Long.parseLong(batch.note());
    }

    private static List<String> readLines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException e) {
            throw new OutageException("Cannot read the staged batch %s.".formatted(file), e);
        }
    }

    private final class LinePacker implements Outlet.Packer {
        private final Path file;
        private final List<String> lines = new ArrayList<>();

        private final boolean mayHaveInvalidRow;

        LinePacker(Path file, boolean mayHaveInvalidRow) {
            this.mayHaveInvalidRow = mayHaveInvalidRow;
            this.file = file;
        }

        @Override
        public void add(Chunk chunk, int rowIndex) {
            Row row = Row.of(chunk, rowIndex);
            lines.add("%d,%d,%s,%s,%b"
                    .formatted(
                            row.id(),
                            row.tag(),
                            Objects.toString(row.amount(), ""),
                            Objects.toString(row.note(), ""),
                            chunk.isDeletion(rowIndex)));
        }

        @Override
        public long size() {
            return lines.size();
        }

        @Override
        public Outlet.Parcel finish() throws IOException {
            Files.write(file, lines);
            return new Outlet.Parcel(
                    "label" + batchCount++, lines.size(), mayHaveInvalidRow && state.scheduler.isOneIn(4) ? "1" : "0");
        }

        @Override
        public void close() {}
    }
}
