package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Kernel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/// Work in machine code that is the same at every run, to be timed with and without a measurement on it.
///
/// It runs 32 calls deep, with frame pointers, so that a call chain costs what a usual one does.
///
/// ```text
/// block: code | turns | state | memory | mask for offsets in the memory
/// ```
public final class WorkLoop {
    /// What a turn does.
    public enum Kind {
        /// Two taken branches, and nothing else.
        BRANCHES(2, 64),
        /// A load that misses the caches, and needs the one before.
        MEMORY(1, 64 << 20),
        /// Arithmetic, a load from L2, and a branch that cannot be predicted.
        MIXED(2, 256 << 10);

        public final int takenBranches;
        final int memoryBytes;

        Kind(int takenBranches, int memoryBytes) {
            this.takenBranches = takenBranches;
            this.memoryBytes = memoryBytes;
        }
    }

    private static final int CACHE_LINE_BYTES = 64;

    // Keeps the memory allocated.
    private final MemorySegment block;

    private WorkLoop(Kernel kernel, CodeBuffer code, int memoryBytes) {
        Arena arena = Arena.ofAuto();
        long memory = arena.allocate(memoryBytes, CACHE_LINE_BYTES).address();
        block = arena.allocateFrom(JAVA_LONG, kernel.loadCode(code.toBytes()), 0, 0, memory, memoryBytes - Long.BYTES);
    }

    public static WorkLoop of(Kernel kernel, Kind kind) {
        return new WorkLoop(kernel, kernel.arch() == Arch.X86_64 ? x86(kind) : arm64(kind), kind.memoryBytes);
    }

    /// Each turn writes the number of turns that are left to the processor trace, and works for some cycles.
    ///
    /// @param bits 32 or 64, which need a processor with PTWRITE; or 0 for the work alone
    public static WorkLoop ofPtWrites(Kernel kernel, int bits, int cycles) {
        CodeBuffer code = x86Start();
        int turn = code.position();
        code.bytes(bits == 64 ? "f3 48 0f ae e0" : bits == 32 ? "f3 0f ae e0" : "0f 1f 40 00"); // ptwrite rax, or a nop
        for (int cycle = 0; cycle < cycles; cycle++) {
            code.bytes("48 01 f2"); // add rdx, rsi
        }
        code.bytes("48 ff c8 0f 85"); // dec rax; jnz turn
        return new WorkLoop(kernel, x86End(code.word(turn - code.position() - Integer.BYTES)), CACHE_LINE_BYTES);
    }

    /// @param turns at least 1
    public long nanos(long turns) {
        block.setAtIndex(JAVA_LONG, 1, turns);
        long start = System.nanoTime();
        try {
            Routine.callLengthy(block.address());
            return System.nanoTime() - start;
        } finally {
            Reference.reachabilityFence(block);
        }
    }

    /// All the code of an x86-64 Linux program that takes the same branches, from its entry to its exit.
    public static byte[] program(Kind kind, int turns) {
        return new CodeBuffer()
                .bytes("6a 00 54 6a 00 68") // a block on the stack, whose memory is one word that holds 0
                .word(turns)
                .bytes("6a 00 48 89 e7 e8 09 00 00 00") // push 0; mov rdi, rsp; call the loop
                .bytes("b8 e7 00 00 00 31 ff 0f 05") // exit_group(0)
                .append(x86(kind))
                .toBytes();
    }

    private static CodeBuffer x86Start() {
        var code = new CodeBuffer()
                .bytes("55 31 ed b9 20 00 00 00") // push rbp; xor ebp, ebp; mov ecx, 32
                .bytes("e8 02 00 00 00 5d c3") // call descend; pop rbp; ret
                .bytes("55 48 89 e5 ff c9 74 07") // descend: push rbp; mov rbp, rsp; dec ecx; jz bottom
                .bytes("e8 f3 ff ff ff 5d c3") // call descend; pop rbp; ret
                .bytes("48 8b 47 08 48 8b 57 10") // bottom: mov rax, turns; mov rdx, state
                .bytes("48 8b 77 18 4c 8b 47 20"); // mov rsi, memory; mov r8, mask
        while (code.position() < CACHE_LINE_BYTES) {
            code.bytes("90");
        }
        return code;
    }

    private static CodeBuffer x86End(CodeBuffer code) {
        return code.bytes("48 89 57 10 5d c3"); // mov state, rdx; pop rbp; ret
    }

    private static CodeBuffer x86(Kind kind) {
        return x86End(
                switch (kind) {
                    case BRANCHES ->
                        x86Start()
                                .bytes("48 85 c0 75 01 90") // test rax, rax; jnz over a nop
                                .bytes("48 ff c8 75 f5"); // dec rax; jnz turn
                    case MEMORY ->
                        x86Start()
                                .bytes("48 69 d2 0d 66 19 00 48 83 c2 40") // rdx = 1664525 rdx + 64, which visits
                                // every line
                                .bytes("4c 21 c2 48 03 14 16") // and rdx, r8; add rdx, [rsi+rdx]
                                .bytes("48 ff c8 75 e9"); // dec rax; jnz turn
                    case MIXED ->
                        x86Start()
                                .bytes("48 69 d2 0d 66 19 00 48 ff c2") // rdx = 1664525 rdx + 1
                                .bytes("48 89 d1 48 c1 e9 10 4c 21 c1") // rcx = (rdx >> 16) & r8
                                .bytes("48 03 14 0e 48 0f ba e2 28 72 05") // add rdx, [rsi+rcx]; bt rdx, 40; jc other
                                .bytes("49 01 d1 eb 03 49 31 d1") // add r9, rdx; jmp on; other: xor r9, rdx
                                .bytes("48 ff c8 75 d4"); // on: dec rax; jnz turn
                });
    }

    /// The same steps as on x86-64, with the turns in x1, the state in x2, the memory in x3 and the mask in x4.
    private static CodeBuffer arm64(Kind kind) {
        String turn = switch (kind) {
            case BRANCHES -> "b5000041 d503201f f1000421 54ffffa1";
            case MEMORY -> "9b067c42 91010042 8a040042 f8626865 8b050042 f1000421 54ffff41";
            case MIXED ->
                "9b067c42 91000442 8a424085 f8656865 8b050042 b7400062 8b0200e7 14000002 ca0200e7 f1000421 54fffec1";
        };
        return new CodeBuffer()
                .words("a9bf7bfd d280001d d2800405 94000003 a8c17bfd d65f03c0") // end the chain, and descend 32 calls
                .words("a9bf7bfd 910003fd f10004a5 54000080 97fffffc a8c17bfd d65f03c0") // descend
                .words("a9408801 a9419003 d28cc1a6 f2a00326") // load the block, and 1664525 into x6
                .words(turn)
                .words("f9000802 a8c17bfd d65f03c0"); // store the state, and return
    }
}
