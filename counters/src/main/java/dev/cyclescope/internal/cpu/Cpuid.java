package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.linux.Kernel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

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

    static boolean hasRdtscp(Kernel kernel) {
        return (query(kernel, 0x80000001, 0).edx & 1 << 27) != 0;
    }

    static boolean hasSerialize(Kernel kernel) {
        return query(kernel, 0, 0).eax >= 7 && (query(kernel, 7, 0).edx & 1 << 14) != 0;
    }
}
