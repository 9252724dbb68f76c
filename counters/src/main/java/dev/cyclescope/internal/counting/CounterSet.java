package dev.cyclescope.internal.counting;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Reader;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.Sharing;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/// Events opened for the calling thread, and counting.
public final class CounterSet implements AutoCloseable {
    /// Leaves room for a group on each core type among a stamp's counters.
    private static final int MOST_EVENTS = 20;

    private final Kernel kernel;
    private final List<Event> events;
    private final List<String> names;
    private final boolean[] onCore;
    private final boolean kernelPermitted;
    private @Nullable HardwareGroups hardware;
    private @Nullable SoftwareEvents software;

    private CounterSet(Kernel kernel, List<Event> events) {
        this.kernel = kernel;
        this.events = List.copyOf(events);
        this.names = events.stream().map(Event::name).toList();
        this.onCore = new boolean[events.size()];
        this.kernelPermitted = Attributes.kernelPermitted(kernel);
    }

    /// Opens and starts the events.
    ///
    /// @throws RefusedException if an event does not open, or the group never gets on the hardware
    public static CounterSet open(Kernel kernel, List<Event> events) {
        var set = new CounterSet(kernel, events);
        set.checkNames();
        Sharing.requireFollowsThreads(events);
        try {
            set.start();
            return set;
        } catch (RuntimeException failure) {
            set.close();
            throw failure;
        }
    }

    private void checkNames() {
        if (names.size() > MOST_EVENTS) {
            throw new CyclescopeException(
                    "at most " + MOST_EVENTS + " events can be counted together, not " + names.size());
        }
        var seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (String name : names) {
            if (!seen.add(name)) {
                throw new CyclescopeException("the event '" + name + "' is named twice");
            }
        }
    }

    private void start() {
        var hardwareNames = new ArrayList<String>();
        for (int position = 0; position < events.size(); position++) {
            Event event = events.get(position);
            onCore[position] = event.encodings().getFirst().core();
            if (onCore[position]) {
                hardware = hardware == null ? new HardwareGroups(kernel) : hardware;
                hardware.add(event, position, kernelPermitted);
                hardwareNames.add(event.name());
            } else {
                software = software == null ? new SoftwareEvents(kernel) : software;
                software.add(event, position, kernelPermitted);
            }
        }
        if (hardware != null) {
            hardware.start(hardwareNames);
        }
        if (software != null) {
            software.start();
        }
    }

    Kernel kernel() {
        return kernel;
    }

    @Nullable
    HardwareGroups hardware() {
        return hardware;
    }

    @Nullable
    SoftwareEvents software() {
        return software;
    }

    boolean onCore(int event) {
        return onCore[event];
    }

    public int size() {
        return names.size();
    }

    public List<Event> events() {
        return events;
    }

    public List<String> names() {
        return names;
    }

    public boolean hybrid() {
        return hardware != null && hardware.hybrid();
    }

    /// Tells apart the sets that take different paths through the code, or different times to read.
    public Object shape() {
        return List.of(reader(), hybrid(), software != null, size());
    }

    public boolean kernelPermitted() {
        return kernelPermitted;
    }

    public Reader reader() {
        if (software != null || (hardware != null && hardware.whySyscall() != null)) {
            return Reader.SYSCALL;
        }
        return hardware == null ? Reader.NONE : Reader.USER;
    }

    public String whyMissing() {
        return "the events were off the hardware for the whole region, since "
                + Refusal.ofUnscheduled(kernel, size()).text();
    }

    public List<String> notes() {
        var notes = new ArrayList<String>();
        if (hardware != null && hardware.whySyscall() != null) {
            notes.add("Counters are read with read(): " + hardware.whySyscall());
        }
        if (!kernelPermitted && events.stream().anyMatch(event -> event.mode() == Event.Mode.PERMITTED)) {
            notes.add("Events are counted in user mode only, since counting in the kernel is not permitted");
        }
        Sharing.note(kernel, events).ifPresent(notes::add);
        return List.copyOf(notes);
    }

    @Override
    public void close() {
        if (hardware != null) {
            hardware.close();
        }
        if (software != null) {
            software.close();
        }
    }
}
