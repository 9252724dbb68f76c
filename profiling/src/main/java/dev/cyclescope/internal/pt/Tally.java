package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.flow.FlowEvent.Gap;
import dev.cyclescope.flow.FlowEvent.Value;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.TracedThread;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/// What the replays of all streams share: the totals, and the values that threads are part-way through sending.
public final class Tally {
    private static final class Emulation {
        long ip;
        long payload;
        int bits;
    }

    public @Nullable TracedThread thread;

    int bitness = 64;
    public long instructions;
    public long takenBranches;
    public long values;

    long span;
    long lostTime;
    boolean timed;

    private final Map<Cause, Long> gaps = new EnumMap<>(Cause.class);
    private final Map<Cause, Gap> firstGaps = new EnumMap<>(Cause.class);
    private final Map<Integer, Emulation> emulations = new HashMap<>();

    public void add(Gap gap) {
        emulations.remove(tid());
        if (gap.cause() != Cause.NOT_RECORDED) {
            gaps.merge(gap.cause(), 1L, Long::sum);
            firstGaps.putIfAbsent(gap.cause(), gap);
        }
    }

    public void startEmulatedValue(long ip) {
        var emulation = new Emulation();
        emulation.ip = ip;
        emulations.put(tid(), emulation);
    }

    /// Returns the value that the bit completes. The highest bit comes first.
    public Optional<Value> addEmulatedBit(int bit) {
        Emulation emulation = emulations.get(tid());
        if (emulation == null) {
            return Optional.empty();
        }
        emulation.payload = emulation.payload << 1 | bit;
        if (++emulation.bits < Long.SIZE) {
            return Optional.empty();
        }
        emulations.remove(tid());
        return Optional.of(new Value(emulation.payload, Long.BYTES, emulation.ip));
    }

    private int tid() {
        return thread == null ? -1 : thread.tid();
    }

    public FlowTotals totals() {
        return new FlowTotals(
                instructions,
                takenBranches,
                values,
                Collections.unmodifiableMap(gaps),
                Collections.unmodifiableMap(firstGaps),
                timed ? OptionalLong.of(span) : OptionalLong.empty(),
                timed ? OptionalLong.of(lostTime) : OptionalLong.empty());
    }
}
