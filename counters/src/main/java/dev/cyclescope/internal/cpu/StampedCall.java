package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Kernel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/// Calls a C function `void f(void)` between two stamps, with no Java in between, so that its counts are exact.
public final class StampedCall implements Runnable {
    /// Keeps the block allocated: code | opening stamp | function | closing stamp.
    private final MemorySegment memory;

    public StampedCall(Kernel kernel, Stamp opening, long function, Stamp closing) {
        memory = Arena.ofAuto()
                .allocateFrom(
                        JAVA_LONG,
                        kernel.loadCode(code(kernel.arch())),
                        opening.address(),
                        function,
                        closing.address());
    }

    /// The address of a function that only returns.
    public static long emptyFunction(Kernel kernel) {
        var code = new CodeBuffer();
        return kernel.loadCode((kernel.arch() == Arch.X86_64 ? code.bytes("c3") : code.word(0xD65F03C0)).toBytes());
    }

    private static byte[] code(Arch arch) {
        CodeBuffer code = switch (arch) {
            case X86_64 ->
                new CodeBuffer()
                        .bytes("53 48 89 fb") // push rbx; mov rbx, rdi
                        .bytes("48 8b 7b 08 ff 17") // mov rdi, [rbx+8]; call [rdi]
                        .bytes("ff 53 10") // call [rbx+16]
                        .bytes("48 8b 7b 18 5b ff 27"); // mov rdi, [rbx+24]; pop rbx; jmp [rdi]
            case ARM64 ->
                new CodeBuffer()
                        .word(0xA9BF7BF3) // stp x19, x30, [sp, #-16]!
                        .word(0xAA0003F3) // mov x19, x0
                        .word(0xF9400660) // ldr x0, [x19, #8]
                        .word(0xF9400010) // ldr x16, [x0]
                        .word(0xD63F0200) // blr x16
                        .word(0xF9400A70) // ldr x16, [x19, #16]
                        .word(0xD63F0200) // blr x16
                        .word(0xF9400E60) // ldr x0, [x19, #24]
                        .word(0xA8C17BF3) // ldp x19, x30, [sp], #16
                        .word(0xF9400010) // ldr x16, [x0]
                        .word(0xD61F0200); // br x16
        };
        return code.toBytes();
    }

    @Override
    public void run() {
        Routine.callLengthy(memory.address());
    }
}
