package dev.cyclescope.internal.counting;

import java.util.Arrays;

/// The hardware events' counts since they were opened, summed over the core types, at one instant.
final class Totals {
    final long[] counts;
    long enabledNanos;
    long runningNanos;
    /// Whether the times are those of the instant itself, and not of the kernel's last update of a page.
    boolean timely;

    Totals(int events) {
        counts = new long[events];
    }

    void copy(Totals other) {
        System.arraycopy(other.counts, 0, counts, 0, counts.length);
        enabledNanos = other.enabledNanos;
        runningNanos = other.runningNanos;
        timely = other.timely;
    }

    void clear() {
        Arrays.fill(counts, 0);
        enabledNanos = 0;
        runningNanos = 0;
        timely = true;
    }

    /// Time spent waiting for the hardware. It stands still while a group counts, so even stale times give it exactly.
    long waitedNanos() {
        return enabledNanos - runningNanos;
    }
}
