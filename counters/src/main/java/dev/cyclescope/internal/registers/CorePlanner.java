package dev.cyclescope.internal.registers;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.Core;
import dev.cyclescope.registers.Placement;
import dev.cyclescope.registers.PmuState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Plans the writes that make a CPU count some events.
final class CorePlanner {
    /// An event that adds up a queue's entries, 64 in each cycle at 6 GHz.
    private static final double MOST_PER_SECOND = 64 * 6e9;

    private final Host host;
    private final List<Event> events;
    private final Bus bus;
    private final Users users;
    private final MsrNames names;
    private final Map<String, List<CoreEvent>> byCoreType = new HashMap<>();

    CorePlanner(Host host, List<Event> events, Bus bus, Users users) {
        this.host = host;
        this.events = events;
        this.bus = bus;
        this.users = users;
        this.names = new MsrNames(host);
    }

    /// Empty if the CPU's core type has none of the events.
    Optional<Bank> plan(int cpu) {
        CorePmu pmu = host.machine().pmu(cpu);
        String type = host.machine().coreType(cpu);
        List<CoreEvent> wanted = byCoreType.computeIfAbsent(
                type,
                _ -> IntStream.range(0, events.size())
                        .mapToObj(i -> CoreEvent.of(host.processor(), i, events.get(i), type, pmu))
                        .flatMap(Optional::stream)
                        .toList());
        if (wanted.isEmpty()) {
            return Optional.empty();
        }
        List<Counter> all = pmu.counters(cpu);
        Map<Counter, PmuState.User> held = users.of(all);
        List<Counter> chosen = Assignment.of(
                "CPU " + cpu,
                wanted.stream()
                        .map(it -> new Assignment.Need(it.event().name(), it.candidates(pmu, all)))
                        .toList(),
                held);
        var extras = new ExtraRegisters(
                cpu, Core.of(host.machine().id()).get(type), bus, pmu.intel() ? held.keySet() : List.of());
        long gateBits = chosen.stream().mapToLong(Counter::globalBit).sum();
        var steps = new ArrayList<Step>();
        var slots = new ArrayList<Bank.Slot>();
        pmu.globalControl(cpu).ifPresent(gate -> steps.add(step(new Setting(gate, gateBits, 0), List.of())));
        for (int i = 0; i < wanted.size(); i++) {
            slots.add(program(cpu, extras.serve(wanted.get(i)), chosen.get(i), steps));
        }
        pmu.globalControl(cpu).ifPresent(gate -> steps.add(step(new Setting(gate, gateBits, gateBits), List.of())));
        return Optional.of(
                new Bank(slots, steps, pmu.globalControl(cpu), clearOverflows(cpu, pmu, chosen), MOST_PER_SECOND));
    }

    /// The control comes last, and so is undone first: a counter is written only while it stands still.
    private Bank.Slot program(int cpu, ExtraRegisters.Served served, Counter counter, List<Step> steps) {
        CoreEvent event = served.event();
        List<Setting> controls = Stream.concat(served.extra().stream(), Stream.of(event.control(counter)))
                .toList();
        steps.add(step(Setting.whole(counter.count(), 0), counter.takenByKernel()));
        controls.forEach(control -> steps.add(step(control, counter.takenByKernel())));
        var placement = new Placement(
                event.event(),
                "CPU " + cpu,
                cpu,
                counter.name(),
                counter.count(),
                counter.widthBits(),
                counter.rdpmcSelector());
        return new Bank.Slot(event.position(), event.encoding(), placement, controls, counter.globalBit());
    }

    /// A counter that wraps sets its status bit, which only another register clears.
    private List<Step> clearOverflows(int cpu, CorePmu pmu, List<Counter> counters) {
        var steps = new ArrayList<Step>();
        pmu.overflowStatus(cpu).ifPresent(status -> {
            long before = bus.read(status);
            for (Counter counter : counters) {
                if ((before & counter.globalBit()) == 0) {
                    var leftIf = new ArrayList<>(counter.takenByKernel());
                    leftIf.add(new Setting(status, counter.globalBit(), 0));
                    steps.add(step(Setting.whole(pmu.overflowReset(cpu).orElseThrow(), counter.globalBit()), leftIf));
                }
            }
        });
        return steps;
    }

    private Step step(Setting setting, List<Setting> leftIf) {
        return new Step(names.name(setting.register().address()), setting, leftIf);
    }
}
