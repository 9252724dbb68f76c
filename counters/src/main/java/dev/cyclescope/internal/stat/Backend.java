package dev.cyclescope.internal.stat;

import dev.cyclescope.events.Event;
import java.util.List;

/// Where counts come from: the kernel's perf events, or the registers themselves.
public interface Backend extends AutoCloseable {
    /// Events that are read together.
    record Group(Counter.Place place, List<Counter.Member> members) {}

    /// For a command, on the thread that will start it.
    void open();

    List<Event> events();

    List<Group> groups();

    List<String> notes();

    boolean kernelPermitted();

    void enable();

    void disable();

    /// For each group, what [Counter#read] gives.
    List<long[]> read();

    /// Why the group's reading is empty.
    String whyLost(int group);

    @Override
    void close();
}
