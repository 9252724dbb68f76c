package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.Pages;
import java.util.concurrent.locks.LockSupport;

/// Provokes what iterations rarely meet, while warming up. The JIT compiles a path that it has never seen as a trap,
/// so the first real fault or sleep would otherwise throw the measuring code back to the interpreter.
public final class Disturbances {
    private static final int EVERY = 512;

    private int calls;

    public void sometimes() {
        int call = calls++;
        if (call % EVERY == 0) {
            long page = Pages.untouched(1);
            Memory.putLong(page, 1);
            Pages.free(page, 1);
        } else if (call % (4 * EVERY) == 1) {
            LockSupport.parkNanos(10_000);
        }
    }
}
