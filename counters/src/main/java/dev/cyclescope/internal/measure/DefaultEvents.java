package dev.cyclescope.internal.measure;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.counting.CounterSet;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.RefusedException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;

/// The events that are counted when none is named: as many of the usual ones as this machine runs together.
final class DefaultEvents {
    private static final List<String> WANTED =
            List.of("cycles", "instructions", "instructions:k", "ref-cycles", "branch-misses", "cache-misses");

    private DefaultEvents() {}

    /// Adds a line to `notes` about whatever is left out.
    static List<Event> choose(Kernel kernel, List<String> notes) {
        var resolver = new EventResolver(kernel);
        var chosen = new ArrayList<Event>();
        var leftOut = new LinkedHashMap<String, List<String>>();
        // With kernel instructions counted apart, the user's own can be told exactly.
        boolean split = Attributes.kernelPermitted(kernel);
        for (String wanted : WANTED) {
            String name = split && wanted.equals("instructions") ? "instructions:u" : wanted;
            chosen.add(resolver.resolve(name));
            try {
                CounterSet.open(kernel, chosen).close();
            } catch (RefusedException refused) {
                chosen.removeLast();
                if (chosen.isEmpty()) {
                    notes.add("No counters: " + refused.refusal().cause());
                    return List.of();
                }
                leftOut.computeIfAbsent(refused.refusal().cause(), _ -> new ArrayList<>())
                        .add(name);
            }
        }
        leftOut.forEach((cause, names) -> notes.add("Not counted: " + String.join(", ", names) + ": " + cause));
        return chosen;
    }
}
