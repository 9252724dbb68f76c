package dev.cyclescope.internal.registers;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.events.Core;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.registers.Register;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/// A processor that is known by its model alone: one socket, whichever CPUs are named, and registers that read 0.
record DescribedMachine(CpuId id, String type) implements Machine {
    DescribedMachine {
        String wanted = "cpu_" + type.strip().toLowerCase(Locale.ROOT).replace("cpu_", "");
        Set<String> types = Core.of(id).keySet();
        if (!type.isEmpty() && !types.contains(wanted)) {
            throw new CyclescopeException(
                    types.size() > 1 ? "the core type must be core or atom" : id + " is not known to have core types");
        }
        type = type.isEmpty() ? types.stream().findFirst().orElse("cpu") : wanted;
    }

    @Override
    public Optional<Kernel> kernel() {
        return Optional.empty();
    }

    @Override
    public BitSet cpus(String list) {
        return CpuList.parse(list.isBlank() ? "0" : list);
    }

    @Override
    public int socket(int cpu) {
        return 0;
    }

    @Override
    public String coreType(int cpu) {
        return type;
    }

    @Override
    public BitSet core(int cpu) {
        return CpuList.only(cpu);
    }

    @Override
    public BitSet module(int cpu) {
        return core(cpu);
    }

    @Override
    public boolean isGuest() {
        return false;
    }

    /// With SMT on, which leaves Haswell and Skylake four general counters.
    @Override
    public CorePmu pmu(int cpu) {
        return switch (Core.of(id).get(type)) {
            case HSW -> CorePmu.intel(3, 0xF, 48, 0x7, 48, true);
            case SKL -> CorePmu.intel(4, 0xF, 48, 0x7, 48, true);
            case KNL -> CorePmu.intel(3, 0x3, 40, 0x7, 40, true);
            case GLC, SPR -> CorePmu.intel(5, 0xFF, 48, 0xF, 48, true);
            case GRT -> CorePmu.intel(5, 0x3F, 48, 0x7, 48, true);
            case ZEN4, ZEN5 -> CorePmu.amd(6, true, true);
            case null ->
                throw RefusedException.cannot(
                        "plan for " + id,
                        new Refusal(
                                Refusal.Kind.UNSUPPORTED,
                                "its counters are known only from its own CPUID",
                                "make the dry run on that machine, without --cpu-id"));
        };
    }

    @Override
    public Bus bus() {
        return new Bus() {
            @Override
            public long read(Register register) {
                return 0;
            }

            @Override
            public void write(Register register, long value) {
                throw new IllegalStateException("a described machine cannot be written");
            }
        };
    }

    @Override
    public List<String> notes() {
        return List.of("For " + id + ", every register is taken to be 0"
                + (type.equals("cpu") ? "" : ", and every CPU to be a " + type));
    }
}
