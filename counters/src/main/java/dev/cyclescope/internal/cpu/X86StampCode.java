package dev.cyclescope.internal.cpu;

import dev.cyclescope.internal.records.UserPage;

/// A [Stamp] for x86-64. RDI holds the block and R8 the sum. Loads are not reordered with each other here, so the
/// sums need no barrier.
final class X86StampCode extends StampCode {
    private static final String LFENCE = "0f ae e8";

    private final boolean readsCpu;
    private final boolean hasSerialize;

    X86StampCode(StampShape shape, boolean hasRdtscp, boolean hasSerialize) {
        super(shape);
        this.readsCpu = hasRdtscp && shape.watched() > 0;
        this.hasSerialize = hasSerialize;
    }

    @Override
    void prologue() {}

    @Override
    void sum() {
        code.bytes("45 31 c0"); // xor r8d, r8d
        overGuardedWords("49 01 c0"); // add r8, rax
    }

    private void overGuardedWords(String operation) {
        for (int slot = 0; slot < shape.counters(); slot++) {
            loadRax(Stamp.slotOffset(slot));
            code.bytes("8b 40 08").bytes(operation); // mov eax, [rax+lock]
        }
        for (int word = 0; word < shape.watched(); word++) {
            loadWatched(word);
            code.bytes(operation);
        }
    }

    @Override
    void copyIfChanged(Runnable afterCopying) {
        code.bytes("4c 3b 87").word(Stamp.SUM); // cmp r8, [rdi+sum]
        int unchanged = jumpAhead("0f 84"); // je
        code.bytes("4c 89 87").word(Stamp.SUM); // mov [rdi+sum], r8
        for (int slot = 0; slot < shape.counters(); slot++) {
            loadRax(Stamp.slotOffset(slot));
            for (int field = UserPage.LOCK; field < UserPage.COUNTER_BYTES; field += Long.BYTES) {
                code.bytes("48 8b 88").word(field); // mov rcx, [rax+field]
                code.bytes("48 89 8f").word(Stamp.slotOffset(slot) + field); // mov [rdi+copy], rcx
            }
        }
        for (int word = 0; word < shape.watched(); word++) {
            loadWatched(word);
            storeRax(Stamp.WATCHED_VALUES + word * Long.BYTES);
        }
        afterCopying.run();
        land(unchanged);
    }

    @Override
    void jump(int target) {
        jumpBack("e9", target); // jmp
    }

    @Override
    void fenceBefore() {
        // RDTSCP waits for earlier instructions by itself.
        if (!(readsCpu && shape.counters() == 0 && shape.fence() == StampShape.Fence.EXECUTION)) {
            fenceAfter();
        }
    }

    @Override
    void fenceAfter() {
        switch (shape.fence()) {
            case NONE -> {}
            case EXECUTION -> code.bytes(LFENCE);
            // serialize, or: mov rsi, rbx; xor eax, eax; cpuid; mov rbx, rsi
            case FULL -> code.bytes(hasSerialize ? "0f 01 e8" : "48 89 de 31 c0 0f a2 48 89 f3");
        }
    }

    @Override
    void readClock() {
        if (readsCpu) {
            code.bytes("0f 01 f9"); // rdtscp
            code.bytes("89 8f").word(Stamp.CPU); // mov [rdi+cpu], ecx
        } else {
            code.bytes("0f 31"); // rdtsc
        }
        joinHalves();
        storeRax(Stamp.TICKS);
    }

    @Override
    void readCounter(int slotOffset) {
        loadRax(slotOffset);
        code.bytes("8b 48 0c"); // mov ecx, [rax+index]
        code.bytes("31 c0"); // xor eax, eax
        code.bytes("83 e9 01"); // sub ecx, 1
        int offHardware = jumpAhead("0f 82"); // jb
        int notEverywhere = offHardware;
        if (shape.hybrid()) {
            // A move to an efficiency core just now would make RDPMC fault on a counter that it lacks.
            code.bytes("8d 91").word(-Stamp.COMMON_GENERAL_COUNTERS); // lea edx, [rcx-common]
            code.bytes("81 fa").word(Stamp.FIRST_FIXED_COUNTER - Stamp.COMMON_GENERAL_COUNTERS); // cmp edx, ...
            notEverywhere = jumpAhead("0f 82"); // jb
        }
        code.bytes("0f 33"); // rdpmc
        joinHalves();
        land(offHardware);
        land(notEverywhere);
        storeRax(slotOffset + Stamp.RAW);
    }

    @Override
    void checkOrRestart(int start) {
        overGuardedWords("49 29 c0"); // sub r8, rax
        jumpBack("0f 85", start); // jne
    }

    /// Returning from an interrupt resets a null selector in ES to 0. Starting over after one puts the interrupt
    /// before the clock reading, and so inside the interval that is charged for it.
    @Override
    void epilogue(int start) {
        if (!shape.marksInterrupts()) {
            code.bytes("c3"); // ret
            return;
        }
        code.bytes("8c c0"); // mov eax, es
        code.bytes("66 85 c0"); // test ax, ax
        int interrupted = jumpAhead("0f 84"); // je
        code.bytes("c3"); // ret
        land(interrupted);
        code.bytes("b8").word(1).bytes("8e c0"); // mov eax, 1; mov es, eax
        loadRax(Stamp.WATCHED_ADDRESSES);
        code.bytes("48 ff 00"); // inc qword [rax]
        jump(start);
    }

    private void loadWatched(int word) {
        loadRax(Stamp.WATCHED_ADDRESSES + word * Long.BYTES);
        code.bytes("48 8b 00"); // mov rax, [rax]
    }

    private void loadRax(int offset) {
        code.bytes("48 8b 87").word(offset); // mov rax, [rdi+offset]
    }

    private void storeRax(int offset) {
        code.bytes("48 89 87").word(offset); // mov [rdi+offset], rax
    }

    private void joinHalves() {
        code.bytes("48 c1 e2 20 48 09 d0"); // shl rdx, 32; or rax, rdx
    }

    private int jumpAhead(String opcode) {
        return code.bytes(opcode).word(0).position();
    }

    private void land(int jumpEnd) {
        code.complete(jumpEnd - Integer.BYTES, code.position() - jumpEnd);
    }

    private void jumpBack(String opcode, int target) {
        code.bytes(opcode);
        code.word(target - code.position() - Integer.BYTES);
    }
}
