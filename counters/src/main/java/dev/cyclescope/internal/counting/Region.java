package dev.cyclescope.internal.counting;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.counters.Ordering;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.cpu.Stamp;
import dev.cyclescope.internal.cpu.StampShape;
import dev.cyclescope.internal.cpu.StampedCall;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// The stretch between two stamps, and what a [CounterSet] counted in it. All values are gross.
///
/// System calls, where they are needed, stay outside the stamps:
/// ```text
/// software read | hardware read | stamp | the region | stamp | hardware read | software read
/// ```
public final class Region {
    /// The count of an event that was off the hardware throughout.
    public static final long MISSING = -1;

    /// The groups of a hybrid CPU are enabled and read one after another, so their times disagree by up to this much.
    /// A real wait between two stamps that both found a group counting lasts a whole rotation, 1 ms or more.
    private static final long STAMPED_SKEW_NANOS = 100_000;

    private static final long READ_SKEW_NANOS = 10_000;

    /// Words of memory for the stamps to note, as in [StampShape].
    @SuppressWarnings("ArrayRecordComponent")
    public record Watched(long[] addresses, boolean marksInterrupts) {
        public static final Watched NOTHING = new Watched(new long[0], false);
    }

    // Not an enum, since storing a reference runs the garbage collector's barriers.
    private static final int UNUSED = 0;
    private static final int OPEN = 1;
    private static final int CLOSED = 2;

    private final CounterSet set;
    private final @Nullable HardwareGroups hardware;
    private final @Nullable SoftwareEvents software;
    private final Stamp opening;
    private final Stamp closing;
    // Between two fences nothing overlaps, so each load less in a chain saves its whole latency.
    private final long openingAddress;
    private final long closingAddress;
    private final Totals before;
    private final Totals after;
    private final long[] softwareBefore;
    private final long[] softwareAfter;
    private final double nanosPerTick = Clock.nanosPerTick();
    private int state = UNUSED;
    private boolean readBefore;
    private boolean readAfter;
    private boolean settled;
    /// The usual case: one group counted throughout and the kernel changed nothing, so the raw values suffice.
    private boolean steady;
    private double coverage = 1;

    public Region(CounterSet set, Ordering ordering, Watched watched) {
        this.set = set;
        hardware = set.hardware();
        software = set.software();
        long[] pages = hardware == null ? new long[0] : hardware.pages();
        long[] words = watched.addresses();
        var shape =
                new StampShape(fence(ordering), pages.length, words.length, watched.marksInterrupts(), set.hybrid());
        opening = new Stamp(set.kernel(), shape, StampShape.Edge.OPENING, pages, words);
        closing = new Stamp(set.kernel(), shape, StampShape.Edge.CLOSING, pages, words);
        openingAddress = opening.address();
        closingAddress = closing.address();
        before = new Totals(set.size());
        after = new Totals(set.size());
        softwareBefore = new long[set.size()];
        softwareAfter = new long[set.size()];
    }

    private static StampShape.Fence fence(Ordering ordering) {
        return switch (ordering) {
            case NONE -> StampShape.Fence.NONE;
            case FENCED -> StampShape.Fence.EXECUTION;
            case SERIALIZED -> StampShape.Fence.FULL;
        };
    }

    public void open() {
        beforeOpening();
        Stamp.take(openingAddress);
    }

    public void close() {
        Stamp.take(closingAddress);
        afterClosing();
    }

    /// A call of a C function that takes this region's stamps itself, to be passed to [#around].
    public StampedCall stamped(long function) {
        return new StampedCall(set.kernel(), opening, function, closing);
    }

    /// Opens a region at the instant that the last one closed, without reading anything.
    public void openAtClose() {
        state = OPEN;
        opening.copy(closing);
        if (software != null) {
            System.arraycopy(softwareAfter, 0, softwareBefore, 0, softwareBefore.length);
        }
        if (hardware != null) {
            readBefore = readAfter;
            if (readBefore) {
                before.copy(after);
            }
        }
    }

