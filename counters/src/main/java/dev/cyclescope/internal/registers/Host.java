package dev.cyclescope.internal.registers;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.Kernel;

/// A machine, the names of its events, and whether its registers are really to be written.
public record Host(Machine machine, Processor processor, boolean dryRun) {
    public static Host of(Kernel kernel, Processor processor) {
        CpuId id = processor
                .id()
                .filter(cpu -> cpu.isIntel() || cpu.isAmd())
                .orElseThrow(() -> new CyclescopeException("registers are reached only on Intel's and AMD's processors;"
                        + " to see what would be written on one, use --dry-run with --cpu-id"));
        return new Host(new RealMachine(kernel, id), processor, false);
    }

    public static Host described(CpuId cpu, String coreType) {
        return new Host(new DescribedMachine(cpu, coreType), Processor.published(cpu), true);
    }

    public Host dry() {
        return new Host(machine, processor, true);
    }

    /// For a dry run, one that only remembers its writes.
    public Bus bus() {
        return dryRun ? new DryBus(machine.bus()) : machine.bus();
    }
}
