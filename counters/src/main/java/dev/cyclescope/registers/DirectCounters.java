package dev.cyclescope.registers;

import dev.cyclescope.counters.Count;
import dev.cyclescope.internal.registers.Counting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Counts everything on some CPUs, or in their sockets' uncore boxes, by programming the registers itself.
///
/// ```java
/// try (var counters = DirectCounters.open("2-3", "cycles", "UOPS_DISPATCHED_PORT.PORT_0")) {
///     work();
///     counters.read().forEach((where, count) -> System.out.println(where.place() + " " + count));
/// }
/// ```
///
/// It needs root. Any thread may use it. Closing it, or the JVM's exit, puts every register back. For totals and
/// ratios, use `Stat.direct()`.
public final class DirectCounters implements AutoCloseable {
    private final Counting counting;

    DirectCounters(Counting counting) {
        this.counting = counting;
    }

    /// Short for `Msr.here().count(cpus, events)`.
    public static DirectCounters open(String cpus, String... events) {
        return Msr.here().count(cpus, events);
    }

    /// The counts since opening. Those of one CPU are of the same instant.
    public Map<Placement, Count> read() {
        var counts = new LinkedHashMap<Placement, Count>();
        counting.read().forEach(total -> counts.put(total.slot().placement(), total.count()));
        return counts;
    }

    public List<String> notes() {
        return counting.notes();
    }

    /// @throws dev.cyclescope.CyclescopeException if a register cannot be put back; the journal then stays for
    /// [Msr#restore]
    @Override
    public void close() {
        counting.close();
    }
}
