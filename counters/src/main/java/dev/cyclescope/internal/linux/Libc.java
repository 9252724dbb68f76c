package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/// Calls C functions whose arguments are integers or pointers.
///
/// Linking a downcall costs milliseconds for each signature, so one handle serves them all: both ABIs ignore surplus
/// arguments.
public final class Libc {
    private static final Linker LINKER = Linker.nativeLinker();
    private static final MethodHandle CALL = LINKER.downcallHandle(
            FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.captureCallState("errno"),
            Linker.Option.firstVariadicArg(1));
    private static final long ERRNO_OFFSET =
            Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final ThreadLocal<MemorySegment> CALL_STATE =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));

    private Libc() {}

    static MemorySegment function(String name) {
        return LINKER.defaultLookup().findOrThrow(name);
    }

    /// Calls the C library's function of that name. Cast the result if the function returns `int`.
    static long call(String name, long... arguments) {
        return call(function(name), arguments);
    }

    static long call(MemorySegment function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, 7);
        return call(function, a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    }

    static long call(MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
        try {
            return (long) CALL.invokeExact(function, CALL_STATE.get(), a, b, c, d, e, f, g);
        } catch (Throwable failure) {
            throw new IllegalStateException("downcall failed", failure);
        }
    }

    /// The `errno` that this thread's latest call left.
    static int errno() {
        return CALL_STATE.get().get(JAVA_INT, ERRNO_OFFSET);
    }

    /// The C library's words for an error number.
    public static String describe(int errno) {
        return Memory.getString(call("strerror", errno));
    }

    public static int pageBytes() {
        return (int) call("getpagesize");
    }
}
