package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.Tracefs;
import dev.cyclescope.internal.records.EventAttr;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Tracepoints, written `system:name`, with wildcards in either part.
final class Tracepoints {
    private Tracepoints() {}

    /// Those that match, by their full names.
    static Map<String, Event.Encoding> find(Kernel kernel, String system, String name) {
        String typed = system + ":" + name;
        try (Tracefs tracefs =
                Tracefs.open(kernel).orElseThrow(() -> new RefusedException(typed, Refusal.ofTracefs()))) {
            var found = new LinkedHashMap<String, Event.Encoding>();
            for (String full : names(tracefs, system)) {
                String[] parts = full.split(":", 2);
                if (EventSyntax.matches(name, parts[1])) {
                    long id = tracefs.id(parts[0], parts[1]).orElse(-1);
                    // The ftrace system has entries that are no events, and so have no id.
                    if (id >= 0) {
                        found.put(full, new Event.Encoding("tracepoint", false, EventAttr.TYPE_TRACEPOINT, id, 0, 0));
                    }
                }
            }
            if (found.isEmpty()) {
                throw new CyclescopeException("unknown event or tracepoint '" + typed + "'; "
                        + Spelling.suggestion(typed, names(tracefs, "*"))
                                .orElse("list them with: cyclescope events list tracepoint"));
            }
            return found;
        }
    }

    /// None if this user may not see them.
    static List<String> all(Kernel kernel) {
        return Tracefs.open(kernel)
                .map(tracefs -> {
                    try (tracefs) {
                        return names(tracefs, "*");
                    }
                })
                .orElse(List.of());
    }

    private static List<String> names(Tracefs tracefs, String systems) {
        return tracefs.systems().stream()
                .filter(system -> EventSyntax.matches(systems, system))
                .flatMap(system -> tracefs.names(system).stream().map(name -> system + ":" + name))
                .toList();
    }
}
