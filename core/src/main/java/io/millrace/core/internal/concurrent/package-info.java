/// Threads, latches and retries on top of the scheduler.
@NullMarked
package io.millrace.core.internal.concurrent;

import org.jspecify.annotations.NullMarked;
