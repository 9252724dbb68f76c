package dev.cyclescope.measure;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Counters;
import dev.cyclescope.events.Event;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.internal.counting.Jit;
import dev.cyclescope.internal.cpu.Topology;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.measure.PinnedPair;
import java.time.Duration;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Runs two workloads on the two SMT threads of a core, or on any two CPUs.
///
/// ```java
/// try (var siblings = Siblings.open(hash, copy, Options.DEFAULT, OptionalInt.empty())) {
///     Estimate slowdown = siblings.interference().orElseThrow().first().slowdown();
/// }
/// ```
///
/// Each workload is called in a loop on a thread of its own, in windows of 20 ms that take turns in a random order.
/// Whatever a workload throws passes through.
public final class Siblings implements AutoCloseable {
    private static final Experiment EXPERIMENT =
            Experiment.DEFAULT.withTolerance(0.01).withTimeLimit(Duration.ofSeconds(2));
    private static final long LEAST_WARMUP_NANOS = 300_000_000;
    private static final long MOST_WARMUP_NANOS = 10_000_000_000L;

    /// Any one core has at most one of the three for L2 prefetches.
    private static final List<String> USUAL_EVENTS = List.of(
            "cycles",
            "instructions",
            "L2_RQSTS.ALL_PF",
            "L2_RQSTS.ALL_HWPF",
            "l2_request_g1.l2_hw_pf",
            "cache-misses",
            "branch-misses");

    private final Runnable first;
    private final Runnable second;
    private final List<Integer> cpus;
    private final boolean shareACore;
    private final PinnedPair pair;
    private final List<Event> events;
    private volatile boolean stopped;

    Siblings(Kernel kernel, Workload first, Workload second, Options options, OptionalInt secondCpu) {
        var topology = new Topology(kernel);
        var resolver = new EventResolver(kernel);
        this.first = first.plain();
        this.second = second.plain();
        cpus = choose(topology, options.cpu(), secondCpu);
        shareACore = topology.core(cpus.getFirst()) == topology.core(cpus.getLast());
        String[] names =
                options.events().orElseGet(() -> resolver.known(USUAL_EVENTS)).toArray(String[]::new);
        pair = new PinnedPair(
                kernel,
                cpus,
                () -> options.events().isPresent()
                        ? Counters.open(options.ordering(), names)
                        : Counters.openAvailable(names));
        events = resolver.resolveAll(List.of(names)).stream()
                .filter(event -> pair.counters().stream()
                        .allMatch(counters -> counters.events().contains(event.name())))
                .toList();
    }

    /// Of the options, it goes by the events, the ordering, and the CPU, which is the first workload's.
    ///
    /// @param secondCpu empty for the first CPU's SMT sibling
    /// @throws dev.cyclescope.CyclescopeException if there is no such sibling, or an event or a CPU is refused
    public static Siblings open(Workload first, Workload second, Options options, OptionalInt secondCpu) {
        return new Siblings(Kernel.real(), first, second, options, secondCpu);
    }

    /// The two CPUs that [#open] would use.
    public static List<Integer> cpusFor(OptionalInt first, OptionalInt second) {
        return choose(new Topology(Kernel.real()), first, second);
    }

    private static List<Integer> choose(Topology topology, OptionalInt first, OptionalInt second) {
        IntStream.concat(first.stream(), second.stream()).forEach(cpu -> topology.choose(Integer.toString(cpu)));
        if (first.isPresent() && first.equals(second)) {
            throw new CyclescopeException(
                    "the two workloads need two CPUs, and both are given CPU " + first.getAsInt());
        }
        BitSet allowed = Affinity.current();
        if (second.isPresent()) {
            int other = second.getAsInt();
            return IntStream.concat(
                            first.stream(),
                            IntStream.concat(topology.siblings(other).stream().filter(allowed::get), allowed.stream()))
                    .filter(cpu -> cpu != other)
                    .mapToObj(cpu -> List.of(cpu, other))
                    .findFirst()
                    .orElseThrow(() -> new CyclescopeException(
                            "the two workloads need two CPUs, and this process has only CPU " + other));
        }
        return (first.isPresent() ? first.stream() : allowed.stream())
                .boxed()
                .flatMap(cpu -> topology.siblings(cpu).stream()
                        .filter(other -> other != cpu)
                        .mapToObj(other -> List.of(cpu, other)))
                .findFirst()
                .orElseThrow(() -> new CyclescopeException((topology.hasSiblings()
                                ? "CPU " + (first.isPresent() ? first.getAsInt() : CpuList.format(allowed))
                                        + " has no SMT sibling online"
                                : "this machine has no SMT, or has it turned off, so no CPU has a sibling")
                        + "; choose any other CPU with --sibling-cpu N"));
    }

    /// The first workload's CPU, and the second's.
    public List<Integer> cpus() {
        return cpus;
    }

