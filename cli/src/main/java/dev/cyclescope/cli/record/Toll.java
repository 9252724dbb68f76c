package dev.cyclescope.cli.record;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.overhead.SampleCost;
import dev.cyclescope.process.Usage;
import dev.cyclescope.sampling.SampledEvent;
import dev.cyclescope.sampling.SamplingOptions;
import dev.cyclescope.sampling.SamplingSummary;
import java.util.Optional;
import java.util.OptionalDouble;
import tools.jackson.core.JsonGenerator;

/// An estimate of what a recording cost its target.
///
/// @param slowdown against the target's CPU time, where that is known
record Toll(double nanosPerSample, double nanos, OptionalDouble slowdown) {
    /// Nothing if the cost of a sample cannot be found, which is no reason to fail a recording that has been made.
    static Optional<Toll> of(SamplingOptions options, SamplingSummary summary, Optional<Usage> usage) {
        double each;
        try {
            each = Math.max(0, SampleCost.nanos(options).value());
        } catch (CyclescopeException _) {
            return Optional.empty();
        }
        double samples = (double) (summary.samples() + summary.losses().lostRecords());
        // Clocks and cycles come for as long as the target runs, so their samples tell its time.
        double hertz = summary.events().stream().allMatch(event -> event.name().matches(".*(cycles|-clock).*"))
                ? (double) summary.events().stream()
                        .mapToLong(SampledEvent::frequency)
                        .max()
                        .orElse(0)
                : 0;
        double cpuNanos = usage.map(used -> (double) (used.userNanos() + used.systemNanos()))
                .orElse(hertz == 0 || summary.events().size() > 1 ? 0 : 1e9 * samples / hertz);
        double nanos = each * samples;
        return Optional.of(new Toll(
                each,
                nanos,
                cpuNanos > nanos ? OptionalDouble.of(nanos / (cpuNanos - nanos)) : OptionalDouble.empty()));
    }

    String sentence() {
        return "sampling cost the target about " + Units.duration(nanos) + ", at " + Units.duration(nanosPerSample)
                + " a sample" + (slowdown.isPresent() ? ": a slowdown of " + Text.percent(slowdown.getAsDouble()) : "");
    }

    void writeJson(JsonGenerator json) {
        json.writeObjectPropertyStart("estimated_cost");
        json.writeNumberProperty("nanos_per_sample", nanosPerSample);
        json.writeNumberProperty("nanos", Math.round(nanos));
        slowdown.ifPresent(fraction -> json.writeNumberProperty("slowdown", fraction));
        json.writeEndObject();
    }
}
