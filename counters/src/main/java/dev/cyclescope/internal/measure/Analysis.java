package dev.cyclescope.internal.measure;

import dev.cyclescope.Units;
import dev.cyclescope.internal.causes.Blame;
import dev.cyclescope.internal.causes.Evidence;
import dev.cyclescope.internal.causes.JitHistory;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.causes.Sign;
import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.CauseGroup;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.SlowIteration;
import dev.cyclescope.measure.Stats;
import dev.cyclescope.measure.Unexplained;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;

/// Turns recorded iterations into a [Report].
public final class Analysis {
    /// How long before Flight Recorder has a compilation end its code may already be running.
    private static final long INSTALL_NANOS = 200_000;

    private final Probe probe;
    private final Scale scale;
    private final Recorded recorded;
    private final Moment start;
    private final Moment end;
    private final Distribution ticks;
    private final long threshold;
    private final Row typical;
    private final SlowList slow;
    private final Tally tally;

    public Analysis(Probe probe, Scale scale, Recorded recorded, Moment start, Moment end) {
        this.probe = probe;
        this.scale = scale;
        this.recorded = recorded;
        this.start = start;
        this.end = end;
        ticks = recorded.distribution(Row.TICKS);
        threshold = scale.threshold(probe.options().slow(), ticks);
        typical = Medians.of(recorded.sample());
        typical.values[Row.TICKS] = ticks.percentile(50);
        Rows rows = recorded.longerThan(threshold);
        JitHistory jit = probe.drainJit();
        jit.explain(rows, typical.ticks(), Math.round(INSTALL_NANOS / scale.nanosPerTick()));
        var blame = new Blame(typical, jit, probe.workColumn(), scale.nanosPerTick());
        var evidence = new Evidence(probe.watch(), blame);
        slow = new SlowList(rows, blame, evidence, scale, start);
        tally = new Tally(rows, blame, evidence, probe.options().keepSlowest());
    }

    /// Valid for as long as what was recorded is.
    public List<SlowIteration> slow() {
        return slow;
    }

    public long medianTicks() {
        return ticks.percentile(50);
    }

    public long thresholdTicks() {
        return threshold;
    }

    /// @param idleShare asked only if something is unexplained: the share of an idle spin's iterations that were too
    public Report report(List<String> moreNotes, Supplier<OptionalDouble> idleShare) {
        var notes = new ArrayList<>(moreNotes);
        notes.addAll(probe.notes());
        List<String> names = probe.counters().names();
        var counts = new LinkedHashMap<String, Stats>();
        var missing = new LinkedHashMap<String, String>();
        for (int event = 0; event < names.size() && ticks.count() > 0; event++) {
            Distribution values = recorded.distribution(event + 1);
            if (values.count() > 0) {
                counts.put(names.get(event), values.stats(scale.baseline().count(event), 1));
            } else {
                missing.put(names.get(event), probe.counters().whyMissing());
            }
        }
        List<CauseGroup> groups = tally.groups(slow);
        long slowCount = recorded.droppedAnyLongerThan(threshold)
                ? Math.max(slow.size(), ticks.count() - ticks.countUpTo(threshold))
                : slow.size();
        noteLosses(slowCount, notes);
        return new Report(
                start.time(),
                end.time(),
                ticks.count(),
                probe.counters().reader(),
                scale.baseline().toReading(names, scale.nanosPerTick()),
                (double) scale.stepTicks() * scale.nanosPerTick(),
                ticks.count() == 0
                        ? Optional.empty()
                        : Optional.of(ticks.stats(scale.baseline().ticks(), scale.nanosPerTick())),
                counts,
                missing,
                scale.histogram(ticks),
                scale.nanos(threshold),
                slowCount,
                groups,
                tally.slowest(slow),
                groups.stream()
                        .filter(group -> group.cause() == Cause.UNEXPLAINED)
                        .findFirst()
                        .map(group -> unexplained(group, idleShare.get())),
                probe.unwatched(),
                notes);
    }

    private void noteLosses(long slowCount, List<String> notes) {
        if (slowCount > slow.size()) {
            notes.add("Causes are those of the slowest " + Units.count(slow.size()) + " iterations only");
        }
        long overflowed = recorded.countWith(Sign.RING_OVERFLOW);
        if (overflowed > 0) {
            notes.add("The kernel's ring overflowed in " + Units.count(overflowed)
                    + " iterations, so their causes may be incomplete");
        }
        long multiplexed = recorded.countWith(Sign.UNCOUNTED_MILLIONTHS);
        if (multiplexed > 0) {
            notes.add("The counters were multiplexed in " + Units.count(multiplexed)
                    + " iterations, whose counts are scaled or left out");
        }
    }

    private Unexplained unexplained(CauseGroup group, OptionalDouble idleShare) {
        Row middle = tally.unexplainedMedians();
        var differences = new ArrayList<Unexplained.Difference>();
        for (int event = 0; event < probe.counters().size(); event++) {
            long usual = typical.values[event + 1];
            long seen = middle.values[event + 1];
            if (usual != Region.MISSING && seen != Region.MISSING) {
                differences.add(new Unexplained.Difference(
                        probe.counters().names().get(event),
                        scale.baseline().net(event, usual),
                        scale.baseline().net(event, seen)));
            }
        }
        differences.sort(
                Comparator.comparingDouble(Unexplained.Difference::distance).reversed());
        return new Unexplained(
                probe.watched(),
                differences,
                (double) group.iterations() / (double) ticks.count(),
                group.excessNanos(),
                idleShare,
                start.stealNanosUntil(end));
    }
}
