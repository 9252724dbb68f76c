package dev.cyclescope.process;

import dev.cyclescope.internal.linux.Kernel;
import java.util.List;
import java.util.Optional;

/// Reads `/proc/PID/stat`.
final class ProcessStat {
    private ProcessStat() {}

    /// The fields after the name, which may itself hold spaces and parentheses.
    static Optional<List<String>> of(Kernel kernel, String pid) {
        return kernel.text("/proc/" + pid + "/stat")
                .filter(text -> text.contains(") "))
                .map(text -> List.of(text.substring(text.lastIndexOf(") ") + 2).split(" ", -1)));
    }
}
