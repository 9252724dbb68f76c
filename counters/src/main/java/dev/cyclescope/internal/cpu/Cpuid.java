package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.linux.Kernel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/// One answer of the x86 CPUID instruction.
public record Cpuid(int eax, int ebx, int ecx, int edx) {
    public static Cpuid query(Kernel kernel, int leaf, int subleaf) {
        byte[] code = new CodeBuffer()
                .bytes("53") // push rbx
                .bytes("8b 47 08") // mov eax, [rdi+8]
                .bytes("8b 4f 10") // mov ecx, [rdi+16]
                .bytes("0f a2") // cpuid
                .bytes("89 47 08 89 5f 0c 89 4f 10 89 57 14") // mov [rdi+8..20], eax, ebx, ecx, edx
                .bytes("5b c3") // pop rbx; ret
                .toBytes();
        try (var arena = Arena.ofConfined()) {
            MemorySegment block = arena.allocateFrom(JAVA_LONG, kernel.loadCode(code), leaf, subleaf);
            Routine.callBrief(block.address());
            int[] words = block.toArray(JAVA_INT);
            return new Cpuid(words[2], words[3], words[4], words[5]);
        }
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
