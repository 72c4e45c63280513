/// The types that every plugin needs: its entry point, options and errors.
///
/// A [io.millrace.api.Plugin] provides a [io.millrace.api.Factory] for each component:
///
/// | Thread-safe component | Single-threaded objects that it creates |
/// |---|---|
/// | `Source` | `SplitReader` |
/// | `Format` | `Decoder`, and `Cutter`, a record framer |
/// | `Outlet`, a non-transactional target | `Packer`, a batch encoder |
/// | `Sink`, a transactional target with a ledger | `Transaction` |
///
/// **Terms.** The *target* is the database that a job loads. The *ledger* is the metadata store in the target: jobs,
/// progress and *rejects*, which are invalid rows that were stored instead of loaded. A *split* is an ordered part of a
/// source, such as a Kafka partition. The *home* is the local directory for secrets and datasources.
///
/// **Buffer ownership.** The caller owns a byte array, message or chunk, and reuses it after the call. The callee must
/// not modify it, and copies what it retains. Records are immutable.
///
/// **Errors.** An [io.millrace.api.OutageException] is transient, and the operation is retried. An
/// [io.millrace.api.InvalidJobException] states what the user must fix. Any other exception pauses the job.
@NullMarked
package io.millrace.api;

import org.jspecify.annotations.NullMarked;
