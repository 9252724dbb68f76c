package dev.cyclescope.internal.measure;

import dev.cyclescope.Units;
import dev.cyclescope.internal.causes.Blame;
import dev.cyclescope.internal.causes.Evidence;
import dev.cyclescope.internal.causes.JitHistory;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Sign;
import dev.cyclescope.internal.counting.Baseline;
import dev.cyclescope.internal.counting.Jit;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.CpuJitter;
import dev.cyclescope.measure.Options;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/// Spins on one CPU and keeps its stalls. It belongs to the thread that makes it, which it pins.
public final class Spinner implements AutoCloseable {
    /// How often it looks whether it has been stopped.
    private static final long CHECK_NANOS = 5_000_000;

    private static final long WARMUP_LAPS_NANOS = 200;
    private static final long REHEARSAL_NANOS = 50_000_000;

    private final Probe probe;
    private final Laps laps;
    private final BooleanSupplier stopped;
    private final int cpu;
    private final Scale scale;
    private final Stalls stalls;

    private Moment start;
    private Moment end;
    private Map<String, Long> interrupts = Map.of();
    private long spunTicks;

    public Spinner(Kernel kernel, int cpu, BooleanSupplier stopped) {
        this.cpu = cpu;
        this.stopped = stopped;
        probe = new Probe(kernel, Options.DEFAULT.withEvents().withCpu(cpu), true);
        laps = new Laps(probe.region());
        stalls = new Stalls(kernel);
        try {
            boolean wasCold = compile();
            scale = calibrate();
            start = Moment.now(probe);
            end = start;
            if (wasCold) {
                rehearse();
            }
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    private boolean compile() {
        long aFewLaps = ticks(WARMUP_LAPS_NANOS);
        Runnable prepare = () -> {
            restart();
            laps.untilTicks = Clock.ticks() + aFewLaps;
        };
        var disturbances = new Disturbances();
        // Recording is compiled now too, or the compiler would later take the very CPUs that are being watched.
        Runnable record = () -> {
            disturbances.sometimes();
            laps.limitTicks = laps.limitTicks == 0 ? aFewLaps : 0;
            step(Clock.ticks() + aFewLaps);
            stalls.clear();
        };
        return Jit.warmUp(List.of(Laps.class, probe.shape()), prepare, laps, record);
    }

    private Scale calibrate() {
        long aFewLaps = ticks(WARMUP_LAPS_NANOS);
        laps.limitTicks = aFewLaps;
        Baseline lap = Baseline.of(probe.region(), () -> {
            laps.untilTicks = Clock.ticks() + aFewLaps;
            laps.run();
        });
        return new Scale(lap, Clock.nanosPerTick(), Clock.stepTicks());
    }

    /// Meets some real interrupts, so that the code that reads their records is loaded.
    private void rehearse() {
        spin(Duration.ofNanos(REHEARSAL_NANOS), Duration.ofNanos(1_000));
        stalls.clear();
    }

    private static long ticks(long nanos) {
        return Math.round((double) nanos / Clock.nanosPerTick());
    }

    private void restart() {
        probe.begin();
        probe.end();
    }

    public void spin(Duration duration, Duration threshold) {
        laps.limitTicks = scale.baseline().ticks() + ticks(threshold.toNanos());
        long checkTicks = ticks(CHECK_NANOS);
        spunTicks = 0;
        Map<String, Long> before = Host.interrupts(probe.kernel(), cpu);
        start = Moment.now(probe);
        long deadline = start.ticks() + ticks(duration.toNanos());
        restart();
        for (long now = start.ticks(); now < deadline && !stopped.getAsBoolean() && !stalls.isFull(); ) {
            now = step(Math.min(deadline, now + checkTicks));
        }
        end = Moment.now(probe);
        interrupts = Host.interrupts(probe.kernel(), cpu);
        interrupts.replaceAll((kind, count) -> count - before.getOrDefault(kind, 0L));
        interrupts.values().removeIf(count -> count <= 0);
    }

    /// Returns the time at its end.
    private long step(long untilTicks) {
        laps.untilTicks = untilTicks;
        laps.run();
        long now = probe.region().closing().ticks();
        look(probe.read(), now);
        return now;
    }

    /// A first lap is left out of the time spun, unless something from outside came during it.
    private void look(Row lap, long endTicks) {
        boolean first = endTicks == laps.firstEndTicks;
        boolean fromOutside = !lap.isQuiet() && (!lap.has(Sign.FAULTS) || lap.has(Sign.PREEMPTED_NANOS));
        if (first && !fromOutside) {
            return;
        }
        spunTicks += first ? lap.ticks() : endTicks - laps.firstEndTicks;
        if (lap.ticks() > laps.limitTicks && stalls.addAndGrow(lap)) {
            restart();
        }
    }

    public CpuJitter analyse() {
        Row typical = stalls.newRow();
        typical.values[Row.TICKS] = scale.baseline().ticks();
        var blame = new Blame(typical, new JitHistory(), -1, scale.nanosPerTick());
        var evidence = new Evidence(probe.watch(), blame);
        var all = new SlowList(stalls, blame, evidence, scale, start);
        var tally = new Tally(stalls, blame, evidence, probe.options().keepSlowest());
        var unwatched = new EnumMap<>(probe.unwatched());
        unwatched.keySet().removeAll(List.of(Cause.JIT, Cause.MORE_WORK));
        var notes = new ArrayList<>(probe.notes());
        if (stalls.isFull()) {
            notes.add("CPU " + cpu + " stopped after " + Units.count(stalls.size()) + " stalls; raise the threshold");
        }
        return new CpuJitter(
                cpu,
                start.time(),
                Math.round((double) spunTicks * scale.nanosPerTick()),
                Math.round((double) typical.ticks() * scale.nanosPerTick()),
                all,
                tally.slowest(all),
                scale.histogram(stalls.distribution()),
                tally.groups(all),
                Rhythm.ofEachCause(stalls, blame, end.ticks() - start.ticks(), scale.nanosPerTick()),
                Tally.commonestFirst(interrupts),
                start.stealNanosUntil(end),
                Collections.unmodifiableMap(unwatched),
                List.copyOf(notes));
    }

    @Override
    public void close() {
        stalls.close();
        probe.close();
    }
}
