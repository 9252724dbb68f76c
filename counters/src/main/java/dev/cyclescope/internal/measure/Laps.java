package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Watch;
import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.internal.cpu.Stamp;

/// Reads the clock again and again, each lap starting where the last ended, until one is worth a look.
///
/// The loop is compiled apart from whatever looks at a lap, and has one branch. So nothing that is met for the first
/// time can throw it back to the interpreter, whose slow laps would pass for stalls.
final class Laps implements Runnable {
    private static final long NO_LIMIT = Long.MAX_VALUE / 2;

    private final Region region;
    private final Stamp opening;
    private final Stamp closing;

    /// It returns after a lap that is longer than this, shows a sign, or ends after `untilTicks`.
    long limitTicks = NO_LIMIT;

    long untilTicks;

    /// When the first lap ended. That one holds the caller's own work, so its length does not end the loop.
    long firstEndTicks;

    Laps(Region region) {
        this.region = region;
        opening = region.opening();
        closing = region.closing();
    }

    @Override
    public void run() {
        long limit = NO_LIMIT;
        long firstEnd = Long.MAX_VALUE;
        long negativeToStop;
        do {
            region.openAtClose();
            region.close();
            long changes = Watch.changes(opening, closing);
            negativeToStop = (limit - region.ticks()) | (untilTicks - closing.ticks()) | changes | -changes;
            firstEnd = Math.min(firstEnd, closing.ticks());
            limit = limitTicks;
        } while (negativeToStop >= 0);
        firstEndTicks = firstEnd;
    }
}
