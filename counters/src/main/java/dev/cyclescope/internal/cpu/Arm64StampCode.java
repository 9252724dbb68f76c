package dev.cyclescope.internal.cpu;

import dev.cyclescope.internal.records.UserPage;

/// A [Stamp] for arm64. X0 holds the block and X8 the sum.
///
/// MRS names its register in the instruction, so a page's index selects an entry of a table that follows the code.
/// The kernel updates a thread's pages on the thread's own CPU, so the sums need no barrier.
final class Arm64StampCode extends StampCode {
    private static final int BLOCK = 0;
    private static final int SUM = 8;
    private static final int POINTER = 9;
    private static final int VALUE = 10;
    private static final int RESUM = 11;
    private static final int TABLE = 12;
    private static final int RETURN_ADDRESS = 13;
    private static final int LINK = 30;
    private static final int ZERO = 31;

    private static final int EQUAL = 0;
    private static final int NOT_EQUAL = 1;
    private static final int ALWAYS = 14;
    private static final int ISB = 0xD5033FDF;
    private static final int DSB_SY = 0xD5033F9F;
    private static final int EVENT_COUNTERS = 31;

    private int tableReference;

    Arm64StampCode(StampShape shape) {
        super(shape);
    }

    @Override
    void prologue() {
        move(RETURN_ADDRESS, LINK);
        tableReference = code.position();
        code.word(0x10000000 | TABLE); // adr
    }

    @Override
    void sum() {
        sumInto(SUM);
    }

    private void sumInto(int total) {
        for (int i = 0; i < shape.counters() + shape.watched(); i++) {
            int target = i == 0 ? total : VALUE;
            if (i < shape.counters()) {
                load(POINTER, BLOCK, Stamp.slotOffset(i));
                loadWord(target, POINTER, UserPage.LOCK);
            } else {
                loadWatched(target, i - shape.counters());
            }
            if (i > 0) {
                add(total, total, VALUE, 0);
            }
        }
    }

    @Override
    void copyIfChanged(Runnable afterCopying) {
        load(VALUE, BLOCK, Stamp.SUM);
        compare(SUM, VALUE);
        int unchanged = code.position();
        code.word(branchIf(EQUAL));
        store(SUM, Stamp.SUM);
        for (int slot = 0; slot < shape.counters(); slot++) {
            load(POINTER, BLOCK, Stamp.slotOffset(slot));
            for (int field = UserPage.LOCK; field < UserPage.COUNTER_BYTES; field += Long.BYTES) {
                load(VALUE, POINTER, field);
                store(VALUE, Stamp.slotOffset(slot) + field);
            }
        }
        for (int word = 0; word < shape.watched(); word++) {
            loadWatched(VALUE, word);
            store(VALUE, Stamp.WATCHED_VALUES + word * Long.BYTES);
        }
        afterCopying.run();
        code.complete(unchanged, distance(unchanged, code.position()));
    }

    @Override
    void jump(int target) {
        code.word(branchIf(ALWAYS) | distance(code.position(), target));
    }

    @Override
    void fenceBefore() {
        if (shape.fence() == StampShape.Fence.FULL) {
            code.word(DSB_SY);
        }
        fenceAfter();
    }

    @Override
    void fenceAfter() {
        if (shape.fence() != StampShape.Fence.NONE) {
            code.word(ISB);
        }
    }

    @Override
    void readClock() {
        readRegister(14, 0, 2); // CNTVCT_EL0
        store(VALUE, Stamp.TICKS);
    }

    @Override
    void readCounter(int slotOffset) {
        load(POINTER, BLOCK, slotOffset);
        loadWord(POINTER, POINTER, UserPage.INDEX);
        add(POINTER, TABLE, POINTER, 3);
        code.word(0xD63F0000 | POINTER << 5); // blr
        store(VALUE, slotOffset + Stamp.RAW);
    }

    @Override
    void checkOrRestart(int start) {
        sumInto(RESUM);
        compare(SUM, RESUM);
        code.word(branchIf(NOT_EQUAL) | distance(code.position(), start));
    }

    @Override
    void epilogue(int start) {
        returnTo(RETURN_ADDRESS);
        code.complete(tableReference, distance(tableReference, code.position()));
        move(VALUE, ZERO);
        returnTo(LINK);
        for (int counter = 0; counter < EVENT_COUNTERS; counter++) {
            readRegister(14, 8 | counter >> 3, counter & 7); // PMEVCNTRn_EL0
            returnTo(LINK);
        }
        readRegister(9, 13, 0); // PMCCNTR_EL0
        returnTo(LINK);
        readRegister(9, 4, 0); // PMICNTR_EL0
        returnTo(LINK);
    }

    private void loadWatched(int target, int word) {
        load(POINTER, BLOCK, Stamp.WATCHED_ADDRESSES + word * Long.BYTES);
        load(target, POINTER, 0);
    }

    /// `mrs` of a register with op0 = 3 and op1 = 3.
    private void readRegister(int crn, int crm, int op2) {
        code.word(0xD53B0000 | crn << 12 | crm << 8 | op2 << 5 | VALUE);
    }

    private void load(int target, int base, int offset) {
        code.word(0xF9400000 | (offset / Long.BYTES) << 10 | base << 5 | target);
    }

    private void loadWord(int target, int base, int offset) {
        code.word(0xB9400000 | (offset / Integer.BYTES) << 10 | base << 5 | target);
    }

    private void store(int source, int offset) {
        code.word(0xF9000000 | (offset / Long.BYTES) << 10 | BLOCK << 5 | source);
    }

    private void add(int target, int left, int right, int rightShiftedLeftBy) {
        code.word(0x8B000000 | right << 16 | rightShiftedLeftBy << 10 | left << 5 | target);
    }

    private void move(int target, int source) {
        code.word(0xAA0003E0 | source << 16 | target);
    }

    private void compare(int left, int right) {
        code.word(0xEB00001F | right << 16 | left << 5);
    }

    private void returnTo(int register) {
        code.word(0xD65F0000 | register << 5);
    }

    private static int branchIf(int condition) {
        return 0x54000000 | condition;
    }

    /// The 19-bit field of `b.cond` and `adr`.
    private static int distance(int from, int to) {
        return ((to - from) / Integer.BYTES & 0x7FFFF) << 5;
    }
}
