package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.TracedThread;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// What a [Walker] found, in order. An entry is a step, a value and perhaps a time:
///
///     a run's number   the address that it led to, if the run does not say
///     NOTE             the index of a FlowEvent, or of one of the types here
final class Log {
    static final int NOTE = -1;
    private static final int FIRST_ROOM = 1024;

    /// The runs after this are of this thread and graph.
    record Context(TracedThread thread, Graph graph) {}

    /// A branch that no instruction made.
    record Transfer(BranchKind kind, long from, long to) {}

    /// What lies between two buffers of a stream.
    record Break(FlowEvent.Cause cause, long endTsc) {}

    /// The start of an emulated PTWRITE. Its 64 bits follow, though maybe in the next chunk.
    record Marker(long ip) {}

    enum Bit {
        ZERO,
        ONE
    }

    /// Only its time matters.
    enum Tick {
        TICK,
        /// In place of runs that have been counted.
        ACTIVITY
    }

    int[] steps = new int[FIRST_ROOM];
    long[] values = new long[FIRST_ROOM];
    /// The TSC of each entry, if the log is timed.
    long[] times = {};
    /// Where [CallSieve] has been: how many instructions it dropped just before each entry.
    long[] dropped = {};

    long droppedBranches;
    int size;
    boolean timed;
    /// The TSC for new entries.
    long now = FlowSink.NO_TIME;

    private final List<Object> notes = new ArrayList<>();

    Object note(int index) {
        return notes.get((int) values[index]);
    }

    void reserve(int count) {
        if (size + count > steps.length) {
            steps = Arrays.copyOf(steps, 2 * (size + count));
            values = Arrays.copyOf(values, steps.length);
        }
        if (timed && times.length < steps.length) {
            times = Arrays.copyOf(times, steps.length);
        }
    }

    void add(int step, long value) {
        reserve(1);
        if (timed) {
            times[size] = now;
        }
        steps[size] = step;
        values[size++] = value;
    }

    void addNote(Object note) {
        add(NOTE, notes.size());
        notes.add(note);
    }

    void replaceWithNote(int index, Object note) {
        steps[index] = NOTE;
        values[index] = notes.size();
        notes.add(note);
    }

    /// Copies an entry to an earlier place.
    void move(int from, int to) {
        steps[to] = steps[from];
        values[to] = values[from];
        if (timed) {
            times[to] = times[from];
        }
    }

    void clear() {
        size = 0;
        notes.clear();
    }
}
