package dev.cyclescope.internal.events;

import dev.cyclescope.events.Modifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// What stands between an event's slashes, sorted into the terms that any event takes and those for its PMU.
final class UserTerms {
    private final List<String> forThePmu = new ArrayList<>();
    private @Nullable String name;
    private long period;
    private long frequency;

    UserTerms(String terms) {
        for (String term : terms.split(",", -1)) {
            String[] parts = term.split("=", 2);
            String value = parts.length == 1 ? "" : parts[1].strip();
            switch (parts[0].strip().toLowerCase(Locale.ROOT)) {
                case "name" -> name = value.isEmpty() ? null : value.replace("'", "");
                case "period" -> period = EventSyntax.number("the term 'period'", value);
                case "freq" -> frequency = EventSyntax.number("the term 'freq'", value);
                default -> {
                    if (!term.isBlank()) {
                        forThePmu.add(term.strip());
                    }
                }
            }
        }
    }

    /// Removes and returns the first word that is neither given a value nor a flag of the PMU.
    Optional<String> takeEventName(PmuTerms pmu) {
        Optional<String> word = forThePmu.stream()
                .filter(term -> !term.contains("=") && !term.equalsIgnoreCase("any"))
                .filter(term -> !pmu.knows(term.toLowerCase(Locale.ROOT)))
                .findFirst();
        word.ifPresent(forThePmu::remove);
        return word;
    }

    String forThePmu() {
        return String.join(",", forThePmu);
    }

    String name(String otherwise) {
        return name == null ? otherwise : name;
    }

    Modifiers modifiers(String typed, String letters) {
        return ModifierLetters.parse(typed, letters, period, frequency);
    }
}
