package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.causes.Sign;

/// Iterations that are ready to be analysed. All values are gross.
public interface Recorded {
    /// Leaves out the iterations in which the column is missing.
    Distribution distribution(int column);

    /// The iterations longer than `ticks`, or as many of the longest as were kept.
    Rows longerThan(long ticks);

    default boolean droppedAnyLongerThan(long ticks) {
        return false;
    }

    /// Up to a thousand or so iterations, evenly spread.
    Rows sample();

    /// How many iterations had the sign, which is [Sign#RING_OVERFLOW] or [Sign#UNCOUNTED_MILLIONTHS].
    long countWith(Sign sign);
}
