package dev.cyclescope.testing;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/// Waits for what another process or thread does.
public final class Await {
    private Await() {}

    /// Fails after a minute.
    public static void until(BooleanSupplier condition) {
        for (long start = System.nanoTime(); !condition.getAsBoolean(); LockSupport.parkNanos(10_000_000)) {
            if (System.nanoTime() - start > TimeUnit.MINUTES.toNanos(1)) {
                throw new AssertionError("waited a minute in vain");
            }
        }
    }
}
