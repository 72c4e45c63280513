package io.millrace.api.ledger;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/// A conditional write of one [LedgerRecord]. A key-value store needs only [#key], [#matches] and [#applyTo].
public sealed interface LedgerWrite {
    /// Returns the key of the record.
    LedgerKey key();

    /// Returns the version that the stored record must have, or `null` for any version.
    @Nullable
    String expectedVersion();

    /// Returns whether the condition holds for `stored`, which is `null` if there is no record with the key.
    default boolean matches(@Nullable LedgerRecord stored) {
        String expected = expectedVersion();
        return stored == null
                ? this instanceof Insert
                : !(this instanceof Insert) && (expected == null || expected.equals(stored.getVersion()));
    }

    /// Returns the record that replaces `stored`, which [#matches], or `null` to delete it.
    default @Nullable LedgerRecord applyTo(@Nullable LedgerRecord stored) {
        return switch (this) {
            case Insert insert -> insert.record();
            case Update update -> update.record();
            case Lock _ -> stored;
            case SetToken write -> {
                var current = (LedgerRecord.OfProgress) requireNonNull(stored);
                yield new LedgerRecord.OfProgress(current.jobId(), current.progress(), write.token());
            }
            case Delete _ -> null;
        };
    }

    /// Stores `record` if its key is absent.
    record Insert(LedgerRecord record) implements LedgerWrite {
        @Override
        public LedgerKey key() {
            return record.getKey();
        }

        @Override
        public @Nullable String expectedVersion() {
            return null;
        }
    }

    /// Replaces a job, a lease or a split's progress. The token of a progress record stays the same.
    record Update(LedgerRecord record, String expectedVersion) implements LedgerWrite {
        @Override
        public LedgerKey key() {
            return record.getKey();
        }
    }

    /// Writes a job or a progress record unchanged, so that this transaction conflicts with every other that
    /// writes it.
    record Lock(LedgerKey key, @Nullable String expectedVersion) implements LedgerWrite {}

    /// Replaces the token of a progress record, and keeps its latest committed progress.
    record SetToken(LedgerKey key, @Nullable String expectedVersion, String token) implements LedgerWrite {}

    /// Deletes a record that exists, whatever its version.
    record Delete(LedgerKey key) implements LedgerWrite {
        @Override
        public @Nullable String expectedVersion() {
            return null;
        }
    }
}
