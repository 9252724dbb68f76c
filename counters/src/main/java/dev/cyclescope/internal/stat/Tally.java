package dev.cyclescope.internal.stat;

import dev.cyclescope.internal.cpu.Topology;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Usage;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.Section;
import dev.cyclescope.stat.StatResult;
import dev.cyclescope.stat.Target;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The open counters of one run, and their results. Its user keeps threads from using it at once.
public final class Tally implements AutoCloseable {
    private final Kernel kernel;
    private final Target target;
    private final Breakdown breakdown;
    private final Topology topology;
    private final Backend backend;
    private List<Backend.Group> groups = List.of();
    private long startNanos;

    public Tally(Kernel kernel, Backend backend, Target target, Breakdown breakdown) {
        this.kernel = kernel;
        this.target = target;
        this.breakdown = breakdown;
        this.topology = new Topology(kernel);
        this.backend = backend;
    }

    /// For a command, on the thread that will start it.
    public void open() {
        backend.open();
        groups = backend.groups();
    }

    public void enable() {
        backend.enable();
        startNanos = System.nanoTime();
    }

    public void disable() {
        backend.disable();
    }

    public long elapsedNanos() {
        return System.nanoTime() - startNanos;
    }

    /// @param finished the command, if it has ended
    public Snapshot read(@Nullable Child finished) {
        long nanos = finished != null && target instanceof Target.Command
                ? finished.usage().elapsedNanos()
                : elapsedNanos();
        return new Snapshot(backend.read(), nanos, finished);
    }

    public Snapshot zero() {
        return new Snapshot(
                groups.stream()
                        .map(group -> new long[Counter.COUNTS + group.members().size()])
                        .toList(),
                0,
                null);
    }

    /// @param from null for the whole run, of which more is known than of an interval
    public StatResult between(@Nullable Snapshot from, Snapshot to) {
        Snapshot start = from == null ? zero() : from;
        Optional<Child> finished = Optional.ofNullable(to.finished());
        Optional<Usage> usage = finished.filter(_ -> from == null && target instanceof Target.Command)
                .map(Child::usage);
        var notes = new LinkedHashSet<>(backend.notes());
        List<EventCounts> counts = counts(start, to);
        counts.forEach(event -> event.judge(backend.kernelPermitted(), usage, neverStarted(to)));
        long elapsed = Math.max(0, to.nanos() - start.nanos());
        var sections = new Sections(kernel, topology, counts, elapsed);
        List<Section> divided = target instanceof Target.Cpus(String list)
                ? sections.by(breakdown, topology.choose(list))
                : List.of(sections.ofThreads());
        notes.addAll(Notes.of(kernel, target, counts, divided));
        return new StatResult(divided, elapsed, Double.NaN, 1, finished.map(Child::waitFor), usage, List.copyOf(notes));
    }

    /// The kernel takes the counters away from a program that gains privileges, before they have run at all.
    private boolean neverStarted(Snapshot snapshot) {
        return snapshot.finished() != null
                && IntStream.range(0, groups.size())
                        .filter(i -> groups.get(i).place().atExec())
                        .mapToObj(snapshot.readings()::get)
                        .allMatch(reading -> reading.length > 0 && reading[Counter.ENABLED] == 0);
    }

    private List<EventCounts> counts(Snapshot from, Snapshot to) {
        int coreTypes = Pmu.cores(kernel).size();
        List<EventCounts> counts = backend.events().stream()
                .map(event -> new EventCounts(kernel, event, coreTypes))
                .toList();
        for (int i = 0; i < groups.size(); i++) {
            Backend.Group group = groups.get(i);
            long[] before = from.readings().get(i);
            long[] after = to.readings().get(i);
            for (int member = 0; member < group.members().size(); member++) {
                EventCounts event = counts.get(group.members().get(member).position());
                if (before.length == 0 || after.length == 0) {
                    event.addLost(group, backend.whyLost(i));
                } else {
                    event.add(group, member, before, after);
                }
            }
        }
        return counts;
    }

    @Override
    public void close() {
        backend.close();
    }
}
