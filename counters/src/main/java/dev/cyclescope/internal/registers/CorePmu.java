package dev.cyclescope.internal.registers;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.cpu.Cpuid;
import dev.cyclescope.registers.Register;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The counters of one type of core (SDM vol. 3B, "Architectural Performance Monitoring"; AMD APM vol. 2, 13.2).
///
/// @param general a bit for each general counter, as `fixed` has for each fixed one
/// @param fullWidth on Intel, whether the general counters have aliases that take more than 32 bits; on AMD, whether
///     they are at the addresses of the core extension
public record CorePmu(
        boolean intel, int version, int general, int widthBits, int fixed, int fixedWidthBits, boolean fullWidth) {
    static final long USER = 1 << 16;
    static final long KERNEL = 1 << 17;
    static final long INTERRUPT = 1 << 20;
    static final long ANY_THREAD = 1 << 21;
    static final long ENABLE = 1 << 22;
    static final long FIXED_CONTROL = 0x38D;
    static final int FIXED_CONTROL_BITS = 4;

    private static final int PERFORMANCE_CORE = 0x40;

    static CorePmu intel(int version, int general, int width, int fixed, int fixedWidth, boolean fullWidth) {
        return new CorePmu(true, version, general, width, fixed, fixedWidth, fullWidth);
    }

    static CorePmu amd(int counters, boolean extended, boolean global) {
        return new CorePmu(false, global ? 2 : 1, ones(counters), 48, 0, 0, extended);
    }

    private static int ones(int count) {
        return (1 << count) - 1;
    }

    private static boolean bit(int word, int bit) {
        return (word >>> bit & 1) != 0;
    }

    /// @param fullWidth reads the capability from its MSR
    static Optional<CorePmu> ask(CpuId id, BiFunction<Integer, Integer, Cpuid> cpuid, BooleanSupplier fullWidth) {
        // A leaf beyond the last answers with another's values.
        int last = cpuid.apply(id.isIntel() ? 0 : 0x80000000, 0).eax();
        BiFunction<Integer, Integer, Cpuid> checked = (leaf, subleaf) ->
                Integer.compareUnsigned(leaf, last) <= 0 ? cpuid.apply(leaf, subleaf) : new Cpuid(0, 0, 0, 0);
        if (id.isIntel()) {
            return askIntel(checked, fullWidth);
        }
        boolean extended = bit(checked.apply(0x80000001, 0).ecx(), 23);
        Cpuid monitoring = checked.apply(0x80000022, 0);
        boolean global = bit(monitoring.eax(), 0);
        return Optional.of(amd(global ? monitoring.ebx() & 0xF : extended ? 6 : 4, extended, global));
    }

    private static Optional<CorePmu> askIntel(BiFunction<Integer, Integer, Cpuid> cpuid, BooleanSupplier fullWidth) {
        Cpuid leaf = cpuid.apply(0xA, 0);
        int version = leaf.eax() & 0xFF;
        if (version < 2) {
            return Optional.empty();
        }
        int general = ones(leaf.eax() >> 8 & 0xFF);
        int fixed = ones(leaf.edx() & 0x1F) | (version >= 5 ? leaf.ecx() : 0);
        if (bit(cpuid.apply(7, 1).eax(), 8) && bit(cpuid.apply(0x23, 0).eax(), 1)) {
            general = cpuid.apply(0x23, 1).eax();
            fixed = cpuid.apply(0x23, 1).ebx();
        } else if (bit(cpuid.apply(7, 0).edx(), 15)
                && cpuid.apply(0x1A, 0).eax() >>> 24 == PERFORMANCE_CORE
                && general == 0x3F) {
            // Alder Lake reports what both core types have. Its P-cores have two general counters and a fixed one more.
            general = 0xFF;
            fixed = 0xF;
        }
        boolean wide = bit(cpuid.apply(1, 0).ecx(), 15) && fullWidth.getAsBoolean();
        return Optional.of(intel(version, general, leaf.eax() >> 16 & 0xFF, fixed, leaf.edx() >> 5 & 0xFF, wide));
    }

    Optional<Register> globalControl(int cpu) {
        return global(cpu, 0x38F, 0xC0000301L);
    }

    Optional<Register> overflowStatus(int cpu) {
        return global(cpu, 0x38E, 0xC0000300L);
    }

    Optional<Register> overflowReset(int cpu) {
        return global(cpu, 0x390, 0xC0000302L);
    }

    private Optional<Register> global(int cpu, long intels, long amds) {
        return version < 2 ? Optional.empty() : Optional.of(new Register.OfCpu(cpu, intel ? intels : amds));
    }

    /// The general ones first.
    List<Counter> counters(int cpu) {
        return Stream.concat(
                        numbers(general).mapToObj(n -> general(cpu, n)),
                        numbers(fixed).mapToObj(n -> fixed(cpu, n)))
                .toList();
    }

    private static IntStream numbers(int bitmap) {
        return IntStream.range(0, Integer.SIZE).filter(n -> bit(bitmap, n));
    }

    private Counter general(int cpu, int n) {
        long selector;
        long count;
        if (!intel) {
            selector = fullWidth ? 0xC0010200L + 2L * n : 0xC0010000L + n;
            count = selector + (fullWidth ? 1 : 4);
        } else if (version >= 6) {
            count = 0x1900 + 4L * n;
            selector = count + 1;
        } else {
            selector = 0x186L + n;
            count = (fullWidth ? 0x4C1L : 0xC1L) + n;
        }
        var control = new Register.OfCpu(cpu, selector);
        return new Counter(
                "pmc" + n,
                control,
                Setting.WHOLE,
                ENABLE,
                ENABLE | INTERRUPT,
                control.at(count),
                widthBits,
                1L << n,
                OptionalLong.of(n));
    }

    /// Its four control bits are: kernel mode, user mode, AnyThread, interrupt.
    private Counter fixed(int cpu, int n) {
        var control = new Register.OfCpu(cpu, FIXED_CONTROL);
        int shift = FIXED_CONTROL_BITS * n;
        return new Counter(
                "fixed" + n,
                control,
                0xFL << shift,
                0x3L << shift,
                0x8L << shift,
                control.at(version >= 6 ? 0x1980 + 4L * n : 0x309L + n),
                fixedWidthBits,
                1L << (32 + n),
                OptionalLong.of(0x40000000L + n));
    }
}
