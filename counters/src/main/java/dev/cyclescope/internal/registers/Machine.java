package dev.cyclescope.internal.registers;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.linux.Kernel;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/// What planning needs to know of a machine: this one, or one that is only described.
public sealed interface Machine permits RealMachine, DescribedMachine {
    CpuId id();

    /// Empty if it is only described.
    Optional<Kernel> kernel();

    /// @param list empty for all
    BitSet cpus(String list);

    int socket(int cpu);

    /// The name of the CPU's PMU: `cpu`, or on a hybrid processor `cpu_core` or `cpu_atom`.
    String coreType(int cpu);

    /// The CPU and its SMT siblings.
    BitSet core(int cpu);

    /// The CPUs that share its L2 cache.
    BitSet module(int cpu);

    boolean isGuest();

    /// @throws CyclescopeException if the CPU has no counters that can be programmed
    CorePmu pmu(int cpu);

    Bus bus();

    /// What had to be assumed.
    List<String> notes();
}
