package dev.cyclescope.tracing;

import dev.cyclescope.internal.cpu.PtWriteCode;
import dev.cyclescope.internal.linux.Kernel;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Supplier;

/// Logs values into a running trace. It is safe to call on any machine, traced or not, from any thread.
///
/// ```java
/// PtWrite.write(order.id());
/// ```
/// On a processor without the instruction, `-Dcyclescope.ptwrite=emulate` asks for [Form#EMULATED].
public final class PtWrite {
    /// What a call does. It is settled when this class is first used.
    public enum Form {
        /// One PTWRITE instruction, which only Intel PT records.
        INSTRUCTION,
        /// 64 conditional jumps, which any trace of branches records. Every value comes out as 8 bytes.
        EMULATED,
        /// Nothing, and the JIT removes the call.
        NONE
    }

    private static final Form FORM = choose();
    private static final MethodHandle WRITE_LONG = link(PtWriteCode::ofLong);
    private static final MethodHandle WRITE_INT = link(PtWriteCode::ofInt);

    private PtWrite() {}

    private static Form choose() {
        if (!System.getProperty("os.name").equals("Linux")
                || !System.getProperty("os.arch").equals("amd64")) {
            return Form.NONE;
        }
        boolean emulate = System.getProperty("cyclescope.ptwrite", "").strip().matches("(?i)emulated?");
        return PtWriteCode.hasInstruction(Kernel.real()) ? Form.INSTRUCTION : emulate ? Form.EMULATED : Form.NONE;
    }

    private static MethodHandle link(Supplier<byte[]> instruction) {
        return switch (FORM) {
            case INSTRUCTION -> PtWriteCode.link(Kernel.real(), instruction.get());
            case EMULATED -> PtWriteCode.link(Kernel.real(), PtWriteCode.emulated());
            case NONE -> MethodHandles.empty(MethodType.methodType(void.class, long.class));
        };
    }

    public static Form form() {
        return FORM;
    }

    public static void write(long value) {
        call(WRITE_LONG, value);
    }

    /// Takes half the room in the trace.
    public static void write(int value) {
        call(WRITE_INT, Integer.toUnsignedLong(value));
    }

    private static void call(MethodHandle handle, long value) {
        if (FORM != Form.NONE) {
            try {
                handle.invokeExact(value);
            } catch (Throwable failure) {
                throw new IllegalStateException("downcall failed", failure);
            }
        }
    }
}
