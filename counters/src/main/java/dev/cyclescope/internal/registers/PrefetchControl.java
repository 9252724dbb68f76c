package dev.cyclescope.internal.registers;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.cpu.Cpuid;
import dev.cyclescope.registers.Register;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// The documented bit that turns one hardware prefetcher off.
public record PrefetchControl(String name, String description, long address, int bit) {
    private static final long INTEL = 0x1A4;
    private static final long CORE_2 = 0x1A0;
    private static final long AMD = 0xC0000108L;

    private static final Map<String, String> DESCRIPTIONS = Map.ofEntries(
            Map.entry("l1-next-line", "Fetches the next line into L1"),
            Map.entry("l1-stream", "Follows runs of lines into L1"),
            Map.entry("l1-stride", "Follows the stride of each load instruction into L1"),
            Map.entry("l1-region", "Repeats a pattern of accesses within a region, into L1"),
            Map.entry("l1-next-page", "Looks up the next page as a run nears its end"),
            Map.entry("l2-stream", "Follows runs of lines into L2"),
            Map.entry("l2-adjacent", "Fetches the other line of a 128-byte pair into L2"),
            Map.entry("l2-up-down", "Fetches the next or the previous line into L2"),
            Map.entry("l2-amp", "Follows irregular patterns into L2 (adaptive multipath)"),
            Map.entry("llc-page", "Fetches ahead by pages into the last-level cache"),
            Map.entry("array-of-pointers", "Follows the pointers in an array"));

    private static final String BIG_CORE = "l2-stream:0 l2-adjacent:1 l1-next-line:2 l1-stride:3";
    private static final String RAPIDS = BIG_CORE + " l1-next-page:4 l2-amp:5";
    private static final String GRACEMONT = "l2-stream:0 l1-next-line:2 l1-stride:3";

    /// None if the model's bits are not known.
    public static List<PrefetchControl> of(Machine machine, int cpu) {
        CpuId id = machine.id();
        if (id.isAmd()) {
            return hasAmdsRegister(machine)
                    ? list(AMD, "l1-stream:0 l1-stride:1 l1-region:2 l2-stream:3 l2-up-down:5")
                    : List.of();
        }
        return switch (id.family() == 6 ? id.model() : 0) {
            case 0x0F, 0x16, 0x17, 0x1D -> list(CORE_2, "l2-stream:9 l2-adjacent:19 l1-next-line:37 l1-stride:39");
            // Nehalem to Rocket Lake.
            case 0x1A,
                    0x1E,
                    0x1F,
                    0x25,
                    0x2A,
                    0x2C,
                    0x2D,
                    0x2E,
                    0x2F,
                    0x3A,
                    0x3C,
                    0x3D,
                    0x3E,
                    0x3F,
                    0x45,
                    0x46,
                    0x47,
                    0x4E,
                    0x4F,
                    0x55,
                    0x56,
                    0x5E,
                    0x66,
                    0x6A,
                    0x6C,
                    0x7D,
                    0x7E,
                    0x8C,
                    0x8D,
                    0x8E,
                    0x9E,
                    0xA5,
                    0xA6,
                    0xA7 -> list(INTEL, BIG_CORE);
            case 0x97, 0x9A, 0xB7, 0xBA, 0xBF ->
                list(INTEL, machine.coreType(cpu).equals("cpu_atom") ? GRACEMONT : BIG_CORE);
            case 0xBE -> list(INTEL, GRACEMONT);
            case 0x8F, 0xCF -> list(INTEL, RAPIDS);
            case 0xAD, 0xAE -> list(INTEL, RAPIDS + " llc-page:6 array-of-pointers:7");
            case 0x5C, 0x5F, 0x7A -> list(INTEL, "l2-stream:0 l1-next-line:2");
            case 0x57, 0x85 -> list(INTEL, "l1-stride:0 l2-stream:1");
            default -> List.of();
        };
    }

    /// The bits are documented for Zen 3 to Zen 5, and CPUID tells whether the register is there.
    private static boolean hasAmdsRegister(Machine machine) {
        int family = machine.id().family();
        return (family == 25 || family == 26)
                && machine.kernel()
                        .map(kernel -> (Cpuid.query(kernel, 0x80000021, 0).eax() & 1 << 13) != 0)
                        .orElse(true);
    }

    private static List<PrefetchControl> list(long address, String bits) {
        return Stream.of(bits.split(" ", -1))
                .map(entry -> entry.split(":", 2))
                .map(parts -> new PrefetchControl(
                        parts[0], requireNonNull(DESCRIPTIONS.get(parts[0])), address, Integer.parseInt(parts[1])))
                .toList();
    }

    public Register register(int cpu) {
        return new Register.OfCpu(cpu, address);
    }

    /// The CPUs whose prefetching the bit changes: an L2 prefetcher serves all that share the cache.
    public BitSet reach(Machine machine, int cpu) {
        return name.startsWith("l2") ? machine.module(cpu) : machine.core(cpu);
    }
}
