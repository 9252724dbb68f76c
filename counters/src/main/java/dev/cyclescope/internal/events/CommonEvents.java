package dev.cyclescope.internal.events;

import dev.cyclescope.events.NamedEvent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringTokenizer;

/// The built-in table, `common-events.txt`.
final class CommonEvents {
    private static final List<String> LINES =
            Resources.text("common-events.txt").lines().toList();

    private CommonEvents() {}

    static List<NamedEvent> of(Core core, String pmu) {
        String key = core.name().toLowerCase(Locale.ROOT);
        var events = new ArrayList<NamedEvent>();
        String description = "";
        for (String line : LINES) {
            int at = line.indexOf(" " + key);
            if (line.startsWith("=")) {
                description = line.substring(2);
            } else if (at > 0 && !line.startsWith("#")) {
                var words = new StringTokenizer(line);
                String marks =
                        new StringTokenizer(line.substring(at)).nextToken().substring(key.length());
                events.add(event(core, pmu, words.nextToken(), words.nextToken(), description, marks));
            }
        }
        return events;
    }

    private static NamedEvent event(
            Core core, String pmu, String name, String terms, String description, String marks) {
        int slash = terms.indexOf('/');
        if (slash >= 0) {
            return new NamedEvent(
                    name, NamedEvent.Kind.VENDOR, terms.substring(0, slash), terms.substring(slash + 1), description);
        }
        String counters = marks.startsWith(":") ? marks.substring(1).replace("*", "") : core.generalCounters;
        var precise = marks.endsWith("*") ? NamedEvent.Precise.YES : NamedEvent.Precise.NO;
        return new NamedEvent(
                name,
                NamedEvent.Kind.VENDOR,
                pmu,
                terms,
                description,
                core.withSmt(counters),
                counters,
                precise,
                1,
                "");
    }

    /// If `name` is that of another core's event: whose it is, and what this processor calls the like.
    static Optional<String> fromElsewhere(String name, Collection<String> ours) {
        var owners = new ArrayList<String>();
        var meanings = new HashSet<String>();
        var all = new ArrayList<NamedEvent>();
        for (Core core : Core.values()) {
            for (NamedEvent event : of(core, "cpu")) {
                all.add(event);
                if (event.name().equalsIgnoreCase(name)) {
                    owners.add(core.title);
                    meanings.add(event.description());
                }
            }
        }
        List<String> alike = all.stream()
                .filter(event -> meanings.contains(event.description()))
                .map(NamedEvent::name)
                .distinct()
                .filter(ours::contains)
                .toList();
        String whose = "it belongs to " + String.join(", ", owners);
        return owners.isEmpty()
                ? Optional.empty()
                : Optional.of(alike.isEmpty() ? whose : whose + "; did you mean " + String.join(" or ", alike) + "?");
    }
}
