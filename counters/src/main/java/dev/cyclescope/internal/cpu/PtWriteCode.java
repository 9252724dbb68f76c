package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.linux.Kernel;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/// Functions that send their one argument to a processor trace.
public final class PtWriteCode {
    private static final int PT_LEAF = 0x14;

    private PtWriteCode() {}

    public static boolean hasInstruction(Kernel kernel) {
        return Cpuid.query(kernel, 0, 0).eax() >= PT_LEAF
                && (Cpuid.query(kernel, 7, 0).ebx() & (1 << 25)) != 0
                && (Cpuid.query(kernel, PT_LEAF, 0).ebx() & (1 << 4)) != 0;
    }

    public static byte[] ofLong() {
        return new CodeBuffer().bytes("f3 48 0f ae e7 c3").toBytes(); // ptwrite rdi; ret
    }

    public static byte[] ofInt() {
        return new CodeBuffer().bytes("f3 0f ae e7 c3").toBytes(); // ptwrite edi; ret
    }

    /// The form that perf-intel-pt(1) defines: after a marker, each bit is a jump to the next instruction, or none.
    public static byte[] emulated() {
        var code = new CodeBuffer()
                .bytes("eb 10") // jmp over the marker
                .bytes("0f 0b 70 65 72 66 2c 70 74 77 72 69 74 65 20 20") // ud2; "perf,ptwrite  "
                .bytes("48 89 f8"); // mov rax, rdi
        for (int bit = 0; bit < Long.SIZE; bit++) {
            code.bytes("48 d1 e0 72 00"); // shl rax, 1; jc next
        }
        return code.bytes("c3").toBytes(); // ret
    }

    /// A handle of the type `(long) void`.
    public static MethodHandle link(Kernel kernel, byte[] code) {
        return Linker.nativeLinker()
                .downcallHandle(
                        MemorySegment.ofAddress(kernel.loadCode(code)),
                        FunctionDescriptor.ofVoid(JAVA_LONG),
                        Linker.Option.critical(false));
    }
}
