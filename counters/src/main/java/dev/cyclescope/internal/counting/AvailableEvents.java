package dev.cyclescope.internal.counting;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.RefusedException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;

/// Picks events for a default set, which unlike one that a user names may fall back.
public final class AvailableEvents {
    private AvailableEvents() {}

    /// As many of the `wanted` as this machine counts together, the earlier ones first. It adds a line to `notes`
    /// about whatever is left out.
    public static List<Event> choose(Kernel kernel, List<String> wanted, List<String> notes) {
        var chosen = new ArrayList<Event>();
        var leftOut = new LinkedHashMap<String, List<String>>();
        for (Event event : new EventResolver(kernel).resolveAll(wanted)) {
            chosen.add(event);
            try {
                CounterSet.open(kernel, chosen).close();
            } catch (RefusedException refused) {
                chosen.removeLast();
                leftOut.computeIfAbsent(refused.refusal().cause(), _ -> new ArrayList<>())
                        .add(event.name());
            }
        }
        if (chosen.isEmpty()) {
            leftOut.keySet().stream().findFirst().ifPresent(cause -> notes.add("No counters: " + cause));
        } else {
            leftOut.forEach((cause, names) -> notes.add("Not counted: " + String.join(", ", names) + ": " + cause));
        }
        return chosen;
    }
}
