package dev.cyclescope.internal.events;

import dev.cyclescope.events.NamedEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/// Finds events by words.
public final class EventSearch {
    private EventSearch() {}

    public static List<NamedEvent> find(Processor processor, List<String> words) {
        List<String> wanted = words.stream()
                .map(word -> word.strip().toLowerCase(Locale.ROOT))
                .toList();
        var events = new ArrayList<>(GenericEvents.all());
        for (PmuFormat pmu : processor.pmus()) {
            for (String alias : pmu.aliases()) {
                String terms = pmu.eventFile(alias).orElse("");
                events.add(
                        new NamedEvent(pmu.unit() + "/" + alias + "/", NamedEvent.Kind.KERNEL, pmu.unit(), terms, ""));
            }
        }
        events.addAll(processor.catalog().all());
        // There are thousands, which would bury the rest in a list of everything.
        if (!wanted.isEmpty()) {
            for (String name : processor.kernel().map(Tracepoints::all).orElse(List.of())) {
                events.add(new NamedEvent(name, NamedEvent.Kind.TRACEPOINT, "tracepoint", "", ""));
            }
        }
        return events.stream()
                .filter(event -> wanted.stream().allMatch(word -> fits(event, word)))
                .distinct()
                .toList();
    }

    private static boolean fits(NamedEvent event, String word) {
        if (Stream.of(NamedEvent.Kind.values()).anyMatch(kind -> kind.name().equalsIgnoreCase(word))) {
            return event.kind().name().equalsIgnoreCase(word);
        }
        return EventSyntax.isWildcard(word)
                ? EventSyntax.matches(word, event.name())
                : (event.name() + " " + event.pmu() + " " + event.description())
                        .toLowerCase(Locale.ROOT)
                        .contains(word);
    }
}
