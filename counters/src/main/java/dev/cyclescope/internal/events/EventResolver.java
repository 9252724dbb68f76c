package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.records.EventAttr;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// Turns names into [Event]s for the machine behind a [Kernel].
public final class EventResolver {
    private static final Pattern RAW_CODE = Pattern.compile("r(?:0x)?([0-9a-f]{1,16})");
    private static final int PMU_TYPE_SHIFT = 32;

    private final Kernel kernel;
    private final List<Pmu> cores;

    public EventResolver(Kernel kernel) {
        this.kernel = kernel;
        this.cores = Pmu.cores(kernel);
    }

    /// Each of `lists` is one name or several, separated by commas or spaces.
    public List<Event> resolveAll(List<String> lists) {
        var events = new ArrayList<Event>();
        for (String list : lists) {
            boolean inTerms = false;
            int start = 0;
            for (int i = 0; i <= list.length(); i++) {
                if (i == list.length() || (!inTerms && (list.charAt(i) == ',' || list.charAt(i) == ' '))) {
                    String name = list.substring(start, i).strip();
                    if (!name.isEmpty()) {
                        events.add(resolve(name));
                    }
                    start = i + 1;
                } else if (list.charAt(i) == '/') {
                    inTerms = !inTerms;
                }
            }
        }
        return List.copyOf(events);
    }

    public Event resolve(String typed) {
        String name = typed.toLowerCase(Locale.ROOT);
        int open = name.indexOf('/');
        if (open < 0) {
            String[] parts = name.split(":", 2);
            return new Event(typed, mode(typed, parts.length == 1 ? "" : parts[1]), bare(typed, parts[0]));
        }
        int close = name.lastIndexOf('/');
        if (close == open) {
            throw new CyclescopeException("the event '" + typed + "' lacks its closing '/'");
        }
        Event.Mode mode = mode(typed, name.substring(close + 1).replace(":", ""));
        return new Event(typed, mode, onPmu(name.substring(0, open), name.substring(open + 1, close)));
    }

    private static Event.Mode mode(String typed, String modifiers) {
        return switch (modifiers) {
            case "" -> Event.Mode.PERMITTED;
            case "u" -> Event.Mode.USER;
            case "k" -> Event.Mode.KERNEL;
            case "uk", "ku" -> Event.Mode.USER_AND_KERNEL;
            default ->
                throw new CyclescopeException(
                        "the event '" + typed + "' has an unknown modifier; use :u for user mode or :k for the kernel");
        };
    }

    private List<Event.Encoding> bare(String typed, String name) {
        Optional<GenericEvents.Code> code = code(name);
        if (code.isPresent()) {
            return everywhere(code.get());
        }
        List<Pmu> pmus = Pmu.all(kernel);
        List<Event.Encoding> aliased = pmus.stream()
                .filter(pmu -> PmuTerms.alias(pmu, name).isPresent())
                .map(pmu -> new PmuTerms(pmu).apply(name).encoding(cores.contains(pmu)))
                .toList();
        if (aliased.isEmpty()) {
            var known = new ArrayList<>(GenericEvents.names());
            pmus.forEach(pmu -> known.addAll(PmuTerms.aliases(pmu)));
            List<String> near = Spelling.nearest(name, known);
            throw new CyclescopeException("unknown event '" + typed + "'; "
                    + (near.isEmpty()
                            ? "use a name such as cycles, L1-dcache-load-misses or page-faults, or a code such as r01d1"
                            : "did you mean " + String.join(" or ", near) + "?"));
        }
        return aliased;
    }

    private static Optional<GenericEvents.Code> code(String name) {
        Matcher raw = RAW_CODE.matcher(name);
        return raw.matches()
                ? Optional.of(new GenericEvents.Code(EventAttr.TYPE_RAW, Long.parseUnsignedLong(raw.group(1), 16)))
                : GenericEvents.find(name);
    }

    private List<Event.Encoding> everywhere(GenericEvents.Code code) {
        boolean core = code.type() != EventAttr.TYPE_SOFTWARE;
        if (!core || cores.isEmpty()) {
            return List.of(new Event.Encoding(core ? "cpu" : "software", core, code.type(), code.config(), 0, 0));
        }
        return cores.stream().map(pmu -> onCore(pmu, code)).toList();
    }

    private Event.Encoding onCore(Pmu pmu, GenericEvents.Code code) {
        if (code.type() == EventAttr.TYPE_RAW) {
            return new Event.Encoding(pmu.name(), true, pmu.type(), code.config(), 0, 0);
        }
        // Without its PMU's type in the upper half, a generic event counts on the performance cores alone.
        long pmuBits = cores.size() > 1 ? (long) pmu.type() << PMU_TYPE_SHIFT : 0;
        return new Event.Encoding(pmu.name(), true, code.type(), pmuBits | code.config(), 0, 0);
    }

    private List<Event.Encoding> onPmu(String pmuName, String terms) {
        List<Pmu> pmus = Pmu.all(kernel);
        Pmu pmu = pmus.stream()
                .filter(candidate -> candidate.name().equalsIgnoreCase(pmuName))
                .findFirst()
                .orElseThrow(() -> new CyclescopeException("this machine has no PMU named '" + pmuName + "'; it has "
                        + pmus.stream().map(Pmu::name).collect(Collectors.joining(", "))));
        boolean core = cores.contains(pmu);
        return List.of(code(terms)
                .filter(code -> core && code.type() != EventAttr.TYPE_SOFTWARE)
                .map(code -> onCore(pmu, code))
                .orElseGet(() -> new PmuTerms(pmu).apply(terms).encoding(core)));
    }
}