    /// Runs `work`, which must take this region's two stamps itself, so that nothing else comes between them.
    public void around(Runnable work) {
        beforeOpening();
        work.run();
        afterClosing();
    }

    private void beforeOpening() {
        state = OPEN;
        if (software != null) {
            software.read(softwareBefore);
        }
        if (hardware != null) {
            readBefore = !hardware.readableNow();
            if (readBefore) {
                hardware.read(before);
            }
        }
    }

    private void afterClosing() {
        if (state != OPEN) {
            state = UNUSED;
            throw new IllegalStateException("a region was ended that had not been started");
        }
        state = CLOSED;
        if (hardware != null) {
            settled = false;
            // With equal sums no page changed, so the group that was readable still is.
            readAfter = (readBefore || Stamp.sum(openingAddress) != Stamp.sum(closingAddress))
                    && !hardware.wasReadable(closing);
            if (readAfter) {
                hardware.read(after);
            }
        }
        if (software != null) {
            software.read(softwareAfter);
        }
    }

    public void forget() {
        state = UNUSED;
    }

    public void requireClosed() {
        if (state != CLOSED) {
            throw new IllegalStateException("there is no result until a region has been started and stopped");
        }
    }

    public int events() {
        return set.size();
    }

    public Stamp opening() {
        return opening;
    }

    public Stamp closing() {
        return closing;
    }

    /// Never negative, though the clocks of two CPUs may disagree.
    public long ticks() {
        return Math.max(0, closing.ticks() - opening.ticks());
    }

    /// The event's count, scaled up if its coverage is partial, or [#MISSING].
    public long count(int event) {
        if (!set.onCore(event)) {
            return softwareAfter[event] - softwareBefore[event];
        }
        double covered = coverage();
        if (steady) {
            return closing.risenSince(opening, requireNonNull(hardware).slotOf(event));
        }
        long counted = Math.max(0, after.counts[event] - before.counts[event]);
        return covered == 1 ? counted : covered == 0 ? MISSING : Math.round((double) counted / covered);
    }

    public double coverage(int event) {
        return set.onCore(event) ? coverage() : 1;
    }

    /// The fraction of the region for which the hardware events were counted.
    public double coverage() {
        if (hardware != null && !settled) {
            settle(hardware);
        }
        return coverage;
    }

    private void settle(HardwareGroups groups) {
        settled = true;
        steady = !readBefore && opening.sum() == closing.sum() && groups.wasOnlyGroupReadable(opening);
        if (steady) {
            coverage = 1;
        } else {
            settleFromTotals(groups);
        }
    }

    private void settleFromTotals(HardwareGroups groups) {
        if (!readBefore) {
            groups.decode(opening, before);
        }
        if (!readAfter) {
            groups.decode(closing, after);
        }
        long waited = after.waitedNanos() - before.waitedNanos();
        boolean stamped = !readAfter && !readBefore;
        boolean offAtFirst = stamped && !groups.wasReadable(opening);
        coverage = waited <= 0 && !offAtFirst ? 1 : partialCoverage(groups, waited, stamped);
    }

    private double partialCoverage(HardwareGroups groups, long waited, boolean stamped) {
        long running = after.runningNanos - before.runningNanos;
        if (stamped && opening.sum() == closing.sum()) {
            return 0; // The group left the hardware just before the opening stamp.
        }
        if (groups.hybrid() && running > 0 && waited < (stamped ? STAMPED_SKEW_NANOS : READ_SKEW_NANOS)) {
            return 1;
        }
        long enabled = after.enabledNanos - before.enabledNanos;
        if (!before.timely || !after.timely) {
            // Only the wait is exact. The clock stands in this once, and the kernel's times do from now on.
            long elapsed = Math.round((double) ticks() * nanosPerTick);
            enabled = after.timely ? Math.min(enabled, elapsed) : elapsed;
            groups.useSyscallBecause("they are multiplexed, and this kernel gives no clock for scaling in user space");
        }
        // The two times come from different clocks' roundings, so a sliver of running time may be none at all.
        return enabled <= waited || Arrays.equals(before.counts, after.counts)
                ? 0
                : 1 - (double) waited / (double) enabled;
    }
}
