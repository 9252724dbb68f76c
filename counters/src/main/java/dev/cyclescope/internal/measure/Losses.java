package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Sign;

/// Counts the iterations of which something was not recorded.
final class Losses {
    private long overflowed;
    private long multiplexed;

    void note(Row row) {
        overflowed += row.has(Sign.RING_OVERFLOW) ? 1 : 0;
        multiplexed += row.has(Sign.UNCOUNTED_MILLIONTHS) ? 1 : 0;
    }

    long countWith(Sign sign) {
        return sign == Sign.RING_OVERFLOW ? overflowed : multiplexed;
    }

    void clear() {
        overflowed = 0;
        multiplexed = 0;
    }
}
