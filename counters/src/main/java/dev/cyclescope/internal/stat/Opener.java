package dev.cyclescope.internal.stat;

import dev.cyclescope.events.Event;
import dev.cyclescope.events.Modifiers;
import dev.cyclescope.internal.cpu.Topology;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.process.RunningProcess;
import dev.cyclescope.stat.Target;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Collectors;

/// Opens each [Request] on the right threads or CPUs, for each PMU that counts it.
public final class Opener implements Backend {
    private static final int ATTACH_ATTEMPTS = 5;

    private final List<Event> events = new ArrayList<>();
    private final List<Counter> counters = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final boolean kernelPermitted;

    private final Kernel kernel;
    private final List<Request> requests;
    private final Target target;
    private final Topology topology;
    private final BitSet cpus;
    private Set<Integer> threads = Set.of();

    public Opener(Kernel kernel, List<Request> requests, Target target) {
        this.kernel = kernel;
        this.requests = requests;
        this.target = target;
        this.topology = new Topology(kernel);
        this.kernelPermitted = Attributes.kernelPermitted(kernel);
        this.cpus = topology.choose(target instanceof Target.Cpus(String list) ? list : "");
    }

    @Override
    public List<Event> events() {
        return events;
    }

    @Override
    public List<Group> groups() {
        return counters.stream()
                .map(counter -> new Group(counter.place, counter.members))
                .toList();
    }

    @Override
    public List<String> notes() {
        return notes;
    }

    @Override
    public boolean kernelPermitted() {
        return kernelPermitted;
    }

    @Override
    public void enable() {
        for (Counter counter : counters) {
            counter.enable();
        }
    }

    @Override
    public void disable() {
        for (Counter counter : counters) {
            counter.disable();
        }
    }

    @Override
    public List<long[]> read() {
        return counters.stream().map(Counter::read).toList();
    }

    @Override
    public String whyLost(int group) {
        return "the kernel could not keep it on the hardware";
    }

