package dev.cyclescope.prefetch;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Count;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.prefetch.Switches;
import dev.cyclescope.internal.registers.Change;
import dev.cyclescope.internal.registers.Host;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Exit;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.stat.StatResult;
import dev.cyclescope.stat.StatSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Runs a command again and again, with each prefetcher off in turn, in a new random order in each round.
///
/// ```java
/// SweepResult result = Prefetchers.here().sweep("2").run(List.of("./stream"), Experiment.DEFAULT);
/// ```
public final class Sweep {
    /// Requests of the L2 prefetchers, and the loads that still miss. Any one core has at most three of these.
    private static final List<String> PREFETCH_EVENTS = List.of(
            "L2_RQSTS.ALL_PF",
            "L2_RQSTS.ALL_HWPF",
            "L2_RQSTS.PF_MISS",
            "L2_RQSTS.L2_PF_MISS",
            "L2_RQSTS.HWPF_MISS",
            "L2_RQSTS.DEMAND_DATA_RD_MISS",
            "L2_PREFETCHER.ALLOC_XQ",
            "MEM_UOPS_RETIRED.L2_MISS_LOADS",
            "l2_request_g1.l2_hw_pf",
            "l2_cache_req_stat.ls_rd_blk_c");

    private static final String NO_HARDWARE = "task-clock";

    private final Host host;
    private final Function<String[], Stat> stats;
    private final String cpus;
    private final List<String> events;
    private final Switches switches;
    private final Set<String> notes = new LinkedHashSet<>();
    private @Nullable Child running;
    private volatile @Nullable Exit failure;

    Sweep(Host host, Function<String[], Stat> stats, String cpus, List<String> events) {
        this.host = host;
        this.stats = stats;
        this.cpus = cpus;
        this.events = events;
        this.switches = new Switches(host, cpus);
    }

    /// One run warms the caches first. A run that fails ends the sweep, and the complete rounds are kept.
    public SweepResult run(List<String> command, Experiment experiment) {
        try (Change change = switches.begin("prefetch sweep", switches.all())) {
            List<Switches.Switch> on =
                    switches.all().stream().filter(it -> it.isOn(change)).toList();
            if (on.isEmpty()) {
                throw new CyclescopeException(String.join(
                        "\n",
                        Stream.concat(
                                        Stream.of("every prefetcher is off already, so there is nothing to compare"),
                                        change.notes().stream())
                                .toList()));
            }
            notes.addAll(change.notes());
            notes.addAll(switches.sideEffects(on));
            List<Switches.Switch> off =
                    switches.all().stream().filter(it -> !on.contains(it)).toList();
            if (!off.isEmpty()) {
                notes.add(
                        "Found off on some or all of the CPUs, and left so: " + String.join(", ", Switches.names(off)));
            }
            Stat stat = warmUp(command);
            var names = new ArrayList<>(List.of("none"));
            names.addAll(Switches.names(on));
            names.addAll(names.size() > 2 ? List.of("all") : List.of());
            List<Supplier<Optional<StatResult>>> arms = names.stream()
                    .<Supplier<Optional<StatResult>>>map(name -> () -> {
                        Map<Boolean, List<Switches.Switch>> chosen = on.stream()
                                .collect(Collectors.partitioningBy(it -> name.equals("all")
                                        || it.control().name().equals(name)));
                        switches.set(change, requireNonNull(chosen.get(true)), requireNonNull(chosen.get(false)));
                        return once(stat, command);
                    })
                    .toList();
            return summary(
                    names,
                    experiment.run(arms, run -> (double) run.orElseThrow().elapsedNanos(), _ -> failure == null));
        }
    }

