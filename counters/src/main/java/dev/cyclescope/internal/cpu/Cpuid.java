package dev.cyclescope.internal.cpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.linux.Kernel;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/// One answer of the x86 CPUID instruction.
public record Cpuid(int eax, int ebx, int ecx, int edx) {
    public static Cpuid query(Kernel kernel, int leaf, int subleaf) {
        return query(kernel, Kernel.ANY_CPU, leaf, subleaf);
    }

    public static Cpuid query(Kernel kernel, int cpu, int leaf, int subleaf) {
        int[] words = kernel.cpuid(cpu, leaf, subleaf);
        return new Cpuid(words[0], words[1], words[2], words[3]);
    }

    /// The name that a hypervisor gives itself, such as `KVMKVMKVM`. It means nothing outside a guest.
    public static String hypervisor(Kernel kernel) {
        Cpuid answer = query(kernel, 0x40000000, 0);
        ByteBuffer name = ByteBuffer.allocate(3 * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        return new String(
                        name.putInt(answer.ebx)
                                .putInt(answer.ecx)
                                .putInt(answer.edx)
                                .array(),
                        UTF_8)
                .trim();
    }

    static boolean hasRdtscp(Kernel kernel) {
        return (query(kernel, 0x80000001, 0).edx & 1 << 27) != 0;
    }

    static boolean hasSerialize(Kernel kernel) {
        return query(kernel, 0, 0).eax >= 7 && (query(kernel, 7, 0).edx & 1 << 14) != 0;
    }
}
