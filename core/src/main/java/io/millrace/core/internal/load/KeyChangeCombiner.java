package io.millrace.core.internal.load;

import io.millrace.api.data.Chunk;
import io.millrace.api.format.Origin;
import io.millrace.core.internal.envelope.ChangeEvent;

/// Passes the outcomes of one table's rows to a [RowCollector], and combines the previous key and the new row of a key
/// change into one outcome. Not thread-safe.
final class KeyChangeCombiner implements RowListener {
    /// Which row of a key change is expected next.
    private enum State {
        NONE,
        PREVIOUS_KEY,
        NEW_ROW,
        NEW_ROW_AFTER_ERROR
    }

    private final RowCollector collector;
    private final Chunk chunk;
    private State state = State.NONE;

    KeyChangeCombiner(RowCollector collector, Chunk chunk) {
        this.collector = collector;
        this.chunk = chunk;
    }

    /// See [io.millrace.core.internal.envelope.ChangeCollector#beginKeyChange].
    void beginKeyChange() {
        state = State.PREVIOUS_KEY;
    }

    void reset() {
        state = State.NONE;
    }

    @Override
    public boolean isUpdate() {
        ChangeEvent event = collector.findEvent();
        return event != null && event.change().isUpdate() && state == State.NONE;
    }

    @Override
    public void onRowAdded(Origin origin, int nulledValueCount) {
        switch (state) {
            case NONE -> collector.addRow(origin, nulledValueCount);
            case PREVIOUS_KEY -> {}
            case NEW_ROW -> collector.addKeyChange(origin, nulledValueCount);
            case NEW_ROW_AFTER_ERROR -> chunk.truncate(chunk.size() - 1);
        }
        state = state == State.PREVIOUS_KEY ? State.NEW_ROW : State.NONE;
    }

    @Override
    public void onRowFiltered(Origin origin) {
        if (state == State.NEW_ROW) {
            // The new row does not pass the job's filters, so only its previous version is deleted.
            collector.addRow(origin, 0);
        } else if (state != State.NEW_ROW_AFTER_ERROR) {
            collector.onRowFiltered(origin);
        }
        state = State.NONE;
    }

    @Override
    public void onRowInvalid(InvalidRow row) {
        if (state == State.NEW_ROW) {
            chunk.truncate(chunk.size() - 1);
        }
        if (state != State.NEW_ROW_AFTER_ERROR) {
            collector.onRowInvalid(row);
        }
        state = state == State.PREVIOUS_KEY ? State.NEW_ROW_AFTER_ERROR : State.NONE;
    }
}
