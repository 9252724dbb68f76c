package dev.cyclescope.internal.registers;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.events.Modifiers;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.DeviceRefusals;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.registers.Placement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/// Sets some events going on some CPUs, and in the uncore boxes of their sockets.
public final class Setup {
    private static final Set<Modifiers.Flag> KERNELS_OWN =
            Set.of(Modifiers.Flag.GUEST, Modifiers.Flag.HOST, Modifiers.Flag.HYPERVISOR, Modifiers.Flag.NOT_IDLE);

    private final Host host;
    private final BitSet cpus;
    private final List<Event> events;
    private final Map<UncoreUnit, List<BoxPlanner.Wanted>> uncore = new LinkedHashMap<>();
    private final boolean usesCores;

    /// One of the CPUs in each socket.
    private final Map<Integer, Integer> sockets = new TreeMap<>();

    /// @param cpus a list; empty for all
    public Setup(Host host, String cpus, List<Event> events) {
        this.host = host;
        this.cpus = host.machine().cpus(cpus);
        this.events = events;
        this.usesCores =
                events.stream().anyMatch(event -> event.encodings().getFirst().core());
        this.cpus.stream().forEach(cpu -> sockets.putIfAbsent(host.machine().socket(cpu), cpu));
        if (events.isEmpty()) {
            throw new CyclescopeException("the list of events is empty");
        }
        for (int position = 0; position < events.size(); position++) {
            sort(position, events.get(position));
        }
    }

    /// Where a model's boxes are described here, these descriptions stand in for the kernel's uncore PMUs.
    public static List<Event> resolve(Host host, List<String> names) {
        List<NamedEvent> described = UncoreUnit.of(host.machine().id()).stream()
                .flatMap(unit -> unit.events().stream())
                .toList();
        return new EventResolver(
                        described.isEmpty()
                                ? host.processor()
                                : host.processor().withUncore(described))
                .resolveAll(names);
    }

    /// The named events, with those of the memory controller if they are wanted; with neither, the usual ones.
    public static List<String> names(Host host, List<String> named, boolean memory) {
        if (memory) {
            return Stream.concat(named.stream(), Stream.of(memoryEvents(host))).toList();
        }
        return named.isEmpty() ? List.of("cycles,instructions") : named;
    }

    private static String memoryEvents(Host host) {
        return UncoreUnit.of(host.machine().id()).stream()
                .filter(unit -> unit.name().equals("uncore_imc"))
                .flatMap(unit -> unit.events().stream().limit(2))
                .map(event -> event.pmu() + "/" + event.name() + "/")
                .reduce((reads, writes) -> reads + "," + writes)
                .orElseThrow(() -> new RefusedException("memory bandwidth", undescribed(host, "memory controller")));
    }

    private static Refusal undescribed(Host host, String unit) {
        return new Refusal(
                Refusal.Kind.UNSUPPORTED,
                "the registers of the " + unit + " of " + host.machine().id() + " are not known",
                "count it through the kernel, without --direct");
    }

    static RefusedException unsupported(Event event, String cause, String fix) {
        return new RefusedException(event.name(), new Refusal(Refusal.Kind.UNSUPPORTED, cause, fix));
    }

    private void sort(int position, Event event) {
        Event.Encoding encoding = event.encodings().getFirst();
        boolean inBox = event.scope() == Event.Scope.PACKAGE;
        if (!inBox && !encoding.core()) {
            throw unsupported(event, "the kernel counts it, and no register does", "count it without --direct");
        }
        if (event.modifiers().flags().stream().anyMatch(KERNELS_OWN::contains)
                || (inBox && event.mode() != Event.Mode.PERMITTED)) {
            throw unsupported(event, "the registers have no bit for its modifier", "leave that out");
        }
        if (inBox) {
            UncoreUnit unit = UncoreUnit.of(host.machine().id()).stream()
                    .filter(it -> it.name().equals(encoding.pmu()))
                    .findFirst()
                    .orElseThrow(() -> new RefusedException(event.name(), undescribed(host, encoding.pmu())));
            if (event.name().matches("[^/]*_\\d+/.*")) {
                throw unsupported(event, "a unit's boxes are programmed alike", "name them all, as " + unit.name());
            }
            uncore.computeIfAbsent(unit, _ -> new ArrayList<>()).add(new BoxPlanner.Wanted(position, event, encoding));
        }
    }

