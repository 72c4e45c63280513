package io.millrace.core.internal.order;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.millrace.api.sink.ForeignKeyLister.Reference;
import io.millrace.core.internal.envelope.EnvelopeReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Orders the snapshot rows of tables that reference themselves, so that each row follows the rows that it references.
///
/// It holds back a row until it has passed on the parent. Its memory is limited: it forgets the oldest keys, and passes
/// on the oldest waiting rows, whose parents it has then probably forgotten.
final class ParentFirstSorter {
    private static final int BYTES_PER_KEY = 80;

    /// A row with the hashes of the keys that it references, and of its own keys that other rows may reference.
    private record Row(QueuedMessage message, List<Long> parentKeys, List<Long> ownKeys) {}

    private final TableReferences references;
    private final EnvelopeReader envelope;
    private final Consumer<QueuedMessage> output;
    private final long maxBytes;
    private final SequencedSet<Long> emittedKeys = new LinkedHashSet<>();
    private final SequencedMap<Long, List<Row>> waitingRowsByKey = new LinkedHashMap<>();
    private long waitingBytes;

    ParentFirstSorter(MergeContext context, EnvelopeReader envelope, Consumer<QueuedMessage> output) {
        this.envelope = envelope;
        this.output = output;
        references = context.references();
        maxBytes = context.memoryBytes() / 8;
    }

    void addRow(QueuedMessage message, String table) {
        var row = new Row(message, new ArrayList<>(), new ArrayList<>());
        for (Reference key : references.listCyclicKeys(table)) {
            if (key.table().equalsIgnoreCase(table)) {
                hashKey(message, key.columns(), key).ifPresent(row.parentKeys()::add);
            }
            if (key.parentTable().equalsIgnoreCase(table)) {
                hashKey(message, key.parentColumns(), key).ifPresent(row.ownKeys()::add);
            }
        }
        row.parentKeys().removeAll(row.ownKeys());
        emitOrHoldRows(List.of(row));
        while (waitingBytes > maxBytes) {
            releaseOldestRows();
        }
    }

    /// Passes on all waiting rows. Their parents are not in the snapshot, or the rows reference each other.
    void flushRows() {
        // A row whose parent is waiting too is passed on after that parent.
        Set<Long> waitingKeys = waitingRowsByKey.values().stream()
                .flatMap(List::stream)
                .flatMap(row -> row.ownKeys().stream())
                .collect(Collectors.toSet());
        List.copyOf(waitingRowsByKey.keySet()).stream()
                .filter(key -> !waitingKeys.contains(key))
                .forEach(this::releaseRows);
        while (!waitingRowsByKey.isEmpty()) {
            releaseOldestRows();
        }
        emittedKeys.clear();
    }

    private void releaseOldestRows() {
        releaseRows(waitingRowsByKey.firstEntry().getKey());
    }

    private void releaseRows(Long parentKey) {
        emitOrHoldRows(removeWaitingRows(parentKey));
    }

    private void emitOrHoldRows(List<Row> rows) {
        var queue = new ArrayDeque<>(rows);
        while (!queue.isEmpty()) {
            Row row = queue.remove();
            row.parentKeys().removeIf(emittedKeys::contains);
            if (!row.parentKeys().isEmpty()) {
                waitingRowsByKey
                        .computeIfAbsent(row.parentKeys().removeLast(), _ -> new ArrayList<>())
                        .add(row);
                waitingBytes += row.message().getSizeBytes();
                continue;
            }
            output.accept(row.message());
            for (Long key : row.ownKeys()) {
                emittedKeys.add(key);
                queue.addAll(removeWaitingRows(key));
            }
            while (emittedKeys.size() > maxBytes / BYTES_PER_KEY) {
                emittedKeys.removeFirst();
            }
        }
    }

    private List<Row> removeWaitingRows(Long parentKey) {
        List<Row> rows = Objects.requireNonNullElse(waitingRowsByKey.remove(parentKey), List.of());
        rows.forEach(row -> waitingBytes -= row.message().getSizeBytes());
        return rows;
    }

    /// Returns the hash of the values of `columns`, unless one is NULL, in which case `key` does not apply.
    private Optional<Long> hashKey(QueuedMessage message, List<String> columns, Reference key) {
        List<@Nullable String> values = envelope.readSnapshotFields(message, columns);
        Hasher hasher = Hashing.murmur3_128().newHasher().putInt(key.hashCode());
        for (String value : values) {
            if (value == null) {
                return Optional.empty();
            }
            hasher.putUnencodedChars(value).putInt(value.length());
        }
        return values.isEmpty() ? Optional.empty() : Optional.of(hasher.hash().asLong());
    }
}
