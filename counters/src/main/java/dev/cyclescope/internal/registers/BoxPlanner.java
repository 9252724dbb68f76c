package dev.cyclescope.internal.registers;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.Placement;
import dev.cyclescope.registers.PmuState;
import dev.cyclescope.registers.Register;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/// Plans the writes that make an uncore box count some events. A box is never reset or frozen, since that would
/// disturb whoever else counts in it.
final class BoxPlanner {
    private static final long FROZEN = 1 << 8;
    private static final long ENABLE = 1 << 22;
    private static final long FIXED_EVENT = 0xFF;
    private static final int WIDTH_BITS = 48;

    /// Event, umask, edge, thread filter, invert and threshold.
    private static final long CONTROL_BITS = 0xFF8C_FFFFL;

    /// @param position that of the event among all that are counted
    record Wanted(int position, Event event, Event.Encoding encoding) {
        long code() {
            return encoding.config() & 0xFF;
        }
    }

    private final UncoreUnit unit;
    private final Boxes.Box box;
    private final int cpu;
    private final List<Step> steps = new ArrayList<>();
    private final List<Bank.Slot> slots = new ArrayList<>();

    BoxPlanner(UncoreUnit unit, Boxes.Box box, int cpu) {
        this.unit = unit;
        this.box = box;
        this.cpu = cpu;
    }

    Bank plan(List<Wanted> events, Bus bus, Users users) {
        switch (unit.layout()) {
            case UncoreUnit.Programmable layout -> program(layout, events, bus, users);
            case UncoreUnit.FreeRunning(Map<Long, Integer> offsets) -> {
                for (Wanted wanted : events) {
                    Integer offset = offsets.get(wanted.encoding.config());
                    if (offset == null) {
                        throw unknownBits(wanted);
                    }
                    add(wanted, "free-running", box.at(offset), Integer.SIZE, List.of());
                }
            }
        }
        return new Bank(slots, steps, Optional.empty(), List.of(), unit.mostPerSecond());
    }

    private void program(UncoreUnit.Programmable layout, List<Wanted> events, Bus bus, Users users) {
        List<Counter> all = counters(layout);
        Map<Counter, PmuState.User> held = users.of(all);
        List<Counter> chosen = Assignment.of(
                box.name(), events.stream().map(it -> need(layout, it, all)).toList(), held);
        List<Setting> filters = filters(layout, events);
        if (!held.isEmpty() && !filters.stream().allMatch(filter -> filter.holds(bus))) {
            Map.Entry<Counter, PmuState.User> use = held.entrySet().iterator().next();
            throw RefusedException.cannot(
                    "change a filter that is in use", Users.refusal(box.name(), use.getKey(), use.getValue()));
        }
        filters.forEach(filter -> step("filter" + filters.indexOf(filter), filter));
        for (int i = 0; i < events.size(); i++) {
            Counter counter = chosen.get(i);
            step(counter.name() + ".count", Setting.whole(counter.count(), 0));
            if (counter.count() instanceof Register.OfPci low) {
                step(counter.name() + ".count_high", Setting.whole(low.at(low.address() + Integer.BYTES), 0));
            }
            Setting control = counter.controlling(
                    ENABLE | (counter.isFixed() ? 0 : events.get(i).encoding.config()));
            step(counter.name() + ".control", control);
            add(
                    events.get(i),
                    counter.name(),
                    counter.count(),
                    WIDTH_BITS,
                    Stream.concat(filters.stream(), Stream.of(control)).toList());
        }
        step("box_control", new Setting(box.at(layout.boxControl()), FROZEN, 0));
    }

    private List<Counter> counters(UncoreUnit.Programmable layout) {
        var counters = new ArrayList<Counter>();
        for (int n = 0; n < layout.counters(); n++) {
            counters.add(counter(
                    "pmc" + n,
                    layout.firstControl() + n * layout.controlStride(),
                    layout.firstCount() + n * layout.countStride()));
        }
        if (layout.fixedControl() != 0) {
            counters.add(counter("fixed", layout.fixedControl(), layout.fixedCount()));
        }
        return counters;
    }

    private Counter counter(String name, int control, int count) {
        return new Counter(
                name, box.at(control), Setting.WHOLE, ENABLE, 0, box.at(count), WIDTH_BITS, 0, OptionalLong.empty());
    }

    private Assignment.Need need(UncoreUnit.Programmable layout, Wanted wanted, List<Counter> all) {
        if ((wanted.encoding.config() & ~CONTROL_BITS) != 0
                || (wanted.encoding.config1() != 0 && layout.filter() == 0)) {
            throw unknownBits(wanted);
        }
        boolean fixed = wanted.encoding.config() == FIXED_EVENT;
        return new Assignment.Need(
                wanted.event.name(),
                layout.onFirstCounter().contains(wanted.code())
                        ? all.subList(0, 1)
                        : all.stream()
                                .filter(counter -> counter.isFixed() == fixed)
                                .toList());
    }

    /// The box has one filter, for all the events that obey it.
    private List<Setting> filters(UncoreUnit.Programmable layout, List<Wanted> events) {
        List<Wanted> filtered = events.stream()
                .filter(it ->
                        it.encoding.config1() != 0 || layout.filteredEvents().contains(it.code()))
                .toList();
        if (filtered.isEmpty()) {
            return List.of();
        }
        long value = filtered.getFirst().encoding.config1();
        for (Wanted other : filtered) {
            if (other.encoding.config1() != value) {
                throw Setup.unsupported(
                        other.event,
                        filtered.getFirst().event.name() + " needs another value in the box's one filter",
                        "count them in separate runs");
            }
        }
        return List.of(
                Setting.whole(box.at(layout.filter()), value & 0xFFFF_FFFFL),
                Setting.whole(box.at(layout.filter() + 1L), value >>> Integer.SIZE));
    }

    private RefusedException unknownBits(Wanted wanted) {
        return Setup.unsupported(wanted.event, unit.name() + " has no such event or bits", "check its terms");
    }

    private void step(String name, Setting setting) {
        steps.add(new Step(box.name().replace(' ', '.') + "." + name, setting));
    }

    private void add(Wanted wanted, String counter, Register count, int widthBits, List<Setting> controls) {
        var placement = new Placement(wanted.event, box.name(), cpu, counter, count, widthBits, OptionalLong.empty());
        slots.add(new Bank.Slot(wanted.position, wanted.encoding, placement, controls, 0));
    }
}
