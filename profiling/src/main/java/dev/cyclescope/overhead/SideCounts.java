package dev.cyclescope.overhead;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.doctor.Mechanism;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.records.EventAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/// Counts what sampling sets off in the core besides taking time: microcode, and cache misses.
final class SideCounts {
    private static final double LEAST_COVERAGE = 0.99;

    private final Kernel kernel;
    private final Map<Figure, EventAttr> countable = new EnumMap<>(Figure.class);

    SideCounts(Bench bench) {
        kernel = bench.lab.kernel;
        Optional<String> noCounters = bench.lab.obstacle(Mechanism.COUNTERS);
        if (noCounters.isPresent()) {
            bench.missing.put("microcode and cache misses per sample", noCounters.get());
            return;
        }
        add(bench, Figure.MICROCODE_UOPS_PER_SAMPLE, "IDQ.MS_UOPS");
        add(bench, Figure.CACHE_MISSES_PER_SAMPLE, "cache-misses");
    }

    private void add(Bench bench, Figure figure, String name) {
        try {
            EventAttr attr =
                    bench.attributes(name, Attributes.kernelPermitted(kernel)).set(EventAttr.Flag.DISABLED, true);
            PerfEvent.onThisThread(kernel, attr, null).close();
            countable.put(figure, attr);
        } catch (CyclescopeException refusal) {
            bench.missing.put(
                    name + " per sample",
                    String.valueOf(refusal.getMessage()).lines().findFirst().orElse(""));
        }
    }

    Set<Figure> figures() {
        return countable.keySet();
    }

    /// Counts a loop's own run, or a command from its exec. What was not counted throughout is NaN.
    ///
    /// @param run is given the workload to run in place of the plain one
    <T> T around(Workload workload, Map<Figure, Double> counts, Function<Workload, T> run) {
        var events = new EnumMap<Figure, PerfEvent>(Figure.class);
        boolean command = workload instanceof Workload.Command;
        try {
            countable.forEach((figure, attr) -> events.put(
                    figure,
                    PerfEvent.onThisThread(
                            kernel,
                            attr.copy()
                                    .set(EventAttr.Flag.INHERIT, command)
                                    .set(EventAttr.Flag.ENABLE_ON_EXEC, command),
                            null)));
            T result = run.apply(
                    !(workload instanceof Workload.Loop loop)
                            ? workload
                            : new Workload.Loop(
                                    loop.name(),
                                    () -> {
                                        events.values().forEach(PerfEvent::enable);
                                        long nanos = loop.nanos().getAsLong();
                                        events.values().forEach(PerfEvent::disable);
                                        return nanos;
                                    },
                                    loop.takenBranches()));
            events.forEach((figure, event) -> counts.put(figure, read(event)));
            return result;
        } finally {
            events.values().forEach(PerfEvent::close);
        }
    }

    private static double read(PerfEvent event) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment answer = arena.allocate(JAVA_LONG, 4);
            event.read(answer.address(), answer.byteSize());
            long[] words = answer.toArray(JAVA_LONG);
            return words[2] > 0 && (double) words[2] >= LEAST_COVERAGE * (double) words[1]
                    ? (double) words[3]
                    : Double.NaN;
        }
    }
}
