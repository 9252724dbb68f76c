package dev.cyclescope.internal.measure;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.causes.JitHistory;
import dev.cyclescope.internal.causes.JitRecorder;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Sign;
import dev.cyclescope.internal.causes.Watch;
import dev.cyclescope.internal.counting.AvailableEvents;
import dev.cyclescope.internal.counting.CounterSet;
import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.internal.cpu.Stamp;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.Options;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The instruments on one thread: its counters, its clock, and the watch for causes. It turns an iteration into a
/// [Row].
public final class Probe implements AutoCloseable {
    private static final double MILLION = 1e6;

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final List<String> notes = new ArrayList<>();
    private final Map<Cause, String> unwatched = new EnumMap<>(Cause.class);
    private final Kernel kernel;
    private final Options options;
    private final boolean runsJava;
    private final @Nullable JitRecorder jit;
    private final CounterSet set;
    private final Watch watch;
    private final Region region;
    private final Stamp opening;
    private final Stamp closing;
    private final Row row;
    private final int workColumn;

    /// @param runsJava whether the iterations are Java code, which the JVM may stop or recompile
    public Probe(Kernel kernel, Options options, boolean runsJava) {
        this.kernel = kernel;
        this.options = options;
        this.runsJava = runsJava;
        try {
            List<Event> named =
                    new EventResolver(kernel).resolveAll(options.events().orElse(List.of()));
            // Before pinning, or Flight Recorder's threads would share the CPU.
            jit = runsJava && options.watchesJit() ? new JitRecorder() : null;
            if (jit != null) {
                closers.push(jit::close);
            }
            options.cpu().ifPresent(cpu -> closers.push(Affinity.pin(kernel, cpu)::close));
            set = CounterSet.open(kernel, options.events().isPresent() ? named : defaultEvents());
            closers.push(set::close);
            watch = new Watch(kernel, set.kernelPermitted(), runsJava);
            closers.push(watch::close);
            region = new Region(set, options.ordering(), watch.watched());
        } catch (RuntimeException failure) {
            closers.forEach(Runnable::run);
            throw failure;
        }
        opening = region.opening();
        closing = region.closing();
        row = new Row(columns());
        workColumn = findWorkColumn();
        noteWhatIsUnwatched();
    }

    /// With the kernel's instructions counted apart, the user's own can be told exactly.
    private List<Event> defaultEvents() {
        String instructions = Attributes.kernelPermitted(kernel) ? "instructions:u" : "instructions";
        return AvailableEvents.choose(
                kernel,
                List.of("cycles", instructions, "instructions:k", "ref-cycles", "branch-misses", "cache-misses"),
                notes);
    }

    /// Only instructions in user mode will do, since the kernel's rise with every interrupt.
    private int findWorkColumn() {
        for (int event = 0; event < set.size(); event++) {
            Event.Mode mode = set.events().get(event).mode();
            boolean userOnly = mode == Event.Mode.USER || (mode == Event.Mode.PERMITTED && !set.kernelPermitted());
            if (userOnly && set.names().get(event).matches("(?i)instructions(:.*)?|inst_retired\\.any(_p)?(:.*)?")) {
                return event + 1;
            }
        }
        return -1;
    }

    private void noteWhatIsUnwatched() {
        unwatched.putAll(watch.unwatched());
        if (runsJava && jit == null) {
            unwatched.put(Cause.JIT, "it needs Flight Recorder, which is started only on request");
        }
        if (workColumn < 0) {
            unwatched.put(Cause.MORE_WORK, "instructions:u is not among the events counted");
        }
        if (!watch.namesInterrupts() && !unwatched.containsKey(Cause.INTERRUPT)) {
            notes.add("Interrupts are seen in user mode only, and unnamed: tracepoints need root");
        }
    }

    public void begin() {
        watch.catchUp();
        region.open();
    }

    /// Ends the iteration. The row is the probe's own, and stands until the next end.
    public Row end() {
        region.close();
        return read();
    }

    /// Begins an iteration where the last one ended.
    public void beginAtEnd() {
        region.openAtClose();
    }

    public Row around(Runnable work) {
        watch.catchUp();
        region.around(work);
        return read();
    }

    /// The row of the region that closed last.
    Row read() {
        row.startTicks = opening.ticks();
        row.values[Row.TICKS] = region.ticks();
        row.clearSigns();
        if (row.values.length > 1) {
            readCounts();
        }
        if (Watch.sawAnything(opening, closing)) {
            watch.read(opening, closing, row);
        }
        return row;
    }

    private void readCounts() {
        for (int column = 1; column < row.values.length; column++) {
            row.values[column] = region.count(column - 1);
        }
        row.set(Sign.UNCOUNTED_MILLIONTHS, (long) Math.ceil((1 - region.coverage()) * MILLION));
    }

    /// The fraction of the row's iteration for which the hardware events were counted.
    public static double coverage(Row row) {
        return 1 - (double) row.get(Sign.UNCOUNTED_MILLIONTHS) / MILLION;
    }

    /// The time, and then each event.
    public int columns() {
        return 1 + set.size();
    }

    public Region region() {
        return region;
    }

    public CounterSet counters() {
        return set;
    }

    public Kernel kernel() {
        return kernel;
    }

    public Options options() {
        return options;
    }

    /// Tells apart the probes whose code the JIT compiles differently.
    public Object shape() {
        return List.of(set.shape(), options.ordering(), watch.shape());
    }

    Watch watch() {
        return watch;
    }

    int workColumn() {
        return workColumn;
    }

    /// The JIT's doings since the last call.
    JitHistory drainJit() {
        return jit == null ? new JitHistory() : jit.drain();
    }

    Map<Cause, String> unwatched() {
        return unwatched;
    }

    /// The causes that an unexplained iteration did not have.
    List<Cause> watched() {
        return Arrays.stream(Cause.values())
                .filter(cause -> cause != Cause.UNEXPLAINED && !unwatched.containsKey(cause))
                .filter(cause -> runsJava || (cause != Cause.SAFEPOINT && cause != Cause.JIT))
                .toList();
    }

    List<String> notes() {
        return Stream.concat(notes.stream(), set.notes().stream()).toList();
    }

    @Override
    public void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }
}
