package dev.cyclescope.internal.prefetch;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.DeviceRefusals;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.registers.Bus;
import dev.cyclescope.internal.registers.Change;
import dev.cyclescope.internal.registers.Host;
import dev.cyclescope.internal.registers.Locks;
import dev.cyclescope.internal.registers.Machine;
import dev.cyclescope.internal.registers.MsrNames;
import dev.cyclescope.internal.registers.PrefetchControl;
import dev.cyclescope.internal.registers.Setting;
import dev.cyclescope.internal.registers.Step;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.registers.Register;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/// The documented prefetcher bits of some CPUs.
public final class Switches {
    /// One prefetcher's bit on one CPU.
    public record Switch(int cpu, PrefetchControl control) {
        public boolean isOn(Bus bus) {
            return (bus.read(control.register(cpu)) & 1L << control.bit()) == 0;
        }
    }

    private final Host host;
    private final BitSet cpus;
    private final List<Switch> all;

    public Switches(Host host, String list) {
        Machine machine = host.machine();
        this.host = host;
        this.cpus = machine.cpus(list);
        var byCoreType = new HashMap<String, List<PrefetchControl>>();
        this.all = cpus.stream()
                .boxed()
                .flatMap(cpu ->
                        byCoreType
                                .computeIfAbsent(machine.coreType(cpu), _ -> PrefetchControl.of(machine, cpu))
                                .stream()
                                .map(control -> new Switch(cpu, control)))
                .toList();
        if (all.isEmpty()) {
            throw RefusedException.cannot(
                    "control the prefetchers",
                    machine.isGuest()
                            ? DeviceRefusals.ofHypervisor("their register")
                            : new Refusal(
                                    Refusal.Kind.UNSUPPORTED,
                                    "no bits are documented for " + machine.id(),
                                    "if you know them, use: cyclescope msr write"));
        }
    }

    public BitSet cpus() {
        return cpus;
    }

    public List<Switch> all() {
        return all;
    }

    /// Each word is a prefetcher, a level such as `l2`, or `all`. Letter case, and `_` for `-`, do not matter.
    public List<Switch> named(List<String> words) {
        var found = new LinkedHashSet<Switch>();
        for (String typed : words.stream()
                .flatMap(word -> Stream.of(word.strip().split("[,\\s]+", -1)))
                .toList()) {
            String word = typed.toLowerCase(Locale.ROOT).replace('_', '-');
            List<Switch> matching = all.stream()
                    .filter(it -> word.equals("all")
                            || it.control.name().equals(word)
                            || it.control.name().startsWith(word + "-"))
                    .toList();
            if (matching.isEmpty()) {
                throw new CyclescopeException("these CPUs have no prefetcher '" + typed + "'; choose among "
                        + String.join(", ", names(all)) + ", l1, l2 and all");
            }
            found.addAll(matching);
        }
        return List.copyOf(found);
    }

    public static List<String> names(List<Switch> switches) {
        return switches.stream().map(it -> it.control.name()).distinct().toList();
    }

    /// Every CPU whose prefetching these switches change.
    public BitSet reach(List<Switch> switches) {
        var reach = new BitSet();
        switches.forEach(it -> reach.or(it.control.reach(host.machine(), it.cpu)));
        return reach;
    }

    /// Locks every CPU that the switches reach, once a read has shown that there is a point in it.
    public Change begin(String purpose, List<Switch> switches) {
        try (Bus bus = host.bus()) {
            all.getFirst().isOn(bus);
        }
        BitSet locked = reach(switches);
        locked.or(cpus);
        return new Change(host, purpose, Locks.ofCpus(locked));
    }

    /// One write for each CPU, which leaves the other bits of the register as they are.
    public List<Changes.Write> set(Change change, List<Switch> off, List<Switch> on) {
        var settings = new LinkedHashMap<Register, Setting>();
        BiConsumer<Switch, Long> add = (it, value) -> settings.merge(
                it.control.register(it.cpu),
                new Setting(it.control.register(it.cpu), 1L << it.control.bit(), value << it.control.bit()),
                (a, b) -> new Setting(a.register(), a.mask() | b.mask(), a.value() | b.value()));
        off.forEach(it -> add.accept(it, 1L));
        on.forEach(it -> add.accept(it, 0L));
        String name = new MsrNames(host).name(all.getFirst().control.address());
        List<Changes.Write> writes = change.apply(settings.values().stream()
                .map(setting -> new Step(name, setting))
                .toList());
        settings.values().forEach(change::requireHeld);
        return writes;
    }

    /// Names the CPUs that were not asked for, and change too.
    public List<String> sideEffects(List<Switch> switches) {
        var siblings = new BitSet();
        switches.forEach(it -> siblings.or(host.machine().core(it.cpu)));
        BitSet module = reach(switches);
        module.andNot(siblings);
        module.andNot(cpus);
        siblings.andNot(cpus);
        var notes = new ArrayList<String>();
        if (!siblings.isEmpty()) {
            notes.add("SMT siblings share their prefetchers, so this also affects CPU " + CpuList.format(siblings));
        }
        if (!module.isEmpty()) {
            notes.add("The cores of a module share their L2 prefetchers, so this also affects CPU "
                    + CpuList.format(module));
        }
        return notes;
    }
}
