package dev.cyclescope.flow;

import dev.cyclescope.profile.SampleFilter;

/// A thread on a CPU, with the code that it could run then. An id that the recording lacks is -1.
public record TracedThread(int pid, int tid, int cpu, String command, CodeSpace code) {
    /// Leaves the filter's times to the caller.
    public boolean passes(SampleFilter filter) {
        return (filter.comms().isEmpty() || filter.comms().contains(command))
                && (filter.pids().isEmpty() || filter.pids().contains(pid))
                && (filter.tids().isEmpty() || filter.tids().contains(tid))
                && (filter.cpus().isEmpty() || filter.cpus().contains(cpu));
    }
}
