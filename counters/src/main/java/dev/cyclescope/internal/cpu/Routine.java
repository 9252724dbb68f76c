package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Kernel;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/// Calls generated code. A routine takes the address of a block of data, whose first word is the routine's own
/// address; a trampoline jumps there, so that one constant handle serves every routine.
final class Routine {
    private static final FunctionDescriptor TAKES_BLOCK = FunctionDescriptor.ofVoid(JAVA_LONG);
    private static final MemorySegment TRAMPOLINE =
            MemorySegment.ofAddress(Kernel.real().loadCode(trampoline()));
    private static final MethodHandle BRIEF =
            Linker.nativeLinker().downcallHandle(TRAMPOLINE, TAKES_BLOCK, Linker.Option.critical(false));

    /// Linked on first use, since few programs need it.
    private static final class Lengthy {
        static final MethodHandle HANDLE = Linker.nativeLinker().downcallHandle(TRAMPOLINE, TAKES_BLOCK);
    }

    private Routine() {}

    private static byte[] trampoline() {
        var code = new CodeBuffer();
        return switch (Arch.current()) {
            case X86_64 -> code.bytes("ff 27").toBytes(); // jmp [rdi]
            case ARM64 -> code.word(0xF9400010).word(0xD61F0200).toBytes(); // ldr x16, [x0]; br x16
        };
    }

    /// For code that never blocks. The thread stays in Java state, so no safepoint can begin during the call.
    static void callBrief(long block) {
        try {
            BRIEF.invokeExact(block);
        } catch (Throwable failure) {
            throw new IllegalStateException("downcall failed", failure);
        }
    }

    static void callLengthy(long block) {
        try {
            Lengthy.HANDLE.invokeExact(block);
        } catch (Throwable failure) {
            throw new IllegalStateException("downcall failed", failure);
        }
    }
}
