package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.events.NamedEvent;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.records.EventAttr;
import java.util.List;
import java.util.Locale;

/// Encodes terms such as `event=0xd1,umask=1` for one PMU.
final class PmuTerms {
    private static final List<String> WORDS = List.of("config", "config1", "config2");
    private static final int PMU_TYPE_SHIFT = 32;

    private final PmuFormat pmu;
    private final long[] words = new long[WORDS.size()];
    private int type;
    private double scale = 1;
    private String unit = "";

    PmuTerms(PmuFormat pmu) {
        this.pmu = pmu;
        this.type = pmu.type();
    }

    /// Makes it one of the kernel's generic events, or a raw code.
    PmuTerms generic(GenericEvents.Code code, boolean hybrid) {
        words[0] = code.config();
        if (code.type() != EventAttr.TYPE_RAW) {
            type = code.type();
            // Without its PMU's type in the upper half, a generic event counts on the performance cores alone.
            words[0] |= hybrid && pmu.core() && pmu.type() != Event.Encoding.UNKNOWN_TYPE
                    ? (long) pmu.type() << PMU_TYPE_SHIFT
                    : 0;
        }
        return code.isClock() ? scaled(1e-6, "msec") : this;
    }

    PmuTerms alias(String alias) {
        return apply(pmu.eventFile(alias).orElse(""))
                .scaled(
                        Double.parseDouble(pmu.eventFile(alias + ".scale").orElse("1")),
                        pmu.eventFile(alias + ".unit").orElse(""));
    }

    PmuTerms listed(NamedEvent event) {
        // Intel's lists call an uncore threshold by the name that it has in a core.
        String terms = knows("cmask") ? event.terms() : event.terms().replace(",cmask=", ",thresh=");
        return apply(terms).scaled(event.scale(), event.unit());
    }

    private PmuTerms scaled(double scale, String unit) {
        this.scale = scale;
        this.unit = unit;
        return this;
    }

    PmuTerms apply(String terms) {
        for (String term : terms.split(",", -1)) {
            String[] parts = term.split("=", 2);
            String name = parts[0].strip().toLowerCase(Locale.ROOT);
            // In an alias, '?' marks a term that is left for the user to give.
            if (!term.isBlank() && !term.endsWith("=?")) {
                place(name, parts.length == 1 ? 1 : EventSyntax.number("the term '" + name + "'", parts[1].strip()));
            }
        }
        return this;
    }

    boolean knows(String term) {
        return WORDS.contains(term) || pmu.bits(term).isPresent();
    }

    /// A format such as `config:0-7,32-35` takes the value's bits in order, lowest first.
    private void place(String term, long value) {
        if (!WORDS.contains(term) && type != pmu.type() && knows(term)) {
            throw new CyclescopeException(
                    "a generic event takes no term '" + term + "'; name the processor's own event");
        }
        if (!knows(term)) {
            if (term.equals("any") && pmu.core()) {
                throw Sharing.noAnyThread();
            }
            throw new CyclescopeException("the PMU '" + pmu.name() + "' has no term '" + term + "'"
                    + (pmu.terms().isEmpty() ? "" : "; its terms are " + String.join(", ", pmu.terms())));
        }
        String[] format = pmu.bits(term).orElse(term + ":0-63").split(":", 2);
        int word = WORDS.indexOf(format[0]);
        if (word < 0) {
            throw new CyclescopeException("the term '" + term + "' sets " + format[0] + ", which is not supported");
        }
        long mask = mask(format[1]);
        long placed = Long.expand(value, mask);
        if (Long.compress(placed, mask) != value) {
            throw new CyclescopeException("0x" + Long.toHexString(value) + " does not fit in the " + Long.bitCount(mask)
                    + " bits of the term '" + term + "'");
        }
        words[word] = (words[word] & ~mask) | placed;
    }

    static long mask(String bits) {
        return CpuList.parse(bits).toLongArray()[0];
    }

    PmuFormat pmu() {
        return pmu;
    }

    double scale() {
        return scale;
    }

    String unit() {
        return unit;
    }

    Event.Encoding encoding() {
        return new Event.Encoding(pmu.name(), pmu.core(), type, words[0], words[1], words[2]);
    }
}
