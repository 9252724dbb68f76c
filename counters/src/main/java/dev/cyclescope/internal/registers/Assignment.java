package dev.cyclescope.internal.registers;

import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.PmuState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// Gives each event a counter of its own, whenever there is a way to: a bipartite matching.
final class Assignment {
    /// @param candidates the counters that can count it, the best first
    record Need(String event, List<Counter> candidates) {}

    private final List<Need> needs;
    private final Set<Counter> held;
    private final Map<Counter, Integer> owners = new HashMap<>();

    private Assignment(List<Need> needs, Set<Counter> held) {
        this.needs = needs;
        this.held = held;
    }

    /// The counter of each need, in their order.
    static List<Counter> of(String place, List<Need> needs, Map<Counter, PmuState.User> held) {
        var assignment = new Assignment(needs, held.keySet());
        Optional<Need> unmet = assignment.firstUnmet();
        if (unmet.isPresent()) {
            throw explain(place, needs, held, unmet.get());
        }
        var counters = new TreeMap<Integer, Counter>();
        assignment.owners.forEach((counter, need) -> counters.put(need, counter));
        return List.copyOf(counters.values());
    }

    private Optional<Need> firstUnmet() {
        for (int need = 0; need < needs.size(); need++) {
            if (!place(need, new HashSet<>(held))) {
                return Optional.of(needs.get(need));
            }
        }
        return Optional.empty();
    }

    /// Takes a free counter, or else one whose event can move.
    private boolean place(int need, Set<Counter> tried) {
        List<Counter> freeFirst = needs.get(need).candidates.stream()
                .sorted(Comparator.comparing(owners::containsKey))
                .toList();
        for (Counter counter : freeFirst) {
            Integer owner = owners.get(counter);
            if (tried.add(counter) && (owner == null || place(owner, tried))) {
                owners.put(counter, need);
                return true;
            }
        }
        return false;
    }

    private static RefusedException explain(
            String place, List<Need> needs, Map<Counter, PmuState.User> held, Need unmet) {
        // Frees the held counters one by one, to find one that stands in the way.
        var stillHeld = new HashSet<>(held.keySet());
        for (Map.Entry<Counter, PmuState.User> use : held.entrySet()) {
            stillHeld.remove(use.getKey());
            if (new Assignment(needs, stillHeld).firstUnmet().isEmpty()) {
                return new RefusedException(unmet.event, Users.refusal(place, use.getKey(), use.getValue()));
            }
        }
        Need crowded = new Assignment(needs, Set.of()).firstUnmet().orElseThrow();
        String names = crowded.candidates.stream().map(Counter::name).collect(Collectors.joining(", "));
        return new RefusedException(
                crowded.event,
                names.isEmpty()
                        ? new Refusal(
                                Refusal.Kind.UNSUPPORTED, place + " has no counter for it", "choose another event")
                        : new Refusal(
                                Refusal.Kind.TOO_MANY_EVENTS,
                                "other events need the counters that " + place + " has for it (" + names + ")",
                                "count fewer at once, or without --direct, which lets the kernel multiplex them"));
    }
}
