/// Jobs, leases, fencing and rejects, on the conditional writes of any target. docs/ledger.md shows why each operation
/// is safe.
@NullMarked
package io.millrace.core.internal.ledger;

import org.jspecify.annotations.NullMarked;
