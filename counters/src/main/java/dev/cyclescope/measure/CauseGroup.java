package dev.cyclescope.measure;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/// The slow iterations that have the same main cause.
///
/// @param excessNanos their time beyond the median
/// @param share their fraction of all slow iterations' excess time
/// @param kinds how many were of each sort, such as each interrupt by name, commonest first
public record CauseGroup(
        Cause cause, long iterations, long excessNanos, double share, Map<String, Long> kinds, SlowIteration worst) {
    public CauseGroup {
        kinds = Collections.unmodifiableMap(new LinkedHashMap<>(kinds));
    }
}
