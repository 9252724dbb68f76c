package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.records.EventAttr;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/// Fills in `counters.h`, the C header that reads counters from user space.
public final class Snippet {
    private Snippet() {}

    public static String header(List<Event> events) {
        if (events.isEmpty()) {
            throw new CyclescopeException("a header needs at least one event");
        }
        Sharing.requireFollowsThreads(events);
        var names = new LinkedHashSet<String>();
        var rows = new StringJoiner("\n");
        for (Event event : events) {
            String name = identifier(event.name());
            if (!names.add(name)) {
                throw new CyclescopeException("the event '" + event.name() + "' is named twice");
            }
            rows.add("    " + row(event) + ", /* " + name + " */");
        }
        return Resources.text("counters.h")
                .replace("@FIRST@", names.getFirst())
                .replace("@NAMES@", String.join(",\n    ", names))
                .replace("@EVENTS@", rows.toString());
    }

    /// Nothing else of what the user typed goes into the code.
    private static String identifier(String name) {
        return ("CS_EVENT_" + name.toUpperCase(Locale.ROOT))
                .replaceAll("[^A-Z0-9]+", "_")
                .replaceAll("_$", "");
    }

    private static String row(Event event) {
        Event.Encoding encoding = event.encodings().getFirst();
        if (event.encodings().size() > 1) {
            throw new CyclescopeException("this processor has several core types, and a header is for one; write "
                    + encoding.pmu() + "/NAME/ for '" + event.name() + "', and pin the thread to such a core");
        }
        if (!encoding.core() && encoding.type() != EventAttr.TYPE_SOFTWARE) {
            throw new CyclescopeException("'" + event.name() + "' is not counted by a core, so RDPMC cannot read it");
        }
        EventAttr attr = Attributes.of(event, encoding, Attributes.isSchedulers(encoding));
        boolean generic = encoding.type() < EventAttr.TYPE_RAW;
        boolean needsPmu = encoding.core()
                && (!generic || encoding.config() >>> 32 != 0 || encoding.pmu().startsWith("cpu_"));
        return String.format(
                Locale.ROOT,
                "{%s, %s, 0x%x, 0x%x, %d, %d}",
                needsPmu ? '"' + encoding.pmu() + '"' : "NULL",
                switch (encoding.type()) {
                    case EventAttr.TYPE_HARDWARE -> "PERF_TYPE_HARDWARE";
                    case EventAttr.TYPE_SOFTWARE -> "PERF_TYPE_SOFTWARE";
                    case EventAttr.TYPE_HW_CACHE -> "PERF_TYPE_HW_CACHE";
                    default -> "PERF_TYPE_RAW";
                },
                generic ? encoding.config() & 0xFFFF_FFFFL : encoding.config(),
                encoding.config1(),
                attr.has(EventAttr.Flag.EXCLUDE_USER) ? 0 : 1,
                attr.has(EventAttr.Flag.EXCLUDE_KERNEL) ? 0 : 1);
    }
}
