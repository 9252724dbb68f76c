package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Blame;
import dev.cyclescope.internal.causes.JitHistory;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.counting.Baseline;
import dev.cyclescope.internal.counting.JavaCall;
import dev.cyclescope.internal.counting.Jit;
import dev.cyclescope.internal.counting.Owner;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.cpu.StampedCall;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.IterationListener;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/// Calls a workload again and again between stamps.
public final class Harness implements AutoCloseable {
    private static final int SCRATCH_ROWS = 1 << 14;
    private static final long ROUND_NANOS = 20_000_000;
    private static final int QUIET_ROUNDS = 3;
    /// A workload too slow to be called [Jit#HOT_CALLS] times has loops, which get it compiled sooner.
    private static final long ENOUGH_WARMUP_NANOS = 1_000_000_000;

    private static final long MOST_WARMUP_NANOS = 10_000_000_000L;
    private static final long SPIN_NANOS = 100_000_000;
    private static final long LONGEST_SPIN_NANOS = 1_000_000;

    private final Probe probe;
    private final Owner owner;
    private final BooleanSupplier stopped;
    private final Log scratch;

    /// How a warm-up went.
    public record Warmup(long calls, long medianTicks, boolean settled) {}

    public Harness(Probe probe, Owner owner, BooleanSupplier stopped) {
        this.owner = owner;
        this.probe = probe;
        this.stopped = stopped;
        this.scratch = new Log(probe.kernel(), probe.columns(), SCRATCH_ROWS);
    }

    public Runnable javaCall(Runnable body) {
        return new JavaCall(probe.region(), owner, body);
    }

    /// Compiles the harness, and returns what it measures for a workload that does nothing.
    public Scale calibrate(boolean forJava) {
        Runnable disturbed = javaCall(new Disturbances()::sometimes);
        Runnable wholeStep = () -> {
            scratch.clear();
            repeat(disturbed, 1, scratch);
        };
        Runnable nothing = JavaCall.warmUp(probe.region(), owner, List.of(Harness.class, probe.shape()), wholeStep);
        Runnable empty = forJava ? nothing : probe.region().stamped(StampedCall.emptyFunction(probe.kernel()));
        return new Scale(
                Baseline.of(probe.region(), () -> probe.around(empty)), Clock.nanosPerTick(), Clock.stepTicks());
    }

    /// Makes `calls` calls, or fewer if it is stopped.
    public void repeat(Runnable work, int calls, Log log) {
        for (int call = 0; call < calls && !stopped.getAsBoolean(); call++) {
            step(work, log);
        }
    }

    /// A loop of its own, so that the usual one pays nothing for it.
    public void repeat(Runnable work, int calls, Log log, IterationListener listener) {
        for (int call = 0; call < calls && !stopped.getAsBoolean(); call++) {
            Row row = probe.around(work);
            log.add(row);
            listener.ended(log.size() - 1L, row.startTicks, row.ticks());
        }
    }

    private void step(Runnable work, Log log) {
        log.add(probe.around(work));
    }

    /// Returns the median of `calls` calls, which are then forgotten.
    private long round(Runnable work, long calls) {
        scratch.clear();
        repeat(work, (int) Math.min(calls, SCRATCH_ROWS), scratch);
        return scratch.soFar().distribution(Row.TICKS).percentile(50);
    }

    public Warmup warmUp(Runnable work, long calls) {
        long done = 0;
        long median = 0;
        for (; done < calls && !stopped.getAsBoolean(); done += scratch.size()) {
            median = round(work, calls - done);
        }
        return new Warmup(done, median, true);
    }

    /// Calls the workload until the compilers are idle and it has stopped getting faster.
    public Warmup warmUpUntilSettled(Runnable work, boolean isJava, Scale scale) {
        var jit = new Jit();
        long began = System.nanoTime();
        long calls = 0;
        long median = 0;
        long best = Long.MAX_VALUE;
        for (int quiet = 0; !stopped.getAsBoolean(); ) {
            median = round(work, calls == 0 ? 1 : Math.min(4 * calls, callsIn(ROUND_NANOS, median, scale)));
            calls += scratch.size();
            quiet = (double) median < 0.9 * (double) best || (isJava && jit.isCompiling()) ? 0 : quiet + 1;
            best = Math.min(best, median);
            long elapsed = System.nanoTime() - began;
            boolean enough = !isJava || calls >= 2 * Jit.HOT_CALLS || elapsed >= ENOUGH_WARMUP_NANOS;
            if ((enough && quiet >= QUIET_ROUNDS) || elapsed >= (isJava ? MOST_WARMUP_NANOS : ENOUGH_WARMUP_NANOS)) {
                return new Warmup(calls, median, !isJava || quiet >= QUIET_ROUNDS);
            }
        }
        return new Warmup(calls, median, true);
    }

    /// How many calls of this length fit in `nanos`; at least one.
    public static long callsIn(long nanos, long ticksEach, Scale scale) {
        return Math.max(1, (long) ((double) nanos / Math.max(1, (double) ticksEach * scale.nanosPerTick())));
    }

    /// Runs a loop that touches no memory, about as long as the workload, and returns the share of its iterations
    /// that were as slow in proportion, with nothing to show for it. Only the machine can have slowed those.
    public OptionalDouble idleShare(long medianTicks, long thresholdTicks, Scale scale) {
        long[] turns = {10};
        var kept = new AtomicLong();
        Runnable spin = javaCall(() -> kept.setPlain(spin(turns[0])));
        Jit.warmUp(Harness.class, spin);
        long wanted = Math.min(medianTicks, Math.round(LONGEST_SPIN_NANOS / scale.nanosPerTick()));
        long median = round(spin, 100);
        for (int pass = 0; pass < 6; pass++) {
            turns[0] = Math.max(1, turns[0] * wanted / Math.max(1, median));
            median = round(spin, 9);
        }
        double ratio = (double) thresholdTicks / (double) Math.max(1, medianTicks);
        long iterations = 0;
        long unexplained = 0;
        long limit = 0;
        for (long began = System.nanoTime(); System.nanoTime() - began < SPIN_NANOS && !stopped.getAsBoolean(); ) {
            median = round(spin, callsIn(SPIN_NANOS / 2, median, scale));
            limit = limit == 0 ? (long) ((double) median * ratio) : limit;
            iterations += scratch.size();
            unexplained += countUnexplained(scratch.soFar(), limit, scale);
        }
        return iterations == 0 ? OptionalDouble.empty() : OptionalDouble.of((double) unexplained / (double) iterations);
    }

    private static long countUnexplained(Recorded recorded, long limitTicks, Scale scale) {
        var blame = new Blame(Medians.of(recorded.sample()), new JitHistory(), -1, scale.nanosPerTick());
        Rows slow = recorded.longerThan(limitTicks);
        Row row = slow.newRow();
        return IntStream.range(0, slow.size())
                .filter(position -> {
                    slow.read(position, row);
                    return blame.weigh(row) == Cause.UNEXPLAINED;
                })
                .count();
    }

    /// Several independent chains, so that it feels a busy sibling thread as real code does.
    private static long spin(long turns) {
        long a = 1;
        long b = 2;
        long c = 3;
        for (long turn = 0; turn < turns; turn++) {
            a = Long.rotateLeft(a, 5) ^ turn;
            b = Long.rotateLeft(b, 7) + turn;
            c = Long.rotateLeft(c, 9) - turn;
        }
        return a + b + c;
    }

    @Override
    public void close() {
        scratch.close();
    }
}
