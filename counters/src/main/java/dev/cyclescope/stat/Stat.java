package dev.cyclescope.stat;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.stat.Request;
import dev.cyclescope.internal.stat.Requests;
import dev.cyclescope.internal.stat.Tally;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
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

    private Stat(
            Kernel kernel,
            Processor processor,
            List<String> names,
            Set<EventSet> sets,
            Target target,
            Breakdown breakdown) {
        this.kernel = kernel;
        this.processor = processor;
        this.names = names;
        this.sets = sets;
        this.target = target;
        this.breakdown = breakdown;
    }

    /// With no names and no [EventSet], it counts [EventSet#DEFAULT].
    public static Stat of(String... events) {
        return of(Kernel.real(), events);
    }

    static Stat of(Kernel kernel, String... events) {
        return new Stat(kernel, Processor.of(kernel), List.of(events), Set.of(), new Target.Command(), Breakdown.NONE);
    }

    /// As [dev.cyclescope.events.Events#withLists].
    public Stat withLists(Path lists) {
        return new Stat(kernel, processor.withLists(lists), names, sets, target, breakdown);
    }

    public Stat with(EventSet set) {
        var more = EnumSet.of(set);
        more.addAll(sets);
        return new Stat(kernel, processor, names, more, target, breakdown);
    }

    public Stat on(Target newTarget) {
        return new Stat(kernel, processor, names, sets, newTarget, breakdown);
    }

    public Stat by(Breakdown newBreakdown) {
        return new Stat(kernel, processor, names, sets, target, newBreakdown);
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
        List<Request> requests = new Requests(kernel, processor, target).of(names, sets);
        return new StatSession(new Tally(kernel, requests, target, breakdown), target, command);
    }
}
