package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pages;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/// Proves that this processor resets a null selector in ES on returning from the kernel, which is how a [Stamp] sees
/// interrupts without privileges. Processors that use FRED, and emulators, may not.
public final class InterruptMarks {
    private static final int TRIES = 8;

    private InterruptMarks() {}

    public static boolean work(Kernel kernel) {
        if (kernel.arch() != Arch.X86_64) {
            return false;
        }
        byte[] code = new CodeBuffer()
                .bytes("b8 01 00 00 00 8e c0") // mov eax, 1; mov es, eax
                .bytes("8c 47 10") // mov [rdi+16], es
                .bytes("48 8b 47 08 88 00") // mov rax, [rdi+8]; mov [rax], al
                .bytes("8c 47 18 c3") // mov [rdi+24], es; ret
                .toBytes();
        boolean held = false;
        boolean reset = true;
        try (var arena = Arena.ofConfined()) {
            for (int i = 0; i < TRIES; i++) {
                long freshPage = Pages.untouched(1);
                MemorySegment block = arena.allocateFrom(JAVA_LONG, kernel.loadCode(code), freshPage, 0, 0);
                Routine.callBrief(block.address());
                Pages.free(freshPage, 1);
                held |= block.getAtIndex(JAVA_LONG, 2) == 1;
                reset &= block.getAtIndex(JAVA_LONG, 3) == 0;
            }
        }
        return held && reset;
    }
}
