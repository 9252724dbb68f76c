package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/// Waits until a ring has reached its watermark, or another thread calls [#wake].
public final class Poller implements AutoCloseable {
    private static final long POLLIN = 1;
    private static final long POLLHUP = 0x10;
    private static final int EFD_CLOEXEC = 0x80000;
    // int poll(struct pollfd *fds, nfds_t count, int timeout)
    private static final MemorySegment POLL = Libc.function("poll");

    private final int wakeFd = (int) Libc.call("eventfd", 0, EFD_CLOEXEC);
    /// Each `struct pollfd` is a word: the descriptor, the events wanted, and those that came.
    private final MemorySegment watched;

    private boolean closed;

    public Poller(List<PerfEvent> events) {
        if (wakeFd < 0) {
            throw new SystemCallException("eventfd", Libc.errno());
        }
        watched = Arena.ofAuto().allocate(JAVA_LONG, events.size() + 1L);
        for (int i = 0; i <= events.size(); i++) {
            watched.setAtIndex(
                    JAVA_LONG,
                    i,
                    (POLLIN << 32) | (i < events.size() ? events.get(i).fd() : wakeFd));
        }
    }

    /// A signal also ends the wait.
    public void await(int timeoutMillis) {
        Libc.call(POLL, watched.address(), watched.byteSize() / Long.BYTES, timeoutMillis, 0, 0, 0, 0);
    }

    /// Stops watching the events whose threads have ended, which would end every later wait at once.
    public void forgetEnded() {
        for (long i = 0; i < watched.byteSize() / Long.BYTES; i++) {
            // A negative descriptor is ignored.
            if (((watched.getAtIndex(JAVA_LONG, i) >>> 48) & POLLHUP) != 0) {
                watched.setAtIndex(JAVA_LONG, i, 0xFFFF_FFFFL);
            }
        }
    }

    /// Ends this wait and all later ones.
    public synchronized void wake() {
        if (!closed) {
            Libc.call("eventfd_write", wakeFd, 1);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        Syscall.CLOSE.call(wakeFd, 0, 0);
    }
}