    /// Programs the counters, and keeps the journal.
    public Changes leaveRunning() {
        try (Change change = begin("msr program")) {
            List<Bank> banks = plan(change);
            List<Changes.Write> writes = apply(change, banks);
            change.keep();
            List<Placement> counters = banks.stream()
                    .flatMap(bank -> bank.slots().stream())
                    .map(Bank.Slot::placement)
                    .toList();
            return new Changes(writes, counters, notes(change));
        }
    }

    /// Takes the locks, after finding whatever would make that pointless.
    Change begin(String purpose) {
        var resources = new ArrayList<String>();
        if (usesCores) {
            cpus.stream().forEach(host.machine()::pmu);
            try (Bus bus = host.bus()) {
                int first = cpus.nextSetBit(0);
                bus.read(host.machine().pmu(first).counters(first).getFirst().control());
            }
            resources.addAll(Locks.ofCpus(cpus));
        }
        if (!uncore.isEmpty()) {
            sockets.keySet().forEach(socket -> resources.add(Locks.ofSocket(socket)));
        }
        return new Change(host, purpose, resources);
    }

    /// Reads registers, and writes none.
    List<Bank> plan(Bus bus) {
        var users = new Users(host, bus);
        var banks = new ArrayList<Bank>();
        if (usesCores) {
            var planner = new CorePlanner(host, events, bus, users);
            cpus.stream().forEach(cpu -> planner.plan(cpu).ifPresent(banks::add));
        }
        if (!uncore.isEmpty()) {
            var boxes = new Boxes(host.machine(), bus);
            uncore.forEach((unit, wanted) -> sockets.forEach((socket, cpu) -> {
                List<Boxes.Box> found = boxes.of(unit, cpu);
                if (found.isEmpty()) {
                    throw new RefusedException(wanted.getFirst().event().name(), noBoxes(unit, socket));
                }
                found.forEach(box -> banks.add(new BoxPlanner(unit, box, cpu).plan(wanted, bus, users)));
            }));
        }
        for (Event event : events) {
            if (banks.stream()
                    .flatMap(bank -> bank.slots().stream())
                    .noneMatch(slot -> slot.placement().event().equals(event))) {
                throw unsupported(
                        event,
                        "none of these CPUs is a "
                                + event.encodings().getFirst().pmu(),
                        "choose others");
            }
        }
        return banks;
    }

    private Refusal noBoxes(UncoreUnit unit, int socket) {
        return host.machine().isGuest()
                ? DeviceRefusals.ofHypervisor("the uncore")
                : new Refusal(
                        Refusal.Kind.UNSUPPORTED,
                        "no " + unit.name() + " box was found in socket " + socket,
                        "check that the firmware does not hide the uncore's PCI devices");
    }

    List<Changes.Write> apply(Change change, List<Bank> banks) {
        banks.forEach(bank -> bank.lastUndo().forEach(change::undoWith));
        List<Changes.Write> writes = change.apply(
                banks.stream().flatMap(bank -> bank.steps().stream()).toList());
        banks.forEach(bank -> bank.slots().forEach(slot -> slot.controls().forEach(change::requireHeld)));
        return writes;
    }

    List<String> notes(Change change) {
        var notes = new ArrayList<>(change.notes());
        if (host.machine().kernel().isEmpty()
                && uncore.keySet().stream().anyMatch(unit -> unit.route() instanceof UncoreUnit.ByMsr)) {
            notes.add("The number of boxes differs from chip to chip, so only the first is shown");
        }
        return notes;
    }
}
