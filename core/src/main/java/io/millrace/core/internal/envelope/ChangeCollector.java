package io.millrace.core.internal.envelope;

import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import org.jspecify.annotations.Nullable;

/// Receives the changes of one table from a [ChangeDecoder].
public interface ChangeCollector {
    /// Returns the name of the target table, without its schema.
    String getTableName();

    /// Counts the row at `origin` as filtered.
    void filterRow(Origin origin);

    /// Returns the receiver of inserted and updated rows.
    Fields getRowFields();

    /// Returns the receiver of the keys of deleted rows, or `null` if the table has no key.
    @Nullable
    Fields findKeyFields();

    /// Makes the next key and the row after it one update of that key. If either is invalid, neither is applied.
    void beginKeyChange();
}
