package dev.cyclescope.internal.stat;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Count;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.registers.Counting;
import dev.cyclescope.internal.registers.Host;
import dev.cyclescope.internal.registers.Setup;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.stat.EventSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Counts by programming the registers. Each counter is a group of its own, and is never multiplexed.
public final class Direct implements Backend {
    private final List<Event> events;
    private final Setup setup;
    private final Map<Integer, String> lost = new HashMap<>();
    private @Nullable Counting counting;

    public Direct(Host host, String cpus, List<String> names, Set<EventSet> sets) {
        if (sets.contains(EventSet.CACHES) || sets.contains(EventSet.TOPDOWN)) {
            throw new CyclescopeException(
                    "the cache and top-down sets are the kernel's; to count directly, name the processor's own events");
        }
        events = Setup.resolve(host, Setup.names(host, names, sets.contains(EventSet.MEMORY)));
        setup = new Setup(host, cpus, events);
    }

    /// For a host that makes dry runs.
    public Changes dryRun() {
        return setup.leaveRunning();
    }

    @Override
    public void open() {
        counting = new Counting(setup);
    }

    @Override
    public List<Event> events() {
        return events;
    }

    @Override
    public List<Group> groups() {
        return requireNonNull(counting).slots().stream()
                .map(slot -> new Group(
                        new Counter.Place(Counter.ALL_THREADS, slot.placement().cpu(), false),
                        List.of(new Counter.Member(
                                slot.position(), slot.placement().event(), slot.encoding()))))
                .toList();
    }

    @Override
    public List<String> notes() {
        return requireNonNull(counting).notes();
    }

    @Override
    public boolean kernelPermitted() {
        return true;
    }

    @Override
    public void enable() {
        requireNonNull(counting).restart();
    }

    /// The last reading is the end.
    @Override
    public void disable() {}

    @Override
    public List<long[]> read() {
        var readings = new ArrayList<long[]>();
        for (Counting.Total total : requireNonNull(counting).read()) {
            if (total.count() instanceof Count.Missing(String reason)) {
                lost.put(readings.size(), reason);
                readings.add(new long[0]);
            } else {
                readings.add(new long[] {
                    1, total.nanos(), total.nanos(), total.count().value()
                });
            }
        }
        return readings;
    }

    @Override
    public String whyLost(int group) {
        return requireNonNull(lost.get(group));
    }

    @Override
    public void close() {
        if (counting != null) {
            counting.close();
        }
    }
}
