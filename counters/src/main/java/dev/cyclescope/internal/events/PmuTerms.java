package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Pmu;
import java.util.List;
import java.util.Optional;

/// Encodes terms such as `event=0xd1,umask=1` by a PMU's `format` files.
final class PmuTerms {
    private static final List<String> WORDS = List.of("config", "config1", "config2");

    private final Pmu pmu;
    private final long[] words = new long[WORDS.size()];

    PmuTerms(Pmu pmu) {
        this.pmu = pmu;
    }

    /// The terms that an alias in the PMU's `events` directory stands for.
    static Optional<String> alias(Pmu pmu, String name) {
        return aliases(pmu).stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .flatMap(file -> pmu.text("events/" + file));
    }

    static List<String> aliases(Pmu pmu) {
        return pmu.list("events").stream().filter(file -> !file.contains(".")).toList();
    }

    PmuTerms apply(String terms) {
        for (String term : terms.split(",", -1)) {
            String[] parts = term.strip().split("\\s*=\\s*", 2);
            Optional<String> alias = parts.length == 1 ? alias(pmu, parts[0]) : Optional.empty();
            if (alias.isPresent()) {
                apply(alias.get());
            } else {
                place(parts[0], parts.length == 1 ? 1 : number(parts[0], parts[1]));
            }
        }
        return this;
    }

    private static long number(String term, String text) {
        try {
            return text.startsWith("0x") ? Long.parseUnsignedLong(text.substring(2), 16) : Long.parseUnsignedLong(text);
        } catch (NumberFormatException _) {
            throw new CyclescopeException(
                    "the term '" + term + "' needs a number such as 12 or 0xc, not '" + text + "'");
        }
    }

    /// A format such as `config:0-7,32-35` takes the value's bits in order, lowest first.
    private void place(String term, long value) {
        if (!WORDS.contains(term) && !pmu.list("format").contains(term)) {
            throw new CyclescopeException("the PMU '" + pmu.name() + "' has no event or term '" + term
                    + "'; its terms are " + String.join(", ", pmu.list("format")));
        }
        String[] format = pmu.text("format/" + term).orElse(term + ":0-63").split(":", 2);
        int word = WORDS.indexOf(format[0]);
        if (word < 0) {
            throw new CyclescopeException("the term '" + term + "' sets " + format[0] + ", which is not supported");
        }
        long mask = CpuList.parse(format[1]).toLongArray()[0];
        long placed = Long.expand(value, mask);
        if (Long.compress(placed, mask) != value) {
            throw new CyclescopeException("0x" + Long.toHexString(value) + " does not fit in the " + Long.bitCount(mask)
                    + " bits of the term '" + term + "'");
        }
        words[word] = (words[word] & ~mask) | placed;
    }

    Event.Encoding encoding(boolean core) {
        return new Event.Encoding(pmu.name(), core, pmu.type(), words[0], words[1], words[2]);
    }
}
