package dev.cyclescope.measure;

import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// One slow iteration, and why.
///
/// @param iteration its number, from 0
/// @param tag what the caller passed to [Measurement#end(long)]
/// @param cause the cause that accounts for most of its excess time
/// @param evidence every cause that it shows, most specific first, with what was seen
/// @param recordsLost whether the kernel's ring overflowed during it, so that causes may be missing
public record SlowIteration(
        long iteration,
        long tag,
        Instant start,
        long nanos,
        Cause cause,
        Map<Cause, String> evidence,
        boolean recordsLost) {
    public SlowIteration {
        evidence = Collections.unmodifiableMap(new EnumMap<>(evidence));
    }

    /// Each cause with its evidence, on one line.
    public String explanation() {
        return evidence.entrySet().stream()
                .map(each -> each.getKey().label() + ": " + each.getValue())
                .collect(Collectors.joining("; "));
    }

    /// Most specific first.
    public List<Cause> causes() {
        return List.copyOf(evidence.keySet());
    }
}
