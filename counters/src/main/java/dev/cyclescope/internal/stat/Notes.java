package dev.cyclescope.internal.stat;

import dev.cyclescope.counters.Count;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.Sharing;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.stat.Row;
import dev.cyclescope.stat.Section;
import dev.cyclescope.stat.Target;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/// What a reader of the counts would not assume.
final class Notes {
    private Notes() {}

    static List<String> of(Kernel kernel, Target target, List<EventCounts> counts, List<Section> sections) {
        boolean onCpus = target instanceof Target.Cpus;
        var notes = new ArrayList<String>();
        if (counts.stream().anyMatch(it -> it.userOnly() && it.event.mode() == Event.Mode.PERMITTED)) {
            notes.add("Events are counted in user mode only, since counting in the kernel is not permitted");
        }
        Sharing.note(kernel, counts.stream().map(it -> it.event).toList())
                .map(note -> note
                        + (onCpus
                                ? ". Siblings are not added: a total takes the larger count of each core"
                                : ". To see both siblings, use -a --per-core"))
                .ifPresent(notes::add);
        if (counts.stream()
                        .anyMatch(it -> it.event.scope() == Event.Scope.CORE
                                && it.event.name().contains(Topdown.SLOT_COUNTS.getFirst()))
                && sections.stream()
                        .allMatch(section -> section.metric("retiring").isEmpty())) {
            notes.add(
                    "With SMT on, this processor's top-down shares are known for whole cores alone; use -a or -a --per-core");
        }
        var events = new LinkedHashMap<String, Set<String>>();
        BiConsumer<String, Event> note = (text, event) ->
                events.computeIfAbsent(text, _ -> new LinkedHashSet<>()).add(event.name());
        for (EventCounts it : counts) {
            if (it.fromUsage()) {
                note.accept(
                        "Taken from the command's resource usage, which covers the children that it waited for",
                        it.event);
            }
            if (it.event.scope() == Event.Scope.PACKAGE && !target.equals(Target.Cpus.ALL)) {
                note.accept(onCpus ? "Counted for whole sockets" : "Counted for the whole machine", it.event);
            }
            it.onlyOn()
                    .ifPresent(pmus -> note.accept(
                            "Counted on " + pmus + " alone"
                                    + (onCpus ? "" : ", for the share of the time shown, and not scaled"),
                            it.event));
        }
        for (Section section : sections) {
            for (Row row : section.rows()) {
                if (row.count() instanceof Count.Missing(String reason)
                        && !row.count().equals(Sections.SHARED)) {
                    note.accept("Not counted, since " + reason, row.event());
                }
            }
        }
        events.forEach((text, names) -> notes.add(text + ": " + String.join(", ", names)));
        return notes;
    }
}
