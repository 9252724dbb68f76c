package dev.cyclescope.internal.stat;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.stat.EventSet;
import dev.cyclescope.stat.Target;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Chooses the events of each [EventSet] for a machine, and puts all events in their groups.
public final class Requests {
    /// A memory controller's unit, and its events for reads and for writes.
    private static final List<List<String>> CONTROLLERS = List.of(
            List.of("uncore_imc", "cas_count_read", "cas_count_write"),
            List.of("uncore_imc_free_running", "data_read", "data_write"),
            List.of("uncore_imc", "data_reads", "data_writes"));

    private final Kernel kernel;
    private final Processor processor;
    private final EventResolver resolver;
    private final Target target;
    private final List<Request> requests = new ArrayList<>();

    public Requests(Kernel kernel, Processor processor, Target target) {
        this.kernel = kernel;
        this.processor = processor;
        this.resolver = new EventResolver(processor);
        this.target = target;
    }

    public List<Request> of(List<String> names, Set<EventSet> sets) {
        List<Event> named = resolver.resolveAll(names);
        if (named.isEmpty() && !names.isEmpty()) {
            throw new CyclescopeException("the list of events is empty");
        }
        addGroups(named, false);
        boolean usual = sets.contains(EventSet.DEFAULT) || (names.isEmpty() && sets.isEmpty());
        if (usual) {
            add(target instanceof Target.Cpus ? "cpu-clock" : "task-clock", true);
            add("context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses", true);
        }
        if (sets.contains(EventSet.CACHES)) {
            add("L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses", true);
        }
        if (sets.contains(EventSet.TOPDOWN)) {
            add(offered(topdown(true), "top-down analysis"), false);
        } else if (usual) {
            add(topdown(false), true);
        }
        if (sets.contains(EventSet.MEMORY)) {
            add(offered(memory(), "counters in the memory controller"), false);
        } else if (usual && target.equals(Target.Cpus.ALL)) {
            add(memory(), true);
        }
        return requests;
    }

    private static String offered(String events, String what) {
        if (events.isEmpty()) {
            throw new CyclescopeException("this machine does not offer " + what + "; see: cyclescope doctor");
        }
        return events;
    }

    private void add(String names, boolean optional) {
        addGroups(resolver.resolveAll(List.of(names)), optional);
    }

    private void addGroups(List<Event> events, boolean optional) {
        // Intel's top-down metrics are read from the slots counter, and open only in a group that it leads.
        boolean gather = events.stream()
                .anyMatch(event ->
                        event.group() == Event.NO_GROUP && metricsPmu(event).isPresent());
        var groups = new LinkedHashMap<Object, List<Event>>();
        for (Event event : events) {
            boolean topdown = gather && (metricsPmu(event).isPresent() || isSlots(event));
            Object key = event.group() != Event.NO_GROUP ? event.group() : topdown ? "topdown" : new Object();
            groups.computeIfAbsent(key, _ -> new ArrayList<>()).add(event);
        }
        for (List<Event> group : groups.values()) {
            requests.add(new Request(ledBySlots(group), optional));
        }
    }

    private List<Event> ledBySlots(List<Event> group) {
        Optional<String> pmu =
                group.stream().flatMap(event -> metricsPmu(event).stream()).findFirst();
        if (pmu.isEmpty()) {
            return group;
        }
        String modes = switch (group.getFirst().mode()) {
            case PERMITTED -> "";
            case USER -> "u";
            case KERNEL -> "k";
            case USER_AND_KERNEL -> "uk";
        };
        Event slots = group.stream()
                .filter(this::isSlots)
                .findFirst()
                .orElseGet(() -> resolver.resolve(pmu.get() + "/slots/" + modes));
        return Stream.concat(Stream.of(slots), group.stream().filter(event -> !event.equals(slots)))
                .toList();
    }

    private Optional<String> metricsPmu(Event event) {
        return withSlots(event, code -> (code & 0x80FF) == 0x8000);
    }

    private boolean isSlots(Event event) {
        return withSlots(event, code -> code == 0x400).isPresent();
    }

    /// The event's PMU that has a slots counter, if its code there passes the test.
    private Optional<String> withSlots(Event event, LongPredicate code) {
        return event.encodings().stream()
                .filter(encoding ->
                        encoding.core() && encoding.type() >= EventAttr.TYPE_RAW && code.test(encoding.config()))
                .map(Event.Encoding::pmu)
                .filter(name -> Pmu.named(kernel, name)
                        .filter(pmu -> has(pmu, List.of("slots")))
                        .isPresent())
                .findFirst();
    }

    /// @param atAnyCost whether it may take general counters
    private String topdown(boolean atAnyCost) {
        var groups = new StringJoiner(",");
        for (Pmu pmu : Pmu.cores(kernel).stream().filter(this::isInTheTarget).toList()) {
            if (has(pmu, Topdown.SHARES) && (atAnyCost || has(pmu, List.of("slots")))) {
                groups.add(group(pmu.name(), Topdown.SHARES));
            } else if (atAnyCost && has(pmu, Topdown.SLOT_COUNTS)) {
                groups.add(group(pmu.name(), Topdown.SLOT_COUNTS));
            } else if (atAnyCost && Topdown.zenWidth(processor.id()) > 0) {
                groups.add("{" + String.join(",", Topdown.ZEN) + "}");
            }
        }
        return groups.toString();
    }

    private boolean isInTheTarget(Pmu pmu) {
        return !(target instanceof Target.Cpus(String list))
                || list.isBlank()
                || pmu.cpus().map(CpuList.parse(list)::intersects).orElse(true);
    }

    private String memory() {
        List<Pmu> pmus = Pmu.all(kernel);
        for (List<String> controller : CONTROLLERS) {
            List<String> events = controller.subList(1, 3);
            if (pmus.stream().anyMatch(pmu -> pmu.name().startsWith(controller.getFirst()) && has(pmu, events))) {
                return group(controller.getFirst(), events);
            }
        }
        boolean amd = pmus.stream().anyMatch(pmu -> pmu.name().startsWith("amd_umc"));
        return amd && Topdown.zenWidth(processor.id()) > 0 ? "{umc_cas_cmd.rd,umc_cas_cmd.wr}" : "";
    }

    private static boolean has(Pmu pmu, List<String> aliases) {
        return pmu.list("events").containsAll(aliases);
    }

    private static String group(String pmu, List<String> aliases) {
        return aliases.stream().map(alias -> pmu + "/" + alias + "/").collect(Collectors.joining(",", "{", "}"));
    }
}
