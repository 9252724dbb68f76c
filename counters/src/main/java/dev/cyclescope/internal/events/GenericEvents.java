package dev.cyclescope.internal.events;

import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.internal.records.EventAttr;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The names that perf gives to the kernel's generic hardware, cache and software events.
public final class GenericEvents {
    record Code(int type, long config) {
        /// Whether it is `cpu-clock` or `task-clock`, which count nanoseconds.
        boolean isClock() {
            return type == EventAttr.TYPE_SOFTWARE && config <= 1;
        }
    }

    private static final Pattern RAW_CODE = Pattern.compile("r(?:0x)?([0-9a-f]{1,16})");

    // In each list, an entry's position is its number in the kernel's ABI, and its first spelling is the usual one.
    private static final List<String> HARDWARE = List.of(
            "cycles|cpu-cycles",
            "instructions",
            "cache-references",
            "cache-misses",
            "branches|branch-instructions",
            "branch-misses",
            "bus-cycles",
            "stalled-cycles-frontend|idle-cycles-frontend",
            "stalled-cycles-backend|idle-cycles-backend",
            "ref-cycles");
    private static final List<String> SOFTWARE = List.of(
            "cpu-clock",
            "task-clock",
            "page-faults|faults",
            "context-switches|cs",
            "cpu-migrations|migrations",
            "minor-faults",
            "major-faults",
            "alignment-faults",
            "emulation-faults",
            "dummy",
            "bpf-output",
            "cgroup-switches");
    private static final List<String> CACHES =
            List.of("L1-dcache|l1-d|l1d", "L1-icache|l1-i|l1i", "LLC", "dTLB|d-tlb", "iTLB|i-tlb", "branch", "node");
    private static final List<String> ACCESSES = List.of("loads", "stores", "prefetches");
    private static final List<String> MISSES = List.of("load-misses", "store-misses", "prefetch-misses");

    private static final Map<String, Code> CODES = new HashMap<>();
    private static final Map<String, String> USUAL = new HashMap<>();
    private static final List<NamedEvent> NAMED = new ArrayList<>();

    static {
        for (int i = 0; i < HARDWARE.size(); i++) {
            add(HARDWARE.get(i), "", new Code(EventAttr.TYPE_HARDWARE, i));
        }
        for (int i = 0; i < SOFTWARE.size(); i++) {
            add(SOFTWARE.get(i), "", new Code(EventAttr.TYPE_SOFTWARE, i));
        }
        for (int cache = 0; cache < CACHES.size(); cache++) {
            for (int operation = 0; operation < ACCESSES.size(); operation++) {
                int config = cache | operation << 8;
                add(CACHES.get(cache), "-" + ACCESSES.get(operation), new Code(EventAttr.TYPE_HW_CACHE, config));
                add(
                        CACHES.get(cache),
                        "-" + MISSES.get(operation),
                        new Code(EventAttr.TYPE_HW_CACHE, config | 1 << 16));
            }
        }
    }

    private GenericEvents() {}

    private static void add(String spellings, String suffix, Code code) {
        String[] names = spellings.split("\\|", -1);
        boolean software = code.type() == EventAttr.TYPE_SOFTWARE;
        NAMED.add(new NamedEvent(
                names[0] + suffix,
                software ? NamedEvent.Kind.SOFTWARE : NamedEvent.Kind.HARDWARE,
                software ? "software" : "cpu",
                "",
                names.length > 1 ? "Also " + names[1] + suffix : ""));
        for (String name : names) {
            USUAL.put((name + suffix).toLowerCase(Locale.ROOT), (names[0] + suffix).toLowerCase(Locale.ROOT));
            CODES.put((name + suffix).toLowerCase(Locale.ROOT), code);
        }
    }

    /// Also reads a raw code such as `r01d1`.
    static Optional<Code> find(String name) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        Matcher raw = RAW_CODE.matcher(lowerCase);
        return raw.matches()
                ? Optional.of(new Code(EventAttr.TYPE_RAW, Long.parseUnsignedLong(raw.group(1), 16)))
                : Optional.ofNullable(CODES.get(lowerCase));
    }

    /// For another spelling of a generic event, the usual one in lower case; any other name stays as it is.
    public static String usualSpelling(String lowerCaseName) {
        return USUAL.getOrDefault(lowerCaseName, lowerCaseName);
    }

    static List<String> names() {
        return NAMED.stream().map(NamedEvent::name).toList();
    }

    static List<NamedEvent> all() {
        return Collections.unmodifiableList(NAMED);
    }
}
