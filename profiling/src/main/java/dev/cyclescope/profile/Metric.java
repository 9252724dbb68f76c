package dev.cyclescope.profile;

/// Something that a profile adds up.
///
/// @param name a snake_case word, such as `samples`, `instructions` or `time`
/// @param unit as pprof spells it: `count` or `nanoseconds`
/// @param inclusive whether a sum over callees means anything; it does not for a count of calls
public record Metric(String name, String unit, boolean inclusive) {
    public static Metric count(String name) {
        return new Metric(name, "count", true);
    }
}
