package dev.cyclescope.cli.measure;

import dev.cyclescope.counters.Ordering;
import dev.cyclescope.measure.Options;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What the workload's JVM is to do.
///
/// @param name the workload as it was typed
/// @param forks 0 if the option was not given
/// @param csv empty for none, as are `html` and `traceSlow`
record Job(
        String name,
        Target target,
        long iterations,
        long warmup,
        List<String> events,
        @Nullable Integer cpu,
        String slow,
        Ordering ordering,
        int forks,
        boolean json,
        String csv,
        String html,
        String traceSlow,
        @Nullable SiblingJob sibling)
        implements Serializable {
    /// For `iterations` and `warmup`: left to the run.
    static final long DEFAULT = -1;

    Options options() {
        Options options = Options.DEFAULT.withJit().withOrdering(ordering).withSlow(SlowOption.parse(slow));
        options = events.isEmpty() ? options : options.withEvents(events.toArray(String[]::new));
        return cpu == null ? options : options.withCpu(cpu);
    }

    /// Puts the pid in place of `%p`, so that the ranks of an MPI job each get a file.
    static Path expand(String file) {
        return Path.of(file.replace("%p", Long.toString(ProcessHandle.current().pid())));
    }
}
