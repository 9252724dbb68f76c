package dev.cyclescope.prefetch;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.prefetch.Switches;
import dev.cyclescope.internal.registers.Bus;
import dev.cyclescope.internal.registers.Change;
import dev.cyclescope.internal.registers.Host;
import dev.cyclescope.internal.registers.Recovery;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.stat.Stat;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The hardware prefetchers of x86 processors. It needs root and the `msr` module.
///
/// ```java
/// try (PrefetchChange change = Prefetchers.here().turnOff("2", "l2-stream", "l2-adjacent")) {
///     change.start(List.of("./stream")).waitFor();
/// }
/// ```
///
/// CPUs are given as a list such as `0-3,8`, or empty for all. Besides its own name, `l1`, `l2` or `all` names a
/// prefetcher.
public final class Prefetchers {
    private final Host host;
    private final Function<String[], Stat> stats;

    Prefetchers(Host host, Function<String[], Stat> stats) {
        this.host = host;
        this.stats = stats;
    }

    public static Prefetchers here() {
        Kernel kernel = Kernel.real();
        return new Prefetchers(Host.of(kernel, Processor.of(kernel)), Stat::of);
    }

    /// As [dev.cyclescope.registers.Msr#of(CpuId, String)]; the core type may be empty.
    public static Prefetchers of(CpuId cpu, String coreType) {
        return new Prefetchers(Host.described(cpu, coreType), Stat::of);
    }

    /// Makes [#change] tell its writes, and make none.
    public Prefetchers dryRun() {
        return new Prefetchers(host.dry(), stats);
    }

    public List<Prefetcher> show(String cpus) {
        var switches = new Switches(host, cpus);
        var byControl = switches.all().stream()
                .collect(Collectors.groupingBy(Switches.Switch::control, LinkedHashMap::new, Collectors.toList()));
        var prefetchers = new ArrayList<Prefetcher>();
        try (Bus bus = host.machine().bus()) {
            byControl.forEach((control, each) -> {
                var on = new BitSet();
                var off = new BitSet();
                each.forEach(it -> (it.isOn(bus) ? on : off).set(it.cpu()));
                BitSet others = switches.reach(each);
                others.andNot(switches.cpus());
                prefetchers.add(new Prefetcher(
                        control.name(),
                        control.description(),
                        control.address(),
                        control.bit(),
                        CpuList.format(on),
                        CpuList.format(off),
                        CpuList.format(others)));
            });
        }
        return prefetchers;
    }

    /// As [dev.cyclescope.registers.Msr#leftovers].
    public List<String> leftovers() {
        return Recovery.leftovers(host);
    }

    public PrefetchChange turnOff(String cpus, String... prefetchers) {
        return change(cpus, List.of(prefetchers), List.of());
    }

    /// A prefetcher that both lists name is on, so that `all` and one name leave just that one.
    public PrefetchChange change(String cpus, List<String> off, List<String> on) {
        var switches = new Switches(host, cpus);
        List<Switches.Switch> wanted = switches.named(on);
        List<Switches.Switch> unwanted =
                switches.named(off).stream().filter(it -> !wanted.contains(it)).toList();
        List<Switches.Switch> both =
                Stream.concat(unwanted.stream(), wanted.stream()).toList();
        Change change = switches.begin("prefetch run", both);
        try {
            List<Changes.Write> writes = switches.set(change, unwanted, wanted);
            List<String> notes = Stream.concat(change.notes().stream(), switches.sideEffects(both).stream())
                    .toList();
            return new PrefetchChange(change, new Changes(writes, List.of(), notes), cpus);
        } catch (RuntimeException | Error failure) {
            change.close();
            throw failure;
        }
    }

    /// @param events to count; with none, this processor's prefetch events
    public Sweep sweep(String cpus, String... events) {
        if (host.dryRun()) {
            throw new IllegalStateException("a dry run measures nothing; change() tells the writes");
        }
        return new Sweep(host, stats, cpus, List.of(events));
    }
}
