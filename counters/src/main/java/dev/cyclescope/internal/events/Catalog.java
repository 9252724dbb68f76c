package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.NamedEvent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// A processor's vendor names: those of its lists, and those of the built-in table that the lists lack.
public final class Catalog {
    public static final String PROPERTY = "cyclescope.eventLists";
    private static final String VARIABLE = "CYCLESCOPE_EVENT_LISTS";

    private final Map<String, List<NamedEvent>> byName = new LinkedHashMap<>();
    private final String source;
    private final boolean listed;

    /// @param lists null for the default place
    /// @param others more built-in events
    Catalog(Optional<CpuId> cpu, @Nullable Path lists, List<NamedEvent> others) {
        String variable = System.getProperty(PROPERTY, System.getenv().getOrDefault(VARIABLE, ""));
        Path named = lists != null || variable.isEmpty() ? lists : existing(Path.of(variable));
        Path place = named == null ? ListFiles.cache() : named;
        ListFiles.find(place, cpu)
                .forEach((file, pmu) -> JsonList.read(file, pmu).forEach(this::add));
        listed = !byName.isEmpty();
        Map<String, Core> cores = cpu.<Map<String, Core>>map(Core::of).orElse(Map.of());
        cores.forEach((pmu, core) -> CommonEvents.of(core, pmu).forEach(this::add));

        others.forEach(this::add);
        String processor = cpu.map(CpuId::toString).orElse("this processor");
        String more = named != null
                ? place + " has no list for " + processor
                : cpu.isPresent() ? "for all names, run: cyclescope events fetch" : "name a list with --event-lists";
        String builtIn =
                cores.isEmpty() ? "no vendor names are built in for " : "only the common events are built in for ";
        source = listed ? "the names for " + processor + " are from " + place : builtIn + processor + "; " + more;
    }

    static Path existing(Path lists) {
        if (!Files.exists(lists)) {
            throw new CyclescopeException("cannot read event lists from " + lists + ": it does not exist");
        }
        return lists;
    }

    private void add(NamedEvent event) {
        List<NamedEvent> namesakes =
                byName.computeIfAbsent(event.name().toLowerCase(Locale.ROOT), _ -> new ArrayList<>(1));
        for (NamedEvent namesake : namesakes) {
            if (namesake.pmu().equals(event.pmu())) {
                return;
            }
        }
        namesakes.add(event);
    }

    /// One for each PMU that has an event of that name.
    List<NamedEvent> find(String name) {
        return byName.getOrDefault(name.toLowerCase(Locale.ROOT), List.of());
    }

    List<NamedEvent> all() {
        return byName.values().stream().flatMap(List::stream).toList();
    }

    /// Whether the vendor's lists were found.
    boolean listed() {
        return listed;
    }

    public String source() {
        return source;
    }
}
