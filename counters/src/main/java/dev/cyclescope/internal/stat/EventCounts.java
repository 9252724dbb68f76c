package dev.cyclescope.internal.stat;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.counters.Count;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.cpu.Topology;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.process.Usage;
import dev.cyclescope.stat.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What one event's counters gave over some time, and how that adds up.
final class EventCounts {
    final Event event;

    private final Kernel kernel;
    private final int coreTypes;
    /// By CPU, or by thread for counters that follow one.
    private final Map<Integer, List<Amount.Part>> parts = new TreeMap<>();
    private final Set<String> corePmus = new TreeSet<>();
    private boolean followsThreads;
    private int groupSize;
    private boolean userOnly;
    private @Nullable Count substitute;

    EventCounts(Kernel kernel, Event event, int coreTypes) {
        this.kernel = kernel;
        this.event = event;
        this.coreTypes = coreTypes;
    }

    void addLost(Backend.Group group, String reason) {
        long[] nothing = new long[Counter.COUNTS + 1];
        add(group, 0, nothing, nothing);
        substitute = new Count.Missing(reason);
    }

    void add(Backend.Group group, int member, long[] before, long[] after) {
        Event.Encoding leader = group.members().getFirst().encoding();
        if (leader.core()) {
            corePmus.add(leader.pmu());
        }
        groupSize = group.members().size();
        followsThreads = group.place().cpu() == Kernel.ANY_CPU;
        parts.computeIfAbsent(
                        followsThreads ? group.place().thread() : group.place().cpu(), _ -> new ArrayList<>())
                .add(new Amount.Part(
                        leader.pmu(),
                        after[Counter.COUNTS + member] - before[Counter.COUNTS + member],
                        after[Counter.ENABLED] - before[Counter.ENABLED],
                        after[Counter.RUNNING] - before[Counter.RUNNING]));
    }

    /// Replaces a count that the kernel gives as 0 without having looked.
    ///
    /// @param usage that of the whole command, if that is what these counts are of
    void judge(boolean kernelPermitted, Optional<Usage> usage, boolean neverStarted) {
        Event.Encoding encoding = event.encodings().getFirst();
        userOnly = Attributes.of(event, encoding, kernelPermitted).has(EventAttr.Flag.EXCLUDE_KERNEL);
        if (followsThreads && neverStarted) {
            substitute = new Count.Missing("the kernel does not count a program that gains privileges, as sudo does");
        } else if (userOnly && Attributes.isSchedulers(encoding)) {
            substitute = usage.isPresent() && encoding.config() == EventAttr.SW_CONTEXT_SWITCHES
                    ? new Count.Counted(usage.get().contextSwitches())
                    : new Count.Missing("it happens in the kernel, which is not being counted");
        }
    }

    boolean userOnly() {
        return userOnly;
    }

    boolean fromUsage() {
        return substitute instanceof Count.Counted;
    }

    /// The core types that count it, if they are not all.
    Optional<String> onlyOn() {
        return corePmus.isEmpty() || corePmus.size() >= coreTypes
                ? Optional.empty()
                : Optional.of(String.join(" and ", corePmus));
    }

    /// The PMUs that count it on these CPUs, or for the threads if there are none.
    Set<String> pmus(List<Integer> cpus) {
        return partsOn(cpus)
                .flatMap(place -> place.getValue().stream())
                .map(Amount.Part::pmu)
                .collect(Collectors.toSet());
    }

    private Stream<Map.Entry<Integer, List<Amount.Part>>> partsOn(List<Integer> cpus) {
        return cpus.isEmpty()
                ? parts.entrySet().stream()
                : cpus.stream().filter(parts::containsKey).map(cpu -> Map.entry(cpu, requireNonNull(parts.get(cpu))));
    }

    /// The row for these CPUs, or for everything if there are none; empty if the event is not counted there.
    Optional<Row> row(List<Integer> cpus, Topology topology) {
        boolean shared = event.scope() == Event.Scope.CORE && !followsThreads;
        var amounts = new HashMap<Integer, Amount>();
        partsOn(cpus)
                .forEach(place -> amounts.merge(
                        shared ? topology.core(place.getKey()) : place.getKey(),
                        amount(place.getValue()),
                        Amount::larger));
        return amounts.values().stream().reduce(Amount::plus).map(this::row);
    }

    private Amount amount(List<Amount.Part> inOnePlace) {
        return followsThreads && coreTypes > 1 && !corePmus.isEmpty()
                ? Amount.acrossCoreTypes(inOnePlace, onlyOn().isEmpty())
                : inOnePlace.stream().map(Amount::of).reduce(Amount.NOTHING, Amount::plus);
    }

    private Row row(Amount amount) {
        Count count = substitute != null ? substitute : amount.count(this::whyNeverOn);
        boolean missing = count instanceof Count.Missing;
        double value = missing ? Double.NaN : (double) count.value() * event.scale();
        return new Row(
                event, count, value, missing ? 0 : amount.coverage(), missing ? 0 : amount.runningNanos(), Double.NaN);
    }

    private String whyNeverOn() {
        if (followsThreads && onlyOn().isPresent()) {
            return "it never got a counter on " + onlyOn().get() + ", where the target may not have run";
        }
        return groupSize == 1
                ? "the time was too short for its turn on the hardware, or other events hold every counter"
                : "the time was too short for its group's turn on the hardware, or "
                        + Refusal.ofUnscheduled(kernel, groupSize).text();
    }
}
