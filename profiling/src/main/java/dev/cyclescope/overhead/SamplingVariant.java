package dev.cyclescope.overhead;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.doctor.Mechanism;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.sampling.SampledEvent;
import dev.cyclescope.sampling.SamplingOptions;
import java.util.ArrayList;
import java.util.List;

/// A way of sampling, with the periods to try, the longest first.
///
/// @param unbatched whether PEBS is to raise an interrupt for each record, which the monotonic clock makes it do
record SamplingVariant(String name, String event, boolean unbatched, boolean callChains, List<Long> periods) {
    private static final List<Long> NANOS = List.of(1_000_000L, 250_000L, 100_000L, 40_000L, 10_000L);
    /// Primes, which keep in step with no loop.
    private static final List<Long> CYCLES = List.of(3_000_017L, 750_019L, 300_007L, 100_003L, 30_011L, 10_007L);

    private static final String TIMER = "timer";
    private static final String PRECISE = "cycles:P";

    SamplingOptions options(long period) {
        var options = new SamplingOptions().events(event).period(period);
        options.callGraph(callChains ? SamplingOptions.CallGraph.FP : SamplingOptions.CallGraph.NONE);
        return unbatched ? options.monotonicClock() : options;
    }

    /// Those that work here, beginning with what `record` would use.
    static List<SamplingVariant> all(Bench bench, Workload workload) {
        var variants = new ArrayList<SamplingVariant>();
        for (Event event : new EventResolver(bench.lab.kernel).resolveAll(bench.settings.events)) {
            List<Long> periods = !bench.settings.periods.isEmpty()
                    ? bench.settings.periods
                    : SampleCost.isClock(event) ? NANOS : pilot(bench, workload, event.name());
            if (periods.isEmpty()) {
                bench.missing.put(event.name() + " on " + workload.name(), "the workload causes no such event");
            } else {
                add(variants, new SamplingVariant(event.name(), event.name(), false, false, periods));
            }
        }
        if (bench.settings.events.isEmpty()) {
            List<Long> cycles = bench.settings.periods.isEmpty() ? CYCLES : bench.settings.periods;
            if (works(bench, "PEBS", Mechanism.PEBS)) {
                addPrecise(variants, bench, cycles);
            }
            if (works(bench, "counter interrupts", Mechanism.COUNTERS)) {
                add(variants, new SamplingVariant("counter interrupts", "cycles", false, false, cycles));
            }
            add(
                    variants,
                    new SamplingVariant(
                            TIMER,
                            "cpu-clock",
                            false,
                            false,
                            bench.settings.periods.isEmpty() ? NANOS : bench.settings.periods));
        }
        return variants;
    }

    private static boolean works(Bench bench, String name, Mechanism mechanism) {
        bench.lab.obstacle(mechanism).ifPresent(why -> bench.missing.put(name, why));
        return !bench.missing.containsKey(name);
    }

    private static void add(List<SamplingVariant> variants, SamplingVariant plain) {
        variants.add(plain);
        variants.add(new SamplingVariant(
                plain.name + " with call chains", plain.event, plain.unbatched, true, plain.periods));
    }

    private static void addPrecise(List<SamplingVariant> variants, Bench bench, List<Long> periods) {
        var batched = new SamplingVariant("PEBS batched", PRECISE, false, false, periods);
        SampledEvent got;
        try {
            got = bench.sampled(new Workload.Loop("", () -> 0, 0), batched.options(periods.getFirst()))
                    .summary()
                    .events()
                    .getFirst();
        } catch (CyclescopeException refusal) {
            bench.missing.put("PEBS", String.valueOf(refusal.getMessage()));
            return;
        }
        add(
                variants,
                new SamplingVariant(got.pebs() ? "PEBS single" : "precise samples", PRECISE, true, false, periods));
        if (got.isBatched()) {
            variants.add(batched);
        } else {
            bench.missing.put(
                    batched.name,
                    got.pebs()
                            ? "prevented by " + String.join(" and ", got.batchingObstacles())
                            : "only Intel's processors batch records");
        }
    }

    /// Periods that give the usual rates, from how often the event came in one run; none if it did not.
    private static List<Long> pilot(Bench bench, Workload workload, String event) {
        Bench.Sampled run =
                bench.sampled(workload, new SamplingOptions().events(event).frequency(10_000));
        long events = 0;
        try (var data = PerfData.open(run.summary().file())) {
            for (Records record = data.records(); record.next(); ) {
                events += record.isSample() ? record.sample().period() : 0;
            }
        }
        double perNano = (double) events / run.nanos();
        return events == 0
                ? List.of()
                : NANOS.stream()
                        .mapToLong(nanos -> (long) (perNano * (double) nanos) | 1)
                        .distinct()
                        .boxed()
                        .toList();
    }
}
