package dev.cyclescope.events;

/// An entry in a processor's catalogue of events.
///
/// @param pmu the PMU, or the common name of an uncore unit's boxes
/// @param terms what perf would be given between the slashes; empty for a generic event or a tracepoint
/// @param counters those that can count it, such as `0-3` or `fixed1`; empty if that is not known
/// @param countersWithoutSmt those that can when SMT is turned off, which gives some processors more
/// @param scale what one count is worth in `unit`
public record NamedEvent(
        String name,
        Kind kind,
        String pmu,
        String terms,
        String description,
        String counters,
        String countersWithoutSmt,
        Precise precise,
        double scale,
        String unit) {
    /// Who gave the name.
    public enum Kind {
        /// The kernel's name for a hardware event that most processors have.
        HARDWARE,
        SOFTWARE,
        /// The kernel's name for an event of one PMU.
        KERNEL,
        /// Intel's or AMD's name.
        VENDOR,
        TRACEPOINT
    }

    /// Whether the event can be sampled with PEBS.
    public enum Precise {
        UNKNOWN,
        NO,
        YES,
        /// It is meant to be used with PEBS alone.
        REQUIRED
    }

    /// An event of which no more is known.
    public NamedEvent(String name, Kind kind, String pmu, String terms, String description) {
        this(name, kind, pmu, terms, description, "", "", Precise.UNKNOWN, 1, "");
    }
}
