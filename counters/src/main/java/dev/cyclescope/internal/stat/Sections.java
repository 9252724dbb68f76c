package dev.cyclescope.internal.stat;

import dev.cyclescope.counters.Count;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.cpu.Topology;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.Row;
import dev.cyclescope.stat.Section;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/// Divides counts among sockets, cores and CPUs.
final class Sections {
    static final Count SHARED = new Count.Missing("SMT siblings share it, so their counts do not add up");

    private final Topology topology;
    private final List<EventCounts> counts;
    private final Metrics metrics;
    private final Set<Integer> halfCores = new HashSet<>();

    Sections(Kernel kernel, Topology topology, List<EventCounts> counts, long elapsedNanos) {
        this.topology = topology;
        this.counts = counts;
        this.metrics = new Metrics(kernel, elapsedNanos);
    }

    Section ofThreads() {
        return section(Breakdown.NONE, "total", List.of(), _ -> true);
    }

    List<Section> by(Breakdown breakdown, BitSet cpus) {
        if (counts.stream().anyMatch(it -> it.event.scope() == Event.Scope.CORE)) {
            topology.online().stream().filter(cpu -> !cpus.get(cpu)).forEach(cpu -> halfCores.add(topology.core(cpu)));
        }
        var sections = new ArrayList<Section>();
        switch (breakdown) {
            case NONE ->
                sections.add(section(breakdown, "total", cpus.stream().boxed().toList(), _ -> true));
            case SOCKET -> sections.addAll(sockets(cpus, _ -> true));
            case CORE -> grouped(cpus, topology::core).values().forEach(siblings -> sections.add(core(siblings)));
            case CPU -> cpus.stream().forEach(cpu -> sections.add(cpu(cpu)));
        }
        if (breakdown == Breakdown.CORE || breakdown == Breakdown.CPU) {
            sections.addAll(sockets(cpus, Sections::isUncore));
        }
        return sections.stream().filter(section -> !section.rows().isEmpty()).toList();
    }

    private static boolean isUncore(Event event) {
        return event.scope() == Event.Scope.PACKAGE;
    }

    private static Map<Integer, List<Integer>> grouped(BitSet cpus, Function<Integer, Integer> key) {
        return cpus.stream().boxed().collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()));
    }

    private List<Section> sockets(BitSet cpus, Predicate<Event> wanted) {
        return grouped(cpus, topology::socket).entrySet().stream()
                .map(socket -> section(Breakdown.SOCKET, "S" + socket.getKey(), socket.getValue(), wanted))
                .toList();
    }

    private Section cpu(int cpu) {
        return section(Breakdown.CPU, "CPU" + cpu, List.of(cpu), event -> !isUncore(event));
    }

    private Section core(List<Integer> cpus) {
        String name = "S" + topology.socket(cpus.getFirst()) + "-C" + topology.core(cpus.getFirst());
        Section total = section(Breakdown.CORE, name, cpus, event -> !isUncore(event));
        List<Row> rows = total.rows().stream()
                .map(row -> row.event().scope() == Event.Scope.CORE && cpus.size() > 1
                        ? new Row(row.event(), SHARED, Double.NaN, 0, 0, Double.NaN)
                        : row)
                .toList();
        return new Section(
                Breakdown.CORE,
                name,
                cpus,
                rows,
                total.metrics(),
                cpus.stream().map(this::cpu).toList());
    }

    private Section section(Breakdown level, String name, List<Integer> cpus, Predicate<Event> wanted) {
        var rows = new ArrayList<Row>();
        var operands = new ArrayList<Metrics.Operand>();
        for (EventCounts event : counts) {
            if (wanted.test(event.event)) {
                List<Integer> counting = isUncore(event.event) ? ofTheSameSockets(level, cpus) : cpus;
                event.row(counting, topology).ifPresent(row -> {
                    rows.add(row);
                    operands.add(new Metrics.Operand(
                            row,
                            event.userOnly(),
                            event.pmus(counting),
                            event.onlyOn().isEmpty()));
                });
            }
        }
        boolean wholeCores = !cpus.isEmpty()
                && level != Breakdown.CPU
                && (halfCores.isEmpty() || cpus.stream().noneMatch(cpu -> halfCores.contains(topology.core(cpu))));
        return new Section(level, name, cpus, List.copyOf(rows), metrics.derive(operands, wholeCores), List.of());
    }

    /// A box is opened on a CPU of its own choosing.
    private List<Integer> ofTheSameSockets(Breakdown level, List<Integer> cpus) {
        return level == Breakdown.NONE
                ? List.of()
                : topology.online().stream()
                        .filter(cpu -> topology.socket(cpu) == topology.socket(cpus.getFirst()))
                        .boxed()
                        .toList();
    }
}
