package dev.cyclescope.sampling;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.events.Modifiers;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.EventAttr.Flag;
import dev.cyclescope.internal.records.SampleLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The events that a recording will open, each with an attribute that the kernel has accepted in a trial.
final class Plan {
    private static final int MOST_PRECISE = 3;

    /// One event on one PMU.
    static final class Item {
        final String name;
        final BitSet cpus;
        final @Nullable Item leader;
        final boolean core;
        final boolean mostPrecise;
        EventAttr attr;

        Item(String name, EventAttr attr, BitSet cpus, @Nullable Item leader, boolean core, boolean mostPrecise) {
            this.name = name;
            this.attr = attr;
            this.cpus = cpus;
            this.leader = leader;
            this.core = core;
            this.mostPrecise = mostPrecise;
        }
    }

    final List<Item> items = new ArrayList<>();
    final Set<String> notes = Collections.synchronizedSet(new LinkedHashSet<>());
    final BitSet cpus;
    final SamplingAttributes attributes;

    /// The leader of each group on each set of CPUs.
    private final Map<List<Object>, Item> leaders = new HashMap<>();

    private final Kernel kernel;
    private final SamplingOptions options;
    private final Target target;
    private final boolean kernelPermitted;

    Plan(Kernel kernel, SamplingOptions options, Target target) {
        this.kernel = kernel;
        this.options = options;
        this.target = target;
        this.kernelPermitted = Attributes.kernelPermitted(kernel);
        this.attributes = new SamplingAttributes(kernel, options, target, notes);
        this.cpus = chosenCpus();
        if (options.callGraph == SamplingOptions.CallGraph.LBR && options.branchTypes != 0) {
            throw new CyclescopeException("the processor records either branches or a call stack, not both");
        }
        if (!options.events.isEmpty() || options.memory) {
            choose(options.events.isEmpty() ? MemoryEvents.of(kernel, options.loadLatency) : options.events);
        } else {
            chooseDefault();
        }
        if (!kernelPermitted) {
            notes.add("sampling user mode only, since kernel.perf_event_paranoid hides the kernel from this user");
        }
    }

    private BitSet chosenCpus() {
        BitSet online = CpuList.online(kernel);
        var chosen = new BitSet();
        for (int cpu : target.cpus()) {
            if (cpu < 0 || !online.get(cpu)) {
                throw new CyclescopeException("CPU " + cpu + " is not online; those are " + CpuList.format(online));
            }
            chosen.set(cpu);
        }
        return chosen.isEmpty() ? online : chosen;
    }

    private void chooseDefault() {
        try {
            choose(List.of("cycles:P"));
        } catch (RefusedException refused) {
            Refusal.Kind kind = refused.refusal().kind();
            boolean needsPmu = options.branchTypes != 0 || options.callGraph == SamplingOptions.CallGraph.LBR;
            if (needsPmu || (kind != Refusal.Kind.NO_PMU && kind != Refusal.Kind.UNSUPPORTED)) {
                throw refused;
            }
            items.clear();
            choose(List.of("cpu-clock"));
            notes.add("sampling cpu-clock in place of cycles: "
                    + refused.refusal().cause());
        }
    }

    private void choose(List<String> names) {
        List<Event> events = new EventResolver(kernel).resolveAll(names);
        for (Event event : events) {
            boolean groupRead = events.stream()
                    .anyMatch(other -> other.modifiers().has(Modifiers.Flag.SAMPLE_READ)
                            && (other.equals(event) || inOneGroup(event, other)));
            event.encodings().forEach(encoding -> add(event, encoding, groupRead));
        }
        if (items.isEmpty()) {
            throw new CyclescopeException(
                    "none of the CPUs " + CpuList.format(cpus) + " has " + String.join(",", names));
        }
        // On a hybrid processor the first event is absent from some CPUs, so another must follow the mappings.
        Item tracker = items.getFirst();
        if (!tracker.cpus.equals(cpus)) {
            var dummy = new EventAttr(EventAttr.TYPE_SOFTWARE, EventAttr.SW_DUMMY)
                    .userOnly(true)
                    .set(EventAttr.Field.SAMPLE_PERIOD, 1);
            tracker = new Item("dummy", attributes.common(dummy, true), cpus, null, false, false);
            items.add(tracker);
        }
        attributes.track(tracker.attr);
        items.forEach(item -> SamplingAttributes.add(item.attr, items.size() > 1 ? SampleLayout.IDENTIFIER : 0));
        items.forEach(this::settle);
    }

