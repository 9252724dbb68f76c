package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.threads.Once;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A processor's PMUs, and the names of their events. Each is looked up when it is first needed.
public final class Processor {
    private static final PmuFormat SOFTWARE = new PmuFormat("software", EventAttr.TYPE_SOFTWARE, false, null, Map.of());

    private final @Nullable Kernel kernel;
    private final Supplier<Optional<CpuId>> id;
    private final @Nullable Path lists;
    private final List<NamedEvent> uncore;
    private final Supplier<Catalog> catalog;
    private final Supplier<List<PmuFormat>> cores = new Once<>(this::findCores);
    private final Supplier<List<PmuFormat>> pmus = new Once<>(this::findPmus);

    private Processor(
            @Nullable Kernel kernel, Supplier<Optional<CpuId>> id, @Nullable Path lists, List<NamedEvent> uncore) {
        this.kernel = kernel;
        this.id = id;
        this.lists = lists;
        this.uncore = uncore;
        this.catalog = new Once<>(() -> new Catalog(id.get(), lists, uncore));
    }

    public static Processor of(Kernel kernel) {
        return new Processor(kernel, new Once<>(() -> new CpuInfo(kernel).id()), null, List.of());
    }

    /// A processor that is known only by what its vendor publishes.
    public static Processor published(CpuId cpu) {
        if (!cpu.isIntel() && !cpu.isAmd()) {
            throw new CyclescopeException("the vendor in " + cpu + " must be " + CpuId.INTEL + " or " + CpuId.AMD);
        }
        return new Processor(null, () -> Optional.of(cpu), null, List.of());
    }

    public Processor withLists(Path place) {
        return new Processor(kernel, id, Catalog.existing(place), uncore);
    }

    /// For programming the uncore without the kernel: its PMUs are then those of these events and of the lists.
    public Processor withUncore(List<NamedEvent> events) {
        return new Processor(kernel, id, lists, events);
    }

    /// Empty for a published processor.
    Optional<Kernel> kernel() {
        return Optional.ofNullable(kernel);
    }

    public Optional<CpuId> id() {
        return id.get();
    }

    /// Where the lists are, if a place was named.
    public Catalog catalog() {
        return catalog.get();
    }

    /// Never empty: on a machine without a PMU, names still resolve, and it is the kernel that refuses them.
    List<PmuFormat> cores() {
        return cores.get();
    }

    private List<PmuFormat> findCores() {
        List<PmuFormat> found = kernel != null
                ? Pmu.cores(kernel).stream().map(pmu -> PmuFormat.of(pmu, true)).toList()
                : listedPmus()
                        .filter(name -> name.startsWith("cpu_"))
                        .map(name -> PublishedFormats.core(name, id()))
                        .sorted(Comparator.comparingInt(PmuFormat::type))
                        .toList();
        return found.isEmpty() ? List.of(PublishedFormats.core("cpu", id())) : found;
    }

    List<PmuFormat> pmus() {
        return pmus.get();
    }

    private List<PmuFormat> findPmus() {
        List<String> coreNames = cores().stream().map(PmuFormat::name).toList();
        Stream<PmuFormat> others = kernel != null && uncore.isEmpty()
                ? Pmu.all(kernel).stream()
                        .filter(pmu -> !coreNames.contains(pmu.name()))
                        .map(pmu -> PmuFormat.of(pmu, false))
                : listedPmus().filter(name -> !name.startsWith("cpu")).map(PublishedFormats::uncore);
        return Stream.concat(cores().stream(), others).toList();
    }

    private Stream<String> listedPmus() {
        return catalog().all().stream().map(NamedEvent::pmu).distinct();
    }

    List<PmuFormat> pmus(String pattern) {
        List<PmuFormat> exact = pmus().stream()
                .filter(pmu -> pmu.name().equalsIgnoreCase(pattern))
                .toList();
        if (exact.isEmpty() && pattern.equalsIgnoreCase("cpu") && cores().size() == 1) {
            return cores();
        }
        return exact.isEmpty()
                ? pmus().stream().filter(pmu -> pmu.isNamed(pattern)).toList()
                : exact;
    }

    /// The event of that name on each PMU that has one.
    List<PmuTerms> find(String name) {
        Optional<GenericEvents.Code> code = GenericEvents.find(name);
        if (code.isPresent() && code.get().type() == EventAttr.TYPE_SOFTWARE) {
            return List.of(new PmuTerms(SOFTWARE).generic(code.get(), false));
        }
        return find(name, code.isPresent() ? cores() : pmus());
    }

    List<PmuTerms> find(String name, List<PmuFormat> among) {
        var found = new ArrayList<PmuTerms>();
        Optional<GenericEvents.Code> code = GenericEvents.find(name);
        for (PmuFormat pmu : among) {
            Optional<GenericEvents.Code> usable = code.filter(
                    it -> it.type() == EventAttr.TYPE_RAW || (pmu.core() && it.type() != EventAttr.TYPE_SOFTWARE));
            if (usable.isPresent()) {
                found.add(new PmuTerms(pmu).generic(usable.get(), cores().size() > 1));
            } else {
                pmu.alias(name).ifPresent(alias -> found.add(new PmuTerms(pmu).alias(alias)));
            }
        }
        if (found.isEmpty()) {
            List<NamedEvent> listed = catalog().find(name);
            for (PmuFormat pmu : among) {
                listed.stream()
                        .filter(event -> counts(pmu, event))
                        .findFirst()
                        .ifPresent(event -> found.add(new PmuTerms(pmu).listed(event)));
            }
        }
        return found;
    }

    /// A hybrid model shows a plain `cpu` when a hypervisor hides its core types, and Arm's PMUs have many names.
    boolean counts(PmuFormat pmu, NamedEvent event) {
        return pmu.isNamed(event.pmu())
                || (pmu.core() && event.pmu().equals("cpu"))
                || (pmu.name().equals("cpu") && event.pmu().equals("cpu_core"));
    }
}
