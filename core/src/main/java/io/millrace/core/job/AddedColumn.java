package io.millrace.core.job;

import static com.google.common.base.Preconditions.checkArgument;

import io.millrace.core.expression.Expression;
import org.jspecify.annotations.Nullable;

/// An entry that `ALTER` appends to a job's `COLUMNS`. At most one of `path` and `value` is set.
///
/// @param path the JSON path of the column's value, or `null` for the field with its name or the next position
/// @param value the expression that computes the column
public record AddedColumn(
        String name, @Nullable String path, @Nullable Expression value) {
    public AddedColumn {
        checkArgument(path == null || value == null, "path and value are both set");
    }
}
