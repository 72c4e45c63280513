/// The two protocols that commit a batch exactly once: in a single transaction, or staged and sent under a label.
@NullMarked
package io.millrace.core.internal.commit;

import org.jspecify.annotations.NullMarked;
