package dev.cyclescope.cli.measure;

import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.Results;

/// The result of `measure`, from which each of its outputs is made.
///
/// @param stopped whether a signal cut it short
record Measured(String workload, long warmupCalls, boolean stopped, Results results, TracedIterations traced) {
    Report report() {
        return results.report();
    }
}
