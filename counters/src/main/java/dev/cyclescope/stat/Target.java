package dev.cyclescope.stat;

import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.process.RunningProcess;
import java.util.List;

/// What [Stat] counts.
public sealed interface Target {
    /// The command that is started, with its threads and descendants, from its first instruction.
    record Command() implements Target {}

    /// Processes or threads that are running, with those that they start from now on.
    record Running(List<RunningProcess> processes) implements Target {
        public Running {
            processes = List.copyOf(processes);
        }
    }

    /// Everything that runs on some CPUs.
    ///
    /// @param list such as `0-3,8`; empty for all that are online
    record Cpus(String list) implements Target {
        public static final Cpus ALL = new Cpus("");

        /// @throws dev.cyclescope.CyclescopeException if `list` is not a list of CPUs
        public Cpus {
            CpuList.parse(list);
        }
    }
}
