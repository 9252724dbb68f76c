package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.TracedThread;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// What a [Walker] found, in order. An entry is a step and a value:
///
///     a run's number   the address that it led to, if the run does not say
///     TIME             the TSC
///     NOTE             the index of a FlowEvent, or of one of the types here
final class Log {
    static final int TIME = -1;
    static final int NOTE = -2;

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

    int[] steps = new int[1024];
    long[] values = new long[1024];
    int size;
    private final List<Object> notes = new ArrayList<>();

    Object note(int index) {
        return notes.get((int) values[index]);
    }

    void reserve(int count) {
        if (size + count > steps.length) {
            steps = Arrays.copyOf(steps, 2 * (size + count));
            values = Arrays.copyOf(values, steps.length);
        }
    }

    void add(int step, long value) {
        reserve(1);
        steps[size] = step;
        values[size++] = value;
    }

    void addNote(Object note) {
        add(NOTE, notes.size());
        notes.add(note);
    }

    void clear() {
        size = 0;
        notes.clear();
    }
}
