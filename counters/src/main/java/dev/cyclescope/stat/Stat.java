package dev.cyclescope.stat;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.registers.Host;
import dev.cyclescope.internal.stat.Backend;
import dev.cyclescope.internal.stat.Direct;
import dev.cyclescope.internal.stat.Opener;
import dev.cyclescope.internal.stat.Requests;
import dev.cyclescope.internal.stat.Tally;
import dev.cyclescope.registers.Changes;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Counts events for a command, for running processes, or on CPUs.
///
/// ```java
/// StatResult result = Stat.of("cycles", "instructions").run(List.of("make", "test"));
/// long instructions = result.value("instructions");
///
/// try (StatSession session = Stat.of("cycles").on(Target.Cpus.ALL).by(Breakdown.CORE).start()) {
///     session.awaitEnd(Duration.ofSeconds(1));
///     session.total().sections().forEach(System.out::println);
/// }
/// ```
///
/// It is immutable, and can be started any number of times.
public final class Stat {
    private final Kernel kernel;
    private final Processor processor;
    private final List<String> names;
    private final Set<EventSet> sets;
    private final Target target;
    private final Breakdown breakdown;
    private final boolean direct;

    private Stat(
            Kernel kernel,
            Processor processor,
            List<String> names,
            Set<EventSet> sets,
            Target target,
            Breakdown breakdown,
            boolean direct) {
        this.kernel = kernel;
        this.processor = processor;
        this.names = names;
        this.sets = sets;
        this.target = target;
        this.breakdown = breakdown;
        this.direct = direct;
    }

    /// With no names and no [EventSet], it counts [EventSet#DEFAULT].
    public static Stat of(String... events) {
        return of(Kernel.real(), events);
    }

    static Stat of(Kernel kernel, String... events) {
        return new Stat(
                kernel, Processor.of(kernel), List.of(events), Set.of(), new Target.Command(), Breakdown.NONE, false);
    }

    public Stat with(EventSet set) {
        var more = EnumSet.of(set);
        more.addAll(sets);
        return new Stat(kernel, processor, names, more, target, breakdown, direct);
    }

    public Stat on(Target newTarget) {
        return new Stat(kernel, processor, names, sets, newTarget, breakdown, direct);
    }

    public Stat by(Breakdown newBreakdown) {
        return new Stat(kernel, processor, names, sets, target, newBreakdown, direct);
    }

    /// Counts [Target.Cpus] by programming their registers, as [dev.cyclescope.registers.DirectCounters] does.
    /// Closing the session puts the registers back.
    public Stat direct() {
        return new Stat(kernel, processor, names, sets, target, breakdown, true);
    }

    /// The writes with which [#direct] would begin, on this processor or on another. It makes none.
    public Changes directWrites(Optional<CpuId> other, String coreType) {
        Host host = other.map(cpu -> Host.described(cpu, coreType))
                .orElseGet(() -> Host.of(kernel, processor).dry());
        return direct(host).dryRun();
    }

    /// Counts the target for as long as the command runs.
    public StatResult run(List<String> command) {
        try (StatSession session = start(command)) {
            session.awaitEnd();
            return session.total();
        }
    }

    /// Counts until the session is stopped, or the target's processes have ended.
    public StatSession start() {
        return start(List.of());
    }

    /// Starts a command with this process's standard streams, and counts the target until that command ends.
    ///
    /// @throws CyclescopeException if a named event is unknown or refused; the command is then not started
    public StatSession start(List<String> command) {
        if (command.isEmpty() && target instanceof Target.Command) {
            throw new CyclescopeException("there is nothing to count; give a command, processes or CPUs");
        }
        if (breakdown != Breakdown.NONE && !(target instanceof Target.Cpus)) {
            throw new CyclescopeException("only the counts of CPUs can be divided by CPU, core or socket");
        }
        return new StatSession(new Tally(kernel, backend(), target, breakdown), target, command);
    }

    private Backend backend() {
        return direct
                ? direct(Host.of(kernel, processor))
                : new Opener(kernel, new Requests(kernel, processor, target).of(names, sets), target);
    }

    private Direct direct(Host host) {
        if (target instanceof Target.Cpus(String list)) {
            return new Direct(host, list, names, sets);
        }
        throw new CyclescopeException("registers count for CPUs, and cannot follow a process");
    }
}
