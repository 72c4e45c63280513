package io.millrace.core.internal.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import io.millrace.api.Settings;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.Outlet;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.config.JobCodec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/// The batches of one commit to an outlet. The ledger stores it in the progress of its first split until all of them
/// are loaded.
///
/// @param files the batches that are not known to be loaded; only the first can have been sent
/// @param nextProgress the progress to commit once all batches are loaded
/// @param isDiscardable whether nothing of the commit has taken effect, so that its messages can be read again
/// @param resolution what is known about the first batch without querying the target
/// @param invalidRowCount how many invalid rows the target has counted in the first batch, and may discard
record PendingCommit(
        List<StagedFile> files,
        List<SplitProgress> nextProgress,
        boolean isDiscardable,
        Resolution resolution,
        long invalidRowCount) {
    private static final int VALUES_PER_FILE = 4;
    /// A table's name, and its counters.
    private static final int VALUES_PER_TABLE = 1 + LoadCounters.ZERO.toList().size();

    /// A staged batch and the name of its file in the spool directory.
    record StagedFile(Outlet.Parcel batch, String fileName) {}

    /// The constants are persisted by name.
    enum Resolution {
        NONE,
        /// The job is paused until a user declares whether the batch is loaded.
        ASKED,
        /// The job is paused because the target rejected the batch.
        REFUSED,
        LOADED,
        NOT_LOADED;

        boolean isAbsent() {
            return this == REFUSED || this == NOT_LOADED;
        }
    }

    static boolean isStoredIn(SplitProgress progress) {
        return !progress.pendingCommit().isEmpty();
    }

    /// Returns `split` with a user's resolution, if its pending commit is in doubt or was rejected.
    static SplitProgress applyResolution(SplitProgress split, boolean isLoaded) {
        PendingCommit pendingCommit = isStoredIn(split) ? decode(split.pendingCommit()) : null;
        boolean isUnresolved = pendingCommit != null
                && (pendingCommit.resolution() == Resolution.ASKED || pendingCommit.resolution() == Resolution.REFUSED);
        return isUnresolved
                ? split.withPendingCommit(requireNonNull(pendingCommit)
                        .withResolution(isLoaded ? Resolution.LOADED : Resolution.NOT_LOADED)
                        .encode())
                : split;
    }

    Split getOwningSplit() {
        return nextProgress.getFirst().split();
    }

    PendingCommit withResolution(Resolution newResolution) {
        return new PendingCommit(files, nextProgress, isDiscardable, newResolution, invalidRowCount);
    }

    PendingCommit withInvalidRowCount(long newCount) {
        return new PendingCommit(files, nextProgress, isDiscardable, resolution, newCount);
    }

    /// Returns the remainder after the first batch is loaded, of which the target rejected `rejectedRowCount` rows.
    PendingCommit completeFirstFile(long rejectedRowCount) {
        var updatedProgress = new ArrayList<SplitProgress>();
        long unassignedCount = rejectedRowCount;
        for (SplitProgress split : nextProgress) {
            long splitRejectedCount = Math.min(unassignedCount, split.counters().loaded());
            unassignedCount -= splitRejectedCount;
            SplitProgress.ErrorWindow window = split.errorWindow();
            updatedProgress.add(split.withCounters(split.counters().rejectLoadedRows(splitRejectedCount))
                    .withErrorWindow(new SplitProgress.ErrorWindow(
                            window.since(), window.rowCount(), window.errorCount() + splitRejectedCount))
                    .withPendingCommit(""));
        }
        return new PendingCommit(files.subList(1, files.size()), updatedProgress, false, Resolution.NONE, 0);
    }

    String encode() {
        var values = new HashMap<String, List<String>>();
        values.put("state", toStrings(isDiscardable, resolution, nextProgress.size(), invalidRowCount));
        values.put(
                "parcels", // The persisted key of the staged batches.
                files.stream()
                        .flatMap(stagedFile -> toStrings(
                                stagedFile.batch().label(),
                                stagedFile.batch().rows(),
                                stagedFile.batch().note(),
                                stagedFile.fileName())
                                .stream())
                        .toList());
        for (int i = 0; i < nextProgress.size(); i++) {
            SplitProgress split = nextProgress.get(i);
            LoadCounters counters = split.counters();
            SplitProgress.ErrorWindow window = split.errorWindow();
            values.put(
                    "split" + i,
                    toStrings(split.split().id(), split.nextPosition().token(), split.skipNextError()));
            values.put(
                    "counts" + i,
                    toStrings(
                            counters.loaded(),
                            counters.filtered(),
                            counters.ignored(),
                            counters.rejected(),
                            counters.nulled(),
                            counters.bytes(),
                            counters.batches(),
                            counters.millis(),
                            window.since().toEpochMilli(),
                            window.rowCount(),
                            window.errorCount()));
            values.put(
                    "unmapped" + i,
                    split.unmappedFields().entrySet().stream()
                            .flatMap(field -> toStrings(field.getKey(), field.getValue()).stream())
                            .toList());
            values.put(
                    "tables" + i,
                    split.tableCounters().entrySet().stream()
                            .flatMap(table -> Stream.concat(
                                    Stream.of(table.getKey()),
                                    table.getValue().toList().stream().map(String::valueOf)))
                            .toList());
            values.put("order" + i, List.of(split.orderState()));
        }
        return JobCodec.encode(new Settings(values));
    }

    static PendingCommit decode(String text) {
        Map<String, List<String>> values = JobCodec.decodeSettings(text).values();
        Function<String, List<String>> getValues = key -> values.getOrDefault(key, List.of());
        List<String> state = getValues.apply("state");
        List<StagedFile> files = Lists.partition(getValues.apply("parcels"), VALUES_PER_FILE).stream()
                .map(fields -> new StagedFile(
                        new Outlet.Parcel(fields.get(0), Long.parseLong(fields.get(1)), fields.get(2)), fields.get(3)))
                .toList();
        var nextProgress = new ArrayList<SplitProgress>();
        for (int i = 0; i < Integer.parseInt(state.get(2)); i++) {
            List<String> split = getValues.apply("split" + i);
            long[] counts = getValues.apply("counts" + i).stream()
                    .mapToLong(Long::parseLong)
                    .toArray();
            nextProgress.add(new SplitProgress(
                    new Split(split.get(0)),
                    new Position(split.get(1)),
                    new LoadCounters(
                            counts[0], counts[1], counts[2], counts[3], counts[4], counts[5], counts[6], counts[7]),
                    new SplitProgress.ErrorWindow(Instant.ofEpochMilli(counts[8]), counts[9], counts[10]),
                    Boolean.parseBoolean(split.get(2)),
                    "",
                    Lists.partition(getValues.apply("unmapped" + i), 2).stream()
                            .collect(toMap(List::getFirst, field -> Long.valueOf(field.getLast()))),
                    Lists.partition(getValues.apply("tables" + i), VALUES_PER_TABLE).stream()
                            .collect(toMap(
                                    List::getFirst,
                                    table -> LoadCounters.fromList(table.stream()
                                            .skip(1)
                                            .map(Long::valueOf)
                                            .toList()))),
                    String.join("", getValues.apply("order" + i))));
        }
        return new PendingCommit(
                files,
                nextProgress,
                Boolean.parseBoolean(state.get(0)),
                Resolution.valueOf(state.get(1)),
                // Release 0.1.0 stored no count.
                state.size() > 3 ? Long.parseLong(state.get(3)) : 0);
    }

    private static List<String> toStrings(Object... values) {
        return Stream.of(values).map(Object::toString).toList();
    }
}
