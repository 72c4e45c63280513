package io.millrace.core.simulation;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.simulation.MessageLog.Line;
import io.millrace.core.simulation.SimulationStore.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// Computes the expected table, rejects and counters at given split positions, by applying each earlier message exactly
/// once and in order.
final class ExpectedStateModel {
    enum Mode {
        APPEND,
        /// A row with a duplicate key is invalid.
        INSERT,
        IGNORE,
        REPLACE,
        MERGE,
        /// `MERGE` with `ORDER BY amount`.
        VERSIONED,
        /// `MERGE` with `partial_columns`.
        PARTIAL,
        VERSIONED_PARTIAL;

        boolean hasDeletions() {
            return this == MERGE || isVersioned() || isPartial();
        }

        boolean isVersioned() {
            return this == VERSIONED || this == VERSIONED_PARTIAL;
        }

        boolean isPartial() {
            return this == PARTIAL || this == VERSIONED_PARTIAL;
        }
    }

    /// The job's settings from `startPositions` onward.
    ///
    /// @param isStrict whether a non-numeric amount makes the row invalid. Otherwise it is loaded as NULL
    record JobSettings(Map<Split, Position> startPositions, long filteredTag, boolean isStrict) {}

    /// Rows and rejects are sorted by their text.
    record State(
            List<String> rows,
            List<String> rejects,
            long loaded,
            long filtered,
            long ignored,
            long rejected,
            long bytes) {
        static State of(List<Row> rows, List<String> rejects, LoadCounters counters) {
            return new State(
                    rows.stream().map(Row::toString).sorted().toList(),
                    rejects.stream().sorted().toList(),
                    counters.loaded(),
                    counters.filtered(),
                    counters.ignored(),
                    counters.rejected(),
                    counters.bytes());
        }
    }

    final Mode mode;
    private final MessageLog log;
    private final List<JobSettings> settingsHistory = new ArrayList<>(List.of(new JobSettings(Map.of(), 0, true)));
    private boolean mayBeReplayed;

    ExpectedStateModel(Mode mode, MessageLog log) {
        this.mode = mode;
        this.log = log;
    }

    static String formatReject(Split split, String location, long line) {
        return "%s, %s, line %d".formatted(split.id(), location, line);
    }

    JobSettings getCurrentSettings() {
        return settingsHistory.getLast();
    }

    void alterSettings(JobSettings next) {
        settingsHistory.add(next);
    }

    /// After this call, a row that only strict mode rejects may be either in the table or among the rejects.
    void beginReplay() {
        mayBeReplayed |= !getCurrentSettings().isStrict();
    }

    State computeState(Map<Split, Position> positions, List<String> storedRejects) {
        var rows = new ArrayList<Row>();
        var rejects = new ArrayList<String>();
        var deletionVersions = new DeletionVersions();
        long loaded = 0;
        long filtered = 0;
        long ignored = 0;
        long bytes = 0;
        for (Split split : log.listSplits()) {
            for (MessageLog.Entry entry : log.getEntries(split).subList(0, getOffset(positions, split))) {
                JobSettings settings = getSettingsAt(split, entry.offset());
                bytes += entry.json().length();
                filtered += entry.lines().isEmpty() ? 1 : 0;
                for (int i = 0; i < entry.lines().size(); i++) {
                    Line line = entry.lines().get(i);
                    boolean isDuplicateKey =
                            mode != Mode.APPEND && rows.stream().anyMatch(row -> row.id() == line.id());
                    String reject = formatReject(split, entry.location(), i + 1);
                    // If a row is both a duplicate and invalid, a database may detect either first. It may also never
                    // receive a row that is replaced within its batch; any other invalid row that it accepts stays in
                    // the model, so the comparison fails.
                    boolean mayBypassCheck =
                            mode == Mode.IGNORE ? isDuplicateKey : mode == Mode.REPLACE || mode.hasDeletions();
                    boolean isOutcomeAmbiguous = line.amount() == null ? mayBeReplayed : mayBypassCheck;
                    boolean isInvalid = (line.amount() == null ? settings.isStrict() : line.amount() < 0)
                            && (!isOutcomeAmbiguous || storedRejects.contains(reject));
                    if (line.tag() == settings.filteredTag()) {
                        filtered++;
                    } else if (isInvalid || (isDuplicateKey && mode == Mode.INSERT)) {
                        rejects.add(reject);
                    } else if (isDuplicateKey && mode == Mode.IGNORE) {
                        ignored++;
                    } else {
                        loaded++;
                        var change = new Row(
                                line.id(),
                                line.tag(),
                                line.amount(),
                                line.hasNote() ? line.note() : Long.valueOf(SimulationStore.DEFAULT_NOTE));
                        if (mode.isPartial() && !line.hasNote()) {
                            change = change.keepStoredNote(rows);
                        }
                        boolean isDeletion = mode.hasDeletions() && line.isDeletion();
                        if (!mode.isVersioned() || deletionVersions.tryApplyChange(rows, change, isDeletion)) {
                            rows.removeIf(row -> isDuplicateKey && row.id() == line.id());
                            if (!isDeletion) {
                                rows.add(change);
                            }
                        }
                    }
                }
            }
        }
        return State.of(rows, rejects, new LoadCounters(loaded, filtered, ignored, rejects.size(), 0, bytes, 0, 0));
    }

    private JobSettings getSettingsAt(Split split, int offset) {
        return settingsHistory.reversed().stream()
                .filter(settings -> getOffset(settings.startPositions(), split) <= offset)
                .findFirst()
                .orElseThrow();
    }

    static int getOffset(Map<Split, Position> positions, Split split) {
        return MessageLog.offset(positions.getOrDefault(split, MessageLog.toPosition(0)));
    }
}
