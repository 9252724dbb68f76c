package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;

/// Runs the x86 CPUID instruction.
final class CpuidInstruction {
    private static final byte[] CODE = HexFormat.ofDelimiter(" ")
            .parseHex(String.join(
                    " ",
                    "53", // push rbx
                    "89 f0 89 d1", // mov eax, esi; mov ecx, edx
                    "0f a2", // cpuid
                    "89 07 89 5f 04 89 4f 08 89 57 0c", // mov [rdi..rdi+12], eax, ebx, ecx, edx
                    "5b c3")); // pop rbx; ret

    private CpuidInstruction() {}

    static int[] run(Kernel kernel, int cpu, int leaf, int subleaf) {
        try (var arena = Arena.ofConfined();
                var _ = cpu == Kernel.ANY_CPU ? null : Affinity.pin(kernel, cpu)) {
            MemorySegment answer = arena.allocate(JAVA_INT, 4);
            Libc.call(MemorySegment.ofAddress(kernel.loadCode(CODE)), answer.address(), leaf, subleaf);
            return answer.toArray(JAVA_INT);
        }
    }
}
