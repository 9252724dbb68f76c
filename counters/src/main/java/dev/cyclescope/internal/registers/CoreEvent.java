package dev.cyclescope.internal.registers;

import dev.cyclescope.events.Event;
import dev.cyclescope.events.EventBits;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.events.Selector;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.events.Selectors;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.records.EventAttr;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/// An event in the terms of one core type's registers.
///
/// @param selector with the mode and enable bits
/// @param counters the general counters that can count it, as the vendor lists them; empty for any
record CoreEvent(int position, Event event, Event.Encoding encoding, long selector, String counters) {
    private static final long CODE = 0xFFFF;
    private static final long REFERENCE_CYCLES = 0x300;
    private static final int GENERIC_REFERENCE_CYCLES = 9;
    private static final long CONTROL_BITS = CorePmu.USER | CorePmu.KERNEL | CorePmu.INTERRUPT | CorePmu.ENABLE;
    private static final long AMD_EVENT = 0xF_0000_00FFL;
    private static final long AMD_FLOATING_POINT_OPS = 3;

    /// The codes that the fixed counters stand for. Those with event 0 exist on no other counter.
    private static final Map<Long, String> FIXED =
            Map.of(0xC0L, "fixed0", 0x100L, "fixed0", 0x3CL, "fixed1", REFERENCE_CYCLES, "fixed2", 0x400L, "fixed3");

    /// Empty if that core type does not have the event.
    static Optional<CoreEvent> of(Processor processor, int position, Event event, String coreType, CorePmu pmu) {
        var selectors = new Selectors(processor);
        return selectors.encode(List.of(event)).stream()
                .filter(bits -> bits.encoding().pmu().equals(coreType))
                .findFirst()
                .map(bits -> {
                    // The interrupt bit of a raw code would send the kernel NMIs that it knows nothing of.
                    long selector = (code(bits, pmu) & ~CONTROL_BITS)
                            | (event.mode() == Event.Mode.KERNEL ? 0 : CorePmu.USER)
                            | (event.mode() == Event.Mode.USER ? 0 : CorePmu.KERNEL)
                            | CorePmu.ENABLE;
                    String counters = bits.listed()
                            .or(() -> alike(selectors, selector, coreType))
                            .map(entry ->
                                    Integer.bitCount(pmu.general()) > 4 ? entry.countersWithoutSmt() : entry.counters())
                            .filter(list -> !list.startsWith("fixed"))
                            .orElse("");
                    return new CoreEvent(position, event, bits.encoding(), selector, counters);
                });
    }

    /// A threshold or an edge does not change which counters an event needs.
    private static Optional<NamedEvent> alike(Selectors selectors, long selector, String coreType) {
        Selector decoded = selectors.decode(selector, 0);
        return Stream.concat(decoded.matches().stream(), decoded.related().stream())
                .filter(entry -> entry.pmu().equals(coreType))
                .findFirst();
    }

    private static long code(EventBits bits, CorePmu pmu) {
        Event.Encoding encoding = bits.encoding();
        boolean generic = encoding.type() == EventAttr.TYPE_HARDWARE || encoding.type() == EventAttr.TYPE_HW_CACHE;
        if (pmu.intel()
                && encoding.type() == EventAttr.TYPE_HARDWARE
                && (int) encoding.config() == GENERIC_REFERENCE_CYCLES) {
            return REFERENCE_CYCLES;
        }
        if (generic && bits.selector().isEmpty()) {
            throw Setup.unsupported(
                    bits.event(), "only the kernel knows the code of this generic event", "name the processor's own");
        }
        long code = bits.selector().orElse(encoding.config());
        if (!pmu.intel() && (code & AMD_EVENT) == AMD_FLOATING_POINT_OPS) {
            throw Setup.unsupported(bits.event(), "it needs a merged pair of counters", "count it without --direct");
        }
        return code;
    }

    long code() {
        return selector & CODE;
    }

    /// A fixed counter comes first, unless the name asks for a programmable one, as `INST_RETIRED.ANY_P` does.
    List<Counter> candidates(CorePmu pmu, List<Counter> all) {
        String fixed = FIXED.getOrDefault(selector & ~CONTROL_BITS & ~CorePmu.ANY_THREAD, "");
        boolean fixedOnly = pmu.intel() && (selector & 0xFF) == 0;
        boolean programmable = event.name().toUpperCase(Locale.ROOT).matches(".*(ANY|THREAD|CORE)_P(\\W.*|_ANY.*)?");
        BitSet allowed = CpuList.parse(counters);
        return all.stream()
                .filter(counter -> counter.isFixed()
                        ? counter.name().equals(fixed)
                        : !fixedOnly
                                && (allowed.isEmpty() || allowed.get(Long.numberOfTrailingZeros(counter.globalBit()))))
                .sorted(Comparator.comparing(counter -> counter.isFixed() == programmable))
                .toList();
    }

    /// What that counter's control bits must be.
    Setting control(Counter counter) {
        long fixedBits = ((selector & CorePmu.KERNEL) != 0 ? 1 : 0)
                | ((selector & CorePmu.USER) != 0 ? 2 : 0)
                | ((selector & CorePmu.ANY_THREAD) != 0 ? 4 : 0);
        return counter.controlling(counter.isFixed() ? Long.expand(fixedBits, counter.controlMask()) : selector);
    }

    CoreEvent withCode(long code) {
        return new CoreEvent(position, event, encoding, (selector & ~CODE) | code, counters);
    }
}
