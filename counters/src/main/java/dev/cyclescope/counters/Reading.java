package dev.cyclescope.counters;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/// The time and the counts of one region.
///
/// @param counts by the events' names as they were typed, in that order
public record Reading(long nanos, Map<String, Count> counts) {
    public Reading {
        counts = Collections.unmodifiableMap(new LinkedHashMap<>(counts));
    }

    /// The count of the event with this name, in any letter case.
    public Count count(String event) {
        return counts.entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(event))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + event + "' was not counted; the events are " + counts.keySet()));
    }

    /// Short for `count(event).value()`.
    public long value(String event) {
        return count(event).value();
    }
}
