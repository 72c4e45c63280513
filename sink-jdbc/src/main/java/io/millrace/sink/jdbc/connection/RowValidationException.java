package io.millrace.sink.jdbc.connection;

import io.millrace.api.Wording;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WritePlan;
import java.io.Serial;
import java.sql.SQLException;
import java.util.OptionalInt;

/// A writer rejected a row before sending it, because the database would alter a value silently or would abort the
/// transaction. The transaction remains usable.
public final class RowValidationException extends SQLException {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient RowError rowError;

    private final boolean hasPartialChanges;

    public RowValidationException(RowError rowError) {
        this(rowError, false);
    }

    /// If `hasPartialChanges`, other rows of the same attempt were written, so a database without savepoints must
    /// restart the transaction.
    public RowValidationException(RowError rowError, boolean hasPartialChanges) {
        super(rowError.reason());
        this.rowError = rowError.withVerifiedRow();
        this.hasPartialChanges = hasPartialChanges;
    }

    public boolean hasPartialChanges() {
        return hasPartialChanges;
    }

    /// Creates the exception for the value at `row` and `column` of a chunk.
    public static RowValidationException forValue(WritePlan plan, int row, int column, String reason) {
        return new RowValidationException(new RowError(
                Wording.joinSentences(reason),
                OptionalInt.of(row),
                plan.columns().get(column).name()));
    }

    public RowError getRowError() {
        return rowError;
    }
}
