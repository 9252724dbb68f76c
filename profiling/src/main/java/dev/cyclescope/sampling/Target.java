package dev.cyclescope.sampling;

import dev.cyclescope.internal.sampling.Proc;
import java.util.List;
import java.util.Set;

/// Whose work is sampled. Threads and children that they start later are included.
///
/// With processes or threads, those are sampled; else with CPUs, all that runs on them; and else the command.
///
/// @param cpus empty for all
/// @param command a program to start once sampling is ready; empty for none
public record Target(
        List<Integer> pids, List<Integer> tids, boolean wholeCpus, Set<Integer> cpus, List<String> command) {
    public Target {
        pids = pids.stream().distinct().toList();
        tids = List.copyOf(tids);
        cpus = Set.copyOf(cpus);
        command = List.copyOf(command);
        if (wholeCpus ? !pids.isEmpty() || !tids.isEmpty() : pids.isEmpty() && tids.isEmpty() && command.isEmpty()) {
            throw new IllegalArgumentException("a target is a command, some processes and threads, or whole CPUs");
        }
    }

    /// All threads of this JVM but the sampler's own.
    public static Target thisProcess() {
        return process((int) ProcessHandle.current().pid());
    }

    /// The calling thread. A virtual thread stands for the carrier that it is on.
    public static Target thisThread() {
        return new Target(List.of(), List.of(Proc.ownTid()), false, Set.of(), List.of());
    }

    public static Target process(int pid) {
        return new Target(List.of(pid), List.of(), false, Set.of(), List.of());
    }

    public static Target command(List<String> command) {
        return new Target(List.of(), List.of(), false, Set.of(), command);
    }

    /// Whether the command is what is sampled.
    public boolean isCommand() {
        return !wholeCpus && pids.isEmpty() && tids.isEmpty();
    }
}
