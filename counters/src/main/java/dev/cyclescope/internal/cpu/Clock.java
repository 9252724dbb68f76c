package dev.cyclescope.internal.cpu;

import dev.cyclescope.internal.linux.Kernel;
import java.util.BitSet;

/// The clock that stamps read: the TSC or arm64's virtual counter, whose rate is measured against `System.nanoTime`.
public final class Clock {
    private static final long LEAST_BASELINE_NANOS = 2_000_000;
    private static final Stamp STAMP = new Stamp(
            Kernel.real(),
            new StampShape(StampShape.Fence.EXECUTION, 0, 0, false, false),
            StampShape.Edge.OPENING,
            new long[0],
            new long[0]);
    private static final Anchor FIRST = Anchor.now();

    private record Anchor(long ticks, long nanos) {
        /// Of several tries, the one that was least disturbed.
        static Anchor now() {
            var best = new Anchor(0, 0);
            long narrowest = Long.MAX_VALUE;
            for (int i = 0; i < 20; i++) {
                long before = Clock.ticks();
                long nanos = System.nanoTime();
                long width = Clock.ticks() - before;
                if (width >= 0 && width < narrowest) {
                    narrowest = width;
                    best = new Anchor(before + width / 2, nanos);
                }
            }
            return best;
        }
    }

    private static long stepTicks;

    private Clock() {}

    /// For any thread, and not for hot paths.
    public static synchronized long ticks() {
        STAMP.take();
        return STAMP.ticks();
    }

    /// The least amount by which two readings differ. Some processors raise the TSC by tens of ticks at a time.
    public static synchronized long stepTicks() {
        if (stepTicks == 0) {
            stepTicks = measureStep();
        }
        return stepTicks;
    }

    private static long measureStep() {
        var seen = new BitSet();
        for (int i = 0; i < 4000; i++) {
            long before = ticks();
            for (int wait = i % 23; wait > 0; wait--) {
                Thread.onSpinWait();
            }
            seen.set(Math.clamp(ticks() - before, 0, 1 << 16));
        }
        return step(seen);
    }

    /// The usual distance between the differences `seen`. A step that is not a whole number of ticks shows as pairs.
    static long step(BitSet seen) {
        int[] distances = new int[1 << 10];
        for (int start = seen.nextSetBit(0), next; start >= 0; start = next) {
            int end = seen.nextClearBit(start);
            if (end - start > 3) {
                return 1;
            }
            next = seen.nextSetBit(end);
            if (next >= 0 && next - start < distances.length) {
                distances[next - start]++;
            }
        }
        int usual = 1;
        for (int distance = 2; distance < distances.length; distance++) {
            usual = distances[distance] > distances[usual] ? distance : usual;
        }
        return usual;
    }

    /// Measured from the first use of this class until now, so a later answer is a more precise one.
    public static double nanosPerTick() {
        while (System.nanoTime() - FIRST.nanos < LEAST_BASELINE_NANOS) {
            Thread.onSpinWait();
        }
        Anchor last = Anchor.now();
        return (double) (last.nanos - FIRST.nanos) / (double) (last.ticks - FIRST.ticks);
    }
}
