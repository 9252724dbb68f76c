package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Kernel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/// A loop in machine code whose every turn is three instructions, one of them a branch and one a store.
public final class KnownLoop {
    public static final int INSTRUCTIONS_PER_TURN = 3;

    private final MemorySegment block;

    public KnownLoop(Kernel kernel) {
        var code = new CodeBuffer();
        if (kernel.arch() == Arch.X86_64) {
            code.bytes("48 8b 47 08") // mov rax, [rdi+8]
                    .bytes("48 89 47 10") // turn: mov [rdi+16], rax
                    .bytes("48 ff c8 75 f7 c3"); // dec rax; jnz turn; ret
        } else {
            code.word(0xF9400401) // ldr x1, [x0, 8]
                    .word(0xF9000801) // turn: str x1, [x0, 16]
                    .word(0xF1000421) // subs x1, x1, 1
                    .word(0x54FFFFC1) // b.ne turn
                    .word(0xD65F03C0); // ret
        }
        block = Arena.ofAuto().allocateFrom(JAVA_LONG, kernel.loadCode(code.toBytes()), 0, 0);
    }

    /// The address of the eight bytes that each turn stores to.
    public long storeAddress() {
        return block.address() + 2 * Long.BYTES;
    }

    /// @param turns at least 1
    public void run(long turns) {
        block.setAtIndex(JAVA_LONG, 1, turns);
        try {
            Routine.callLengthy(block.address());
        } finally {
            Reference.reachabilityFence(block);
        }
    }
}
