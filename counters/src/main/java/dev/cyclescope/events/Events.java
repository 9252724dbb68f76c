package dev.cyclescope.events;

import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Kernel;
import java.util.List;

/// Resolves event names written as for perf, in any letter case.
///
/// ```java
/// List<Event> events = Events.parse("cycles:u,L1-dcache-load-misses", "r01d1");
/// ```
public final class Events {
    private Events() {}

    /// Each argument is one name, or several with commas between them.
    ///
    /// @throws CyclescopeException if this machine knows no such name
    public static List<Event> parse(String... names) {
        return new EventResolver(Kernel.real()).resolveAll(List.of(names));
    }
}
