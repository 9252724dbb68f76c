package dev.cyclescope.measure;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/// What was taken from one CPU while [Jitter] spun on it.
///
/// @param spunNanos the time that was watched, stalls included
/// @param lapNanos the time between two readings of the clock, which is subtracted from each stall
/// @param stalls every stall, in order; the list needs its [Jitter] to be still open
/// @param longest the longest few thousand of them, in order
/// @param causes the greatest share of the lost time first
/// @param periodNanos for each cause whose stalls come regularly, the time from one to the next
/// @param interrupts how many of each kind the kernel counted on this CPU meanwhile, commonest first
/// @param stealNanos how long the hypervisor says that it kept the CPU waiting
/// @param unwatched the causes that could not be watched, each with the reason
public record CpuJitter(
        int cpu,
        Instant start,
        long spunNanos,
        long lapNanos,
        List<SlowIteration> stalls,
        List<SlowIteration> longest,
        List<Report.Bin> histogram,
        List<CauseGroup> causes,
        Map<Cause, Long> periodNanos,
        Map<String, Long> interrupts,
        OptionalLong stealNanos,
        Map<Cause, String> unwatched,
        List<String> notes) {

    public long lostNanos() {
        return causes.stream().mapToLong(CauseGroup::excessNanos).sum();
    }

    /// `nanos` as a fraction of the time that was watched.
    public double share(long nanos) {
        return (double) nanos / (double) Math.max(1, spunNanos);
    }

    public double perSecond(long count) {
        return share(count) * 1e9;
    }
}
