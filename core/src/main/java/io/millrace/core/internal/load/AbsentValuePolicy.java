package io.millrace.core.internal.load;

import io.millrace.api.sink.Column;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.job.Job;
import io.millrace.toolkit.SinkOptions;

/// The value that a column receives if its field is absent from a row.
enum AbsentValuePolicy {
    NULL,
    DEFAULT,
    /// The stored value, or the default in a new row.
    UNCHANGED;

    /// Returns the policy for `column` in `job`, which writes with `plan`.
    static AbsentValuePolicy of(Column column, Job job, WritePlan plan, TableBinding binding) {
        if (plan.mode() == WriteMode.REPLACE) {
            if (isKeyOrSequence(column, plan)) {
                return NULL;
            }
            // A replaced row keeps its identity value, as it does when the column is not loaded.
            if (plan.properties().get(SinkOptions.PARTIAL_COLUMNS)
                    || job.findEnvelope().isPresent()
                    || binding.adopted().contains(column.name())
                    || column.fill() == Column.Fill.IDENTITY) {
                return UNCHANGED;
            }
        }
        return column.fill() == Column.Fill.NULL ? NULL : DEFAULT;
    }

    /// A default value in such a column would update the wrong row, or let an old version overwrite a newer one.
    static boolean isKeyOrSequence(Column column, WritePlan plan) {
        return plan.key().contains(column.name()) || column.name().equals(plan.sequenceColumn());
    }
}