    /// Only the default events may fall back to the time alone.
    private Stat warmUp(List<String> command) {
        List<String> names = events.isEmpty() ? prefetchEvents() : events;
        String why = "none is known for this processor";
        if (!names.isEmpty()) {
            try {
                Stat stat = stats.apply(names.toArray(String[]::new));
                once(stat, command);
                return stat;
            } catch (RefusedException refused) {
                if (!events.isEmpty()) {
                    throw refused;
                }
                why = refused.refusal().cause();
            }
        }
        notes.add("No prefetch events are counted, since " + why);
        Stat stat = stats.apply(new String[] {NO_HARDWARE});
        once(stat, command);
        return stat;
    }

    private List<String> prefetchEvents() {
        var resolver = new EventResolver(host.processor());
        Set<String> coreTypes =
                switches.cpus().stream().mapToObj(host.machine()::coreType).collect(Collectors.toSet());
        return resolver.known(PREFETCH_EVENTS).stream()
                .filter(name ->
                        resolver.resolve(name).encodings().stream().anyMatch(it -> coreTypes.contains(it.pmu())))
                .toList();
    }

    private Optional<StatResult> once(Stat stat, List<String> command) {
        try (StatSession session = start(stat, command)) {
            if (session != null) {
                session.awaitEnd();
                StatResult result = session.total();
                result.exit().filter(exit -> exit.status() != 0).ifPresent(this::fail);
                return Optional.of(result).filter(_ -> failure == null);
            }
            return Optional.empty();
        }
    }

    private synchronized @Nullable StatSession start(Stat stat, List<String> command) {
        if (failure != null) {
            return null;
        }
        try (var _ = Affinity.confine(cpus)) {
            StatSession session = stat.start(command);
            running = session.child().orElseThrow();
            return session;
        }
    }

    private synchronized void fail(Exit exit) {
        failure = failure == null ? exit : failure;
    }

    /// For any thread: passes a signal on to the command, and ends the sweep when that has ended.
    public synchronized void stop(int signal) {
        fail(new Exit(0, signal));
        if (running != null) {
            running.forward(signal);
        }
    }

    private SweepResult summary(List<String> names, Rounds<Optional<StatResult>> all) {
        var rounds = new Rounds<>(
                all.results().stream()
                        .filter(round -> round.stream().allMatch(Optional::isPresent))
                        .map(round -> round.stream().map(Optional::orElseThrow).toList())
                        .toList(),
                all.confidence());
        List<StatResult> runs = rounds.results().stream().flatMap(List::stream).toList();
        runs.forEach(run -> notes.addAll(run.notes()));
        // An event that went missing in any run has a note, and no figure.
        var counted = new LinkedHashMap<String, Boolean>();
        runs.forEach(run -> run.sections()
                .getFirst()
                .rows()
                .forEach(row -> counted.merge(
                        row.event().name(), !(row.count() instanceof Count.Missing), Boolean::logicalAnd)));
        counted.entrySet()
                .removeIf(event ->
                        !event.getValue() || (events.isEmpty() && event.getKey().equals(NO_HARDWARE)));
        List<SweepResult.Arm> arms = IntStream.range(0, runs.isEmpty() ? 0 : names.size())
                .mapToObj(arm -> arm(names.get(arm), rounds, arm, counted.keySet()))
                .toList();
        return new SweepResult(rounds.size(), all.confidence(), arms, Optional.ofNullable(failure), List.copyOf(notes));
    }

    private static SweepResult.Arm arm(String name, Rounds<StatResult> rounds, int arm, Set<String> events) {
        var counts = new LinkedHashMap<String, Estimate>();
        var differences = new LinkedHashMap<String, Estimate>();
        for (String event : events) {
            ToDoubleFunction<StatResult> value =
                    run -> run.sections().getFirst().row(event).orElseThrow().value();
            counts.put(event, rounds.centre(arm, value));
            differences.put(event, rounds.difference(arm, value));
        }
        ToDoubleFunction<StatResult> time = run -> (double) run.elapsedNanos();
        return new SweepResult.Arm(name, rounds.centre(arm, time), rounds.change(arm, time), counts, differences);
    }
}