    private static boolean inOneGroup(Event one, Event other) {
        return one.group() != Event.NO_GROUP && one.group() == other.group();
    }

    private void add(Event event, Event.Encoding encoding, boolean groupRead) {
        BitSet where = Attributes.cpus(kernel, encoding);
        where.and(cpus);
        if (where.isEmpty()) {
            return;
        }
        List<Object> group = List.of(event.group(), where);
        Item leader = event.group() == Event.NO_GROUP ? null : leaders.get(group);
        EventAttr attr = attributes.sampling(
                event, encoding, Attributes.of(event, encoding, kernelPermitted), leader == null, groupRead);
        // Elsewhere than on x86 the kernel accepts any precise level, and ignores it.
        boolean mostPrecise =
                event.modifiers().has(Modifiers.Flag.MOST_PRECISE) && encoding.core() && kernel.arch() == Arch.X86_64;
        String name = event.encodings().size() > 1 ? encoding.pmu() + "/" + event.name() + "/" : event.name();
        items.add(new Item(name, attr, where, leader, encoding.core(), mostPrecise));
        leaders.putIfAbsent(group, items.getLast());
    }

    /// Finds the highest precise level, and at that level the most features, that open.
    private void settle(Item item) {
        SystemCallException refusal = null;
        int least = item.mostPrecise ? 0 : item.attr.preciseIp();
        for (int level = item.mostPrecise ? MOST_PRECISE : least; level >= least; level--) {
            EventAttr attr = item.attr.copy().preciseIp(level);
            int step = 0;
            do {
                // A PMU that cannot tell guests from the host refuses to be asked.
                for (EventAttr trial : List.of(attr, attr.copy().set(Flag.EXCLUDE_GUEST, false))) {
                    refusal = tryOpen(item, trial);
                    if (refusal == null) {
                        accept(item, trial);
                        return;
                    }
                }
            } while (refusal != null && refusal.errno() == Errno.EINVAL && attributes.retreat(attr, step++));
        }
        throw refused(item, requireNonNull(refusal));
    }

    private void accept(Item item, EventAttr attr) {
        if (item.attr.has(Flag.INHERIT) && !attr.has(Flag.INHERIT)) {
            notes.add("new threads and children are not followed, since this kernel cannot read their groups");
        }
        item.attr = attr;
    }

    private int trialThread() {
        return target.wholeCpus() ? OpenEvents.ANY_THREAD : Kernel.THIS_THREAD;
    }

    private @Nullable SystemCallException tryOpen(Item item, EventAttr attr) {
        int pid = trialThread();
        int cpu = item.cpus.nextSetBit(0);
        try (var leader = item.leader == null ? null : new PerfEvent(kernel, item.leader.attr, pid, cpu, null)) {
            new PerfEvent(kernel, attr, pid, cpu, leader).close();
            return null;
        } catch (SystemCallException refusal) {
            return refusal;
        }
    }

    RefusedException refused(Item item, SystemCallException failure) {
        Refusal refusal = Refusal.ofOpen(kernel, item.attr, trialThread(), failure);
        if (item.attr.get(EventAttr.Field.BRANCH_SAMPLE_TYPE) != 0
                && (refusal.kind() == Refusal.Kind.UNSUPPORTED || refusal.kind() == Refusal.Kind.NO_PMU)) {
            refusal = new Refusal(
                    refusal.kind(), refusal.cause(), "branch stacks need a hardware event on a processor with LBR");
        }
        return new RefusedException(item.name, refusal);
    }
}
