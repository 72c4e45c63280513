package io.millrace.core.simulation;

import io.millrace.core.simulation.SimulationStore.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// The model of `ORDER BY amount`, applied to one change at a time.
final class DeletionVersions {
    private final Map<Long, Long> versionsById = new HashMap<>();

    /// Returns whether `change` takes effect on `table`, and records its version if it is a deletion.
    boolean tryApplyChange(List<Row> table, Row change, boolean isDeletion) {
        Long version = change.amount();
        if (isDeletion && version == null) {
            return true;
        }
        boolean isApplied = isAtLeast(version, versionsById.get(change.id()))
                && table.stream().allMatch(row -> row.id() != change.id() || isAtLeast(version, row.amount()));
        if (isDeletion) {
            versionsById.merge(change.id(), version, Math::max);
        }
        return isApplied;
    }

    private static boolean isAtLeast(Long version, Long stored) {
        return stored == null || (version != null && version >= stored);
    }
}
