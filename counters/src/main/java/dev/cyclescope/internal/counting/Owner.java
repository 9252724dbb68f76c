package dev.cyclescope.internal.counting;

import org.jspecify.annotations.Nullable;

/// Confines an object to the platform thread that made it.
///
/// RDPMC reads whichever CPU executes it, so any other thread would get wrong numbers; and unmapping a page that
/// generated code is reading would crash the JVM.
public final class Owner {
    private final String what;
    private final Thread thread = Thread.currentThread();
    // One comparison with this covers both the thread and being open.
    private @Nullable Thread permitted = thread;

    public Owner(String what) {
        this.what = what;
        if (thread.isVirtual()) {
            throw new IllegalStateException(what + " cannot be used by a virtual thread, which can change carrier"
                    + " between two reads; use a platform thread");
        }
    }

    public Thread thread() {
        return thread;
    }

    @SuppressWarnings("ReferenceEquality")
    public void check() {
        if (Thread.currentThread() != permitted) {
            throw refusal();
        }
    }

    private RuntimeException refusal() {
        return permitted == null
                ? new IllegalStateException(what + " is closed")
                : new WrongThreadException(
                        what + " belongs to the thread '" + thread.getName() + "', which opened it; open another for '"
                                + Thread.currentThread().getName() + "'");
    }

    /// Ends the ownership, and returns whether it had still stood.
    public synchronized boolean release() {
        if (permitted == null) {
            return false;
        }
        if (thread.isAlive()) {
            check();
        }
        permitted = null;
        return true;
    }
}
