/// Runs jobs: leases, workers, retries and failure handling.
@NullMarked
package io.millrace.core.internal.execution;

import org.jspecify.annotations.NullMarked;
