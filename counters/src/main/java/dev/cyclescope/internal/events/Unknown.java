package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.NamedEvent;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Says why a name did not resolve, and what was probably meant.
final class Unknown {
    private Unknown() {}

    static CyclescopeException event(Processor processor, String name, List<PmuFormat> among) {
        List<NamedEvent> listed = processor.catalog().find(name);
        if (!listed.isEmpty()) {
            return new CyclescopeException("the event '" + name + "' is counted by the PMU "
                    + listed.getFirst().pmu()
                    + (among.size() < processor.pmus().size()
                            ? ", not by " + among.getFirst().name()
                            : ", which this machine does not offer; see: cyclescope doctor"));
        }
        var known = new LinkedHashSet<>(GenericEvents.names());
        among.forEach(pmu -> known.addAll(pmu.aliases()));
        processor.catalog().all().forEach(event -> known.add(event.name()));
        Optional<String> elsewhere = CommonEvents.fromElsewhere(name, known);
        Optional<String> near = elsewhere.filter(text -> text.endsWith("?")).isPresent()
                ? Optional.empty()
                : Spelling.suggestion(name, known);
        String hints = Stream.concat(elsewhere.stream(), near.stream()).collect(Collectors.joining("; "));
        boolean looksLikeAVendors = name.contains(".") || name.contains("_");
        return new CyclescopeException("unknown event '" + name + "'; "
                + (hints.isEmpty() ? "search with: cyclescope events list WORD" : hints)
                + (looksLikeAVendors && !processor.catalog().listed()
                        ? "\n(" + processor.catalog().source() + ")"
                        : ""));
    }

    static CyclescopeException pmu(Processor processor, String name) {
        List<String> units =
                processor.pmus().stream().map(PmuFormat::unit).distinct().toList();
        return new CyclescopeException(
                "there is no PMU or event named '" + name + "'; the PMUs are " + String.join(", ", units));
    }
}
