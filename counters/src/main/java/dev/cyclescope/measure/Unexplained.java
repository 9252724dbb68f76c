package dev.cyclescope.measure;

import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/// What can be said of the slow iterations that no watched cause accounts for.
///
/// @param differences each event, the one that differs most first
/// @param share their fraction of all iterations
/// @param idleShare the same fraction for a short spin that touches no memory; only a [Run] makes one
/// @param stealNanos how long the hypervisor says that it kept the CPU, or all CPUs if none is pinned, waiting
public record Unexplained(
        List<Cause> ruledOut,
        List<Difference> differences,
        double share,
        long excessNanos,
        OptionalDouble idleShare,
        OptionalLong stealNanos) {
    /// An event's median in all iterations and in the unexplained ones.
    public record Difference(String event, long typical, long unexplained) {
        /// The size of the ratio, either way, damped so that a count going from 0 to 1 does not top the list.
        public double distance() {
            return Math.abs(Math.log(((double) unexplained + 4) / ((double) typical + 4)));
        }
    }

    public Unexplained {
        ruledOut = List.copyOf(ruledOut);
        differences = List.copyOf(differences);
    }

    /// Whether code that does nothing was slowed at least a third as often, or steal time covers half of the excess.
    /// Then the hypervisor, a sibling thread or the firmware is more likely to blame than the workload.
    public boolean pointsToTheHost() {
        return idleShare.orElse(0) * 3 >= share || stealNanos.orElse(0) * 2 > excessNanos;
    }
}