    public boolean shareACore() {
        return shareACore;
    }

    /// Whatever differs from what one would assume of the counts.
    public List<String> notes() {
        return pair.counters().stream()
                .flatMap(counters -> counters.notes().stream())
                .distinct()
                .toList();
    }

    /// For any thread: ends measuring after the present round.
    public void stop() {
        stopped = true;
    }

    /// Each workload alone, with the other CPU idle, and both together. Empty if it was stopped while warming up.
    public Optional<Interference> interference() {
        return rounds(List.of(() -> pair.run(first, null), () -> pair.run(null, second), () -> pair.run(first, second)))
                .map(rounds -> new Interference(
                        rounds.size(),
                        rounds.confidence(),
                        side(rounds, 0),
                        side(rounds, 1),
                        events.stream()
                                .filter(event -> event.scope() == Event.Scope.CORE)
                                .map(Event::name)
                                .toList()));
    }

    private Interference.Side side(Rounds<List<Optional<PinnedPair.Sample>>> all, int side) {
        var rounds = new Rounds<>(
                all.results().stream()
                        .map(round -> List.of(
                                round.get(side).get(side).orElseThrow(),
                                round.getLast().get(side).orElseThrow()))
                        .toList(),
                all.confidence());
        ToDoubleFunction<PinnedPair.Sample> time = PinnedPair.Sample::nanosPerCall;
        return new Interference.Side(
                rounds.centre(0, time),
                rounds.centre(1, time),
                rounds.change(1, time),
                perCall(rounds.of(0)),
                perCall(rounds.of(1)));
    }

    private Map<String, Double> perCall(List<PinnedPair.Sample> samples) {
        var counts = new LinkedHashMap<String, Double>();
        events.forEach(event -> counts.put(
                event.name(),
                median(samples.stream().mapToDouble(it -> it.count(event.name()) / (double) it.calls()))));
        counts.values().removeIf(count -> count.isNaN());
        return counts;
    }

    /// Neither thread busy, then one, the other, and both. Empty if it was stopped while warming up.
    ///
    /// @throws dev.cyclescope.CyclescopeException if no event is being counted
    public Optional<List<Attribution>> attribution() {
        if (events.isEmpty()) {
            throw new CyclescopeException(String.join(
                    "\n",
                    Stream.concat(Stream.of("there is no event to attribute; name some with -e"), notes().stream())
                            .toList()));
        }
        Runnable waiting = Siblings::waitBriefly;
        return rounds(List.of(
                        () -> pair.run(waiting, waiting),
                        () -> pair.run(first, waiting),
                        () -> pair.run(waiting, second),
                        () -> pair.run(first, second)))
                .map(rounds -> events.stream()
                        .map(event -> {
                            IntFunction<Attribution.Rates> rates = arm -> new Attribution.Rates(
                                    rate(rounds.of(arm), 0, event), rate(rounds.of(arm), 1, event));
                            return new Attribution(
                                    event.name(),
                                    event.scope(),
                                    rates.apply(0),
                                    rates.apply(1),
                                    rates.apply(2),
                                    rates.apply(3));
                        })
                        .toList());
    }

    /// Several pauses in a row, so that the loop around them retires next to nothing.
    private static void waitBriefly() {
        for (int pause = 0; pause < 16; pause++) {
            Thread.onSpinWait();
        }
    }

    private static double rate(List<List<Optional<PinnedPair.Sample>>> windows, int side, Event event) {
        return median(windows.stream()
                .map(window -> window.get(side).orElseThrow())
                .mapToDouble(sample -> 1e9
                        * sample.count(event.name())
                        / (double) sample.reading().nanos()));
    }

    private static double median(DoubleStream values) {
        double[] known = values.filter(Double::isFinite).toArray();
        return known.length == 0 ? Double.NaN : Estimate.median(known);
    }

    /// Warms up first, until the compilers are idle.
    private Optional<Rounds<List<Optional<PinnedPair.Sample>>>> rounds(
            List<Supplier<List<Optional<PinnedPair.Sample>>>> arms) {
        var jit = new Jit();
        long began = System.nanoTime();
        for (long spent = 0;
                !stopped && (spent < LEAST_WARMUP_NANOS || (spent < MOST_WARMUP_NANOS && jit.isCompiling()));
                spent = System.nanoTime() - began) {
            EXPERIMENT.withRounds(1, 1).run(arms, _ -> 1);
        }
        ToDoubleFunction<List<Optional<PinnedPair.Sample>>> cost = window -> window.stream()
                .flatMap(Optional::stream)
                .mapToDouble(PinnedPair.Sample::nanosPerCall)
                .sum();
        return stopped ? Optional.empty() : Optional.of(EXPERIMENT.run(arms, cost, _ -> !stopped));
    }

    @Override
    public void close() {
        pair.close();
    }
}
