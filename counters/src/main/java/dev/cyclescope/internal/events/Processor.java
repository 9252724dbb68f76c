package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.records.EventAttr;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// A processor's PMUs, and the names of their events.
final class Processor {
    private static final PmuFormat SOFTWARE = new PmuFormat("software", EventAttr.TYPE_SOFTWARE, false, null, Map.of());

    private final Kernel kernel;
    private final List<PmuFormat> cores;

    Processor(Kernel kernel) {
        this.kernel = kernel;
        List<PmuFormat> found =
                Pmu.cores(kernel).stream().map(pmu -> PmuFormat.of(pmu, true)).toList();
        cores = found.isEmpty() ? List.of(new PmuFormat("cpu", EventAttr.TYPE_RAW, true, null, Map.of())) : found;
    }

    private List<PmuFormat> all() {
        return Stream.concat(
                        cores.stream(),
                        Pmu.all(kernel).stream()
                                .filter(pmu -> cores.stream()
                                        .noneMatch(core -> core.name().equals(pmu.name())))
                                .map(pmu -> PmuFormat.of(pmu, false)))
                .toList();
    }

    List<PmuFormat> pmus(String pattern) {
        return all().stream().filter(pmu -> pmu.isNamed(pattern)).toList();
    }

    List<PmuTerms> find(String name) {
        Optional<GenericEvents.Code> code = GenericEvents.find(name);
        if (code.isPresent() && code.get().type() == EventAttr.TYPE_SOFTWARE) {
            return List.of(new PmuTerms(SOFTWARE).generic(code.get(), false));
        }
        return find(name, code.isPresent() ? cores : all());
    }

    List<PmuTerms> find(String name, List<PmuFormat> pmus) {
        Optional<GenericEvents.Code> code = GenericEvents.find(name);
        return pmus.stream()
                .flatMap(pmu -> code
                        .filter(_ -> pmu.core())
                        .map(generic -> new PmuTerms(pmu).generic(generic, cores.size() > 1))
                        .or(() -> pmu.alias(name).map(new PmuTerms(pmu)::alias))
                        .stream())
                .toList();
    }

    Event.Scope scope(List<PmuTerms> found) {
        PmuFormat pmu = found.getFirst().pmu();
        return !pmu.equals(SOFTWARE) && pmu.uncore() ? Event.Scope.PACKAGE : Event.Scope.THREAD;
    }

    CyclescopeException unknown(String name) {
        return unknown(name, all());
    }

    CyclescopeException unknown(String name, List<PmuFormat> pmus) {
        var known = new ArrayList<>(GenericEvents.names());
        pmus.forEach(pmu -> known.addAll(pmu.aliases()));
        return new CyclescopeException("unknown event '" + name + "'; "
                + Spelling.suggestion(name, known).orElse("search with: cyclescope events list WORD"));
    }

    CyclescopeException unknownPmu(String name) {
        return new CyclescopeException("this machine has no PMU named '" + name + "'; it has "
                + all().stream().map(PmuFormat::name).collect(Collectors.joining(", ")));
    }
}