    /// A thread that starts meanwhile may or may not inherit the counters, so it takes a pass in which none does.
    @Override
    public void open() {
        try {
            for (int attempt = 1; ; attempt++) {
                threads = currentThreads();
                openAll();
                if (threads.containsAll(currentThreads()) && (threads.isEmpty() || allReadable())) {
                    return;
                }
                if (attempt == ATTACH_ATTEMPTS) {
                    notes.add("Threads kept starting while the counters were opened, and some may not be counted");
                    return;
                }
                close();
                events.clear();
                notes.clear();
            }
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    private boolean allReadable() {
        return counters.stream().allMatch(counter -> counter.members.size() == 1 || counter.read().length > 0);
    }

    private Set<Integer> currentThreads() {
        var found = new TreeSet<Integer>();
        if (target instanceof Target.Running(List<RunningProcess> processes)) {
            processes.forEach(process -> found.addAll(process.threads()));
        }
        return found;
    }

    private void openAll() {
        var leftOut = new LinkedHashMap<String, StringJoiner>();
        RefusedException first = null;
        for (Request request : requests) {
            try {
                openOrSplit(request);
            } catch (RefusedException refused) {
                if (!request.optional()) {
                    throw refused;
                }
                first = first == null ? refused : first;
                leftOut.computeIfAbsent(refused.refusal().cause(), _ -> new StringJoiner(", "))
                        .add(request.names());
            }
        }
        if (first != null && events.isEmpty()) {
            throw first;
        }
        leftOut.forEach((cause, names) -> notes.add("Left out, since " + cause + ": " + names));
    }

    private void openOrSplit(Request request) {
        try {
            open(request);
        } catch (RefusedException refused) {
            List<Event> members = request.events();
            if (members.size() == 1 || !members.getFirst().modifiers().has(Modifiers.Flag.WEAK)) {
                throw refused;
            }
            members.forEach(event -> open(new Request(List.of(event), request.optional())));
            notes.add("Counted apart, since they do not fit together: " + request.names());
        }
    }

    private void open(Request request) {
        int before = counters.size();
        RefusedException lacking = null;
        for (List<Counter.Member> members : byPmu(request)) {
            try {
                openEverywhere(members);
            } catch (RefusedException refused) {
                // A generic event may exist on one core type and not on another.
                lacking = refused;
                boolean tolerable = request.events().size() == 1
                        && members.getFirst().encoding().core();
                if (!tolerable || refused.refusal().kind() != Refusal.Kind.UNSUPPORTED) {
                    closeFrom(before);
                    throw refused;
                }
            }
        }
        for (int member = 0; member < request.events().size(); member++) {
            int position = events.size() + member;
            if (counters.stream()
                    .skip(before)
                    .flatMap(it -> it.members.stream())
                    .noneMatch(it -> it.position() == position)) {
                closeFrom(before);
                throw lacking != null ? lacking : nowhere(request.events().get(member));
            }
        }
        events.addAll(request.events());
    }

    private RefusedException nowhere(Event event) {
        Event.Encoding encoding = event.encodings().getFirst();
        return new RefusedException(
                event.name(),
                target instanceof Target.Cpus
                        ? new Refusal(
                                Refusal.Kind.UNSUPPORTED,
                                "none of these CPUs has the PMU " + encoding.pmu(),
                                "choose among " + CpuList.format(Attributes.cpus(kernel, encoding)))
                        : Refusal.ofEnded());
    }

    /// The kernel's groups hold one PMU's events. Those that need no counter join the group of each core type.
    private Collection<List<Counter.Member>> byPmu(Request request) {
        var groups = new LinkedHashMap<String, List<Counter.Member>>();
        var anywhere = new ArrayList<Counter.Member>();
        for (int i = 0; i < request.events().size(); i++) {
            Event event = request.events().get(i);
            for (Event.Encoding encoding : event.encodings()) {
                var member = new Counter.Member(events.size() + i, event, encoding);
                boolean bound = encoding.core() || event.scope() == Event.Scope.PACKAGE;
                (bound ? groups.computeIfAbsent(encoding.pmu(), _ -> new ArrayList<>()) : anywhere).add(member);
            }
        }
        List<List<Counter.Member>> onCores = groups.values().stream()
                .filter(group -> group.getFirst().encoding().core())
                .toList();
        onCores.forEach(group -> group.addAll(anywhere));
        if (onCores.isEmpty() && !anywhere.isEmpty()) {
            groups.put("", anywhere);
        }
        if (groups.values().stream()
                .noneMatch(group -> group.size() == request.events().size())) {
            notes.add("Counted in several groups, since they belong to different PMUs: " + request.names());
        }
        return groups.values();
    }

    private void openEverywhere(List<Counter.Member> members) {
        for (Counter.Place place : places(members.getFirst())) {
            try {
                counters.add(new Counter(kernel, members, place, kernelPermitted));
            } catch (RefusedException refused) {
                if (refused.refusal().kind() != Refusal.Kind.ENDED) {
                    throw refused;
                }
            }
        }
    }

    private List<Counter.Place> places(Counter.Member leader) {
        boolean uncore = leader.event().scope() == Event.Scope.PACKAGE;
        if (uncore || target instanceof Target.Cpus) {
            // An uncore box is opened on the one CPU that stands for it, which need not be among the target's.
            Set<Integer> sockets =
                    uncore ? cpus.stream().mapToObj(topology::socket).collect(Collectors.toSet()) : Set.of();
            return Attributes.cpus(kernel, leader.encoding()).stream()
                    .filter(cpu -> uncore ? sockets.contains(topology.socket(cpu)) : cpus.get(cpu))
                    .mapToObj(cpu -> new Counter.Place(Counter.ALL_THREADS, cpu, false))
                    .toList();
        }
        return target instanceof Target.Command
                ? List.of(new Counter.Place(Kernel.THIS_THREAD, Kernel.ANY_CPU, true))
                : threads.stream()
                        .map(thread -> new Counter.Place(thread, Kernel.ANY_CPU, false))
                        .toList();
    }

    private void closeFrom(int first) {
        while (counters.size() > first) {
            counters.removeLast().close();
        }
    }

    @Override
    public void close() {
        closeFrom(0);
    }
}
