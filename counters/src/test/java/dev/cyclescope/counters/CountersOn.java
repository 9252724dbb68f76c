package dev.cyclescope.counters;

import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Kernel;
import java.util.List;

/// Opens [Counters] on a machine of the caller's choosing.
public final class CountersOn {
    private CountersOn() {}

    public static Counters open(Kernel kernel, String... events) {
        return new Counters(kernel, Ordering.FENCED, new EventResolver(kernel).resolveAll(List.of(events)));
    }
}
