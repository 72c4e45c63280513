package io.millrace.core.internal.load;

import io.millrace.api.sink.WritePlan;
import io.millrace.core.internal.config.TableBinding;

/// A table that a job loads: its stored binding, and the plan for the table's current definition.
public record BoundTable(TableBinding binding, WritePlan plan) {
    /// Returns the table's name without its schema, as counters and rejects store it.
    public String getName() {
        return plan.table().name().name();
    }
}
