package io.millrace.api.ledger;

/// An immutable entry of the ledger. A target stores it without interpreting it: as [bytes][#encode] under its
/// [key][#getKey], or in columns of its own.
public sealed interface LedgerRecord {
    /// Returns the key, which is unique in the ledger.
    LedgerKey getKey();

    /// Returns the value that the condition of a [LedgerWrite] compares.
    String getVersion();

    /// Serializes this record in a format that later releases can read.
    default byte[] encode() {
        return LedgerRecordEncoder.encodeRecord(this);
    }

    /// Returns the record for which [#encode] returned `bytes`.
    ///
    /// @throws io.millrace.api.MillraceException if `bytes` is corrupt, or a later release wrote it
    static LedgerRecord decode(byte[] bytes) {
        return LedgerRecordDecoder.decodeRecord(bytes);
    }

    /// A job, without its lease. Its version is its revision.
    record OfJob(JobRecord job) implements LedgerRecord {
        public OfJob {
            job = job.withLease(null);
        }

        @Override
        public LedgerKey getKey() {
            return new LedgerKey(LedgerKey.Kind.JOB, job.id(), "");
        }

        @Override
        public String getVersion() {
            return Long.toString(job.revision());
        }
    }

    /// Reserves `name` for a job that is not stopped. It exists only while the job does. Its version is `jobId`.
    record OfName(String name, long jobId) implements LedgerRecord {
        @Override
        public LedgerKey getKey() {
            return new LedgerKey(LedgerKey.Kind.NAME, 0, name);
        }

        @Override
        public String getVersion() {
            return Long.toString(jobId);
        }
    }

    /// The lease on a job. It exists only while the job does. Its version is the heartbeat time in epoch
    /// milliseconds, a space, and the owner.
    record OfLease(long jobId, Lease lease) implements LedgerRecord {
        @Override
        public LedgerKey getKey() {
            return new LedgerKey(LedgerKey.Kind.LEASE, jobId, "");
        }

        @Override
        public String getVersion() {
            return lease.heartbeatTime().toEpochMilli() + " " + lease.owner();
        }
    }

    /// The progress of one split. Its version is the fencing `token`, which is empty if the split is not claimed.
    record OfProgress(long jobId, SplitProgress progress, String token) implements LedgerRecord {
        /// Occurs only in the tokens of anchors: the records that a batch's transaction writes first.
        public static final String ANCHOR_SEPARATOR = ":";

        @Override
        public LedgerKey getKey() {
            return new LedgerKey(
                    LedgerKey.Kind.PROGRESS, jobId, progress.split().id());
        }

        @Override
        public String getVersion() {
            return token;
        }
    }

    /// A rejected row. It is never updated, so its version is empty.
    record OfReject(long jobId, Reject reject) implements LedgerRecord {
        @Override
        public LedgerKey getKey() {
            return new LedgerKey(LedgerKey.Kind.REJECT, jobId, reject.id());
        }

        @Override
        public String getVersion() {
            return "";
        }
    }
}
