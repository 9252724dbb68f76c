package dev.cyclescope.overhead;

import dev.cyclescope.sampling.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

/// What is slowed.
sealed interface Workload {
    String name();

    /// Work on the calling thread.
    ///
    /// @param nanos does it once, and tells how long that took
    record Loop(String name, LongSupplier nanos, long takenBranches) implements Workload {}

    /// @param words is run as it is
    /// @param name what the user gave
    record Command(String name, List<String> words) implements Workload {
        static Command silenced(List<String> command) {
            var words = new ArrayList<>(List.of("/bin/sh", "-c", "exec \"$@\" </dev/null >/dev/null 2>&1", "sh"));
            words.addAll(command);
            return new Command(String.join(" ", command), words);
        }
    }

    /// @param cpus those whose rings a loop needs; empty for all
    default Target target(Set<Integer> cpus) {
        return this instanceof Command command
                ? Target.command(command.words)
                : new Target(List.of(), Target.thisThread().tids(), false, cpus, List.of());
    }
}
