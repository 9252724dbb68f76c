package dev.cyclescope.internal.events;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.Event;
import dev.cyclescope.events.EventBits;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.events.Selector;
import dev.cyclescope.internal.records.EventAttr;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/// Between events and the values of x86 event select registers (SDM vol. 3B, "Architectural Performance
/// Monitoring").
public final class Selectors {
    private static final long USER = 1 << 16;
    private static final long KERNEL = 1 << 17;
    private static final long INTERRUPT = 1 << 20;
    private static final long ENABLE = 1 << 22;
    private static final long AMD_GUEST = 1L << 40;
    private static final long AMD_HOST = 1L << 41;

    /// The codes of the first six generic hardware events; 0 where the code differs from model to model.
    private static final long[] INTEL_GENERIC = {0x3C, 0xC0, 0x4F2E, 0x412E, 0xC4, 0xC5};

    private static final long[] AMD_GENERIC = {0x76, 0xC0, 0, 0, 0xC2, 0xC3};
    private static final int REFERENCE_CYCLES = 9;
    private static final long INTEL_REFERENCE_CYCLES = 0x300;

    /// What tells one event from another on a PMU.
    private record Bits(long config, long config1) {}

    private final Processor processor;

    public Selectors(Processor processor) {
        this.processor = processor;
    }

    public List<EventBits> encode(List<Event> events) {
        var answers = new ArrayList<EventBits>();
        for (Event event : events) {
            var units = new HashSet<String>();
            for (Event.Encoding encoding : event.encodings()) {
                if (encoding.core() || units.add(PmuFormat.unitOf(encoding.pmu()))) {
                    answers.add(encode(event, encoding));
                }
            }
        }
        return answers;
    }

    private EventBits encode(Event event, Event.Encoding encoding) {
        Optional<PmuFormat> found = processor.pmus(encoding.pmu()).stream().findFirst();
        if (found.isEmpty() || (!encoding.core() && !found.get().uncore())) {
            return new EventBits(event, encoding, OptionalLong.empty(), Optional.empty(), false);
        }
        PmuFormat pmu = found.get();
        var bits = new Bits(
                encoding.type() == pmu.type() ? encoding.config() : codeOfGeneric(encoding), encoding.config1());
        // Entries with the same bits may differ in their counters, so the one that was named comes first, and else
        // one for the general counters.
        Stream<NamedEvent> named =
                Stream.of(event.name().split("[/:,]", -1)).flatMap(word -> processor.catalog().find(word).stream());
        Optional<NamedEvent> listed = named.filter(entry -> processor.counts(pmu, entry))
                .findFirst()
                .or(() -> entries(pmu)
                        .filter(entry -> bitsOf(pmu, entry).equals(Optional.of(bits)))
                        .min(Comparator.comparing(entry -> entry.counters().startsWith("fixed"))));
        // Intel's event 0 stands for the fixed counters.
        boolean programmable = pmu.core()
                && processor
                        .id()
                        .filter(cpu -> (cpu.isIntel() ? bits.config & 0xFF : bits.config) != 0)
                        .isPresent();
        long modes = (event.mode() == Event.Mode.KERNEL ? 0 : USER) | (event.mode() == Event.Mode.USER ? 0 : KERNEL);
        OptionalLong selector = programmable ? OptionalLong.of(bits.config | modes | ENABLE) : OptionalLong.empty();
        return new EventBits(event, encoding, selector, listed, takesAnyThread(pmu, bits.config));
    }

    private long codeOfGeneric(Event.Encoding encoding) {
        int number = (int) encoding.config();
        boolean intel = processor.id().filter(CpuId::isIntel).isPresent();
        if (encoding.type() != EventAttr.TYPE_HARDWARE || number >= INTEL_GENERIC.length) {
            return intel && encoding.type() == EventAttr.TYPE_HARDWARE && number == REFERENCE_CYCLES
                    ? INTEL_REFERENCE_CYCLES
                    : 0;
        }
        return (intel ? INTEL_GENERIC : AMD_GENERIC)[number];
    }

    /// Knights Landing has AnyThread for instructions and cycles alone.
    private boolean takesAnyThread(PmuFormat pmu, long config) {
        long event = config & 0xFF;
        boolean limited = processor
                .id()
                .filter(cpu -> Core.of(cpu).containsValue(Core.KNL))
                .isPresent();
        return pmu.core() && pmu.bits("any").isPresent() && (!limited || event == 0 || event == 0x3C || event == 0xC0);
    }

    private Stream<NamedEvent> entries(PmuFormat pmu) {
        return processor.catalog().all().stream().filter(entry -> processor.counts(pmu, entry));
    }

    /// Empty if the entry needs a term that this kernel does not offer.
    private static Optional<Bits> bitsOf(PmuFormat pmu, NamedEvent entry) {
        try {
            Event.Encoding encoding = new PmuTerms(pmu).listed(entry).encoding();
            return Optional.of(new Bits(encoding.config(), encoding.config1()));
        } catch (CyclescopeException _) {
            return Optional.empty();
        }
    }

    public Selector decode(long value, long config1) {
        CpuId cpu = processor
                .id()
                .orElseThrow(() -> new CyclescopeException(
                        "event select registers are x86's; name such a processor, as in --cpu-id GenuineIntel-6-9E-A"));
        var masks = new HashMap<>(Map.of("usr", USER, "os", KERNEL, "int", INTERRUPT, "en", ENABLE));
        masks.putAll(cpu.isAmd() ? Map.of("guest", AMD_GUEST, "host", AMD_HOST) : Map.of());
        var bits = new Bits(value & ~union(masks.values()), config1);
        PmuFormat layout = PublishedFormats.core("cpu", Optional.of(cpu));
        layout.published().forEach((term, place) -> {
            if (place.startsWith("config:")) {
                masks.put(term, PmuTerms.mask(place.substring("config:".length())));
            }
        });
        var fields = new LinkedHashMap<String, Long>();
        masks.entrySet().stream()
                .sorted(Comparator.comparingInt(field -> Long.numberOfTrailingZeros(field.getValue())))
                .forEach(field -> fields.put(field.getKey(), Long.compress(value, field.getValue())));

        long code = requireNonNull(masks.get("event")) | requireNonNull(masks.get("umask"));
        var matches = new ArrayList<NamedEvent>();
        var related = new ArrayList<NamedEvent>();
        for (PmuFormat pmu : processor.cores()) {
            entries(pmu)
                    .forEach(entry -> bitsOf(layout, entry)
                            .filter(other -> ((other.config ^ value) & code) == 0)
                            .ifPresent(other -> (other.equals(bits) ? matches : related).add(entry)));
        }
        return new Selector(value, fields, value & ~union(masks.values()), matches, related, elsewhere(cpu, bits));
    }

    private static long union(Collection<Long> masks) {
        return masks.stream().reduce(0L, (a, b) -> a | b);
    }

    private static Map<String, List<String>> elsewhere(CpuId cpu, Bits bits) {
        var names = new LinkedHashMap<String, List<String>>();
        for (Core core : Core.values()) {
            PmuFormat layout = PublishedFormats.core("cpu", Optional.of(core.example()));
            List<String> found = CommonEvents.of(core, "cpu").stream()
                    .filter(entry ->
                            entry.pmu().equals("cpu") && bitsOf(layout, entry).equals(Optional.of(bits)))
                    .map(NamedEvent::name)
                    .toList();
            if (!found.isEmpty() && !Core.of(cpu).containsValue(core)) {
                names.put(core.title, found);
            }
        }
        return names;
    }
}
