package io.millrace.core.internal.load;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;

/// One worker's reservation of heap memory for large messages. Not thread-safe.
///
/// A message is loaded atomically, so no buffer size bounds its memory. All workers in the JVM share half of the heap
/// for large messages. A worker that cannot get a reservation closes its reader and loader, which frees their buffers,
/// and waits in [#tryAcquire] before it reads again.
public final class HeapReservation {
    private static final int MIB = 1 << 20;

    /// The reader holds up to three messages, and the chunk and the writer each a copy with room to grow.
    private static final int COPIES_PER_MESSAGE = 6;

    /// How long a worker with a backlog keeps a reservation that others wait for. Reopening a reader is not free.
    private static final Duration TIME_SLICE = Duration.ofSeconds(2);

    private static final Duration ACQUIRE_TIMEOUT = Duration.ofMillis(200);
    private static final int CAPACITY_MIB =
            Math.clamp(Runtime.getRuntime().maxMemory() / 2 / MIB, 1, Integer.MAX_VALUE);
    private static final Semaphore AVAILABLE_MIB = new Semaphore(CAPACITY_MIB, true);

    private final LongSupplier nanoClock;
    private int reservedMib;

    /// The memory that the largest message since the last [#tryAcquire] requires.
    private int requiredMib;

    private long acquiredNanos;

    public HeapReservation(LoadContext context) {
        nanoClock = context.scheduler()::getNanoTime;
    }

    /// Extends the reservation for a message of `sizeBytes`, without waiting.
    ///
    /// @throws BatchRestartException if other workers have reserved too much
    void reserve(int sizeBytes) {
        if (sizeBytes <= MIB) {
            return;
        }
        requiredMib = Math.clamp((long) COPIES_PER_MESSAGE * Math.ceilDiv(sizeBytes, MIB), requiredMib, CAPACITY_MIB);
        if (requiredMib > reservedMib) {
            if (!AVAILABLE_MIB.tryAcquire(requiredMib - reservedMib)) {
                throw new BatchRestartException("Other workers have reserved the heap for large messages.");
            }
            acquiredNanos = reservedMib == 0 ? nanoClock.getAsLong() : acquiredNanos;
            reservedMib = requiredMib;
        }
    }

    /// Waits up to `ACQUIRE_TIMEOUT` for the memory that the previous reader required, and returns whether it is
    /// reserved.
    public boolean tryAcquire() {
        if (requiredMib > 0
                && !Uninterruptibles.tryAcquireUninterruptibly(AVAILABLE_MIB, requiredMib, ACQUIRE_TIMEOUT)) {
            return false;
        }
        reservedMib = requiredMib;
        requiredMib = 0;
        acquiredNanos = nanoClock.getAsLong();
        return true;
    }

    /// Returns whether the worker should commit and release its reservation for a waiting worker.
    public boolean shouldYield(boolean isCaughtUp) {
        if (isCaughtUp) {
            requiredMib = 0;
        }
        return reservedMib > 0
                && AVAILABLE_MIB.hasQueuedThreads()
                && (isCaughtUp || nanoClock.getAsLong() - acquiredNanos > TIME_SLICE.toNanos());
    }

    public void release() {
        AVAILABLE_MIB.release(reservedMib);
        reservedMib = 0;
    }
}
