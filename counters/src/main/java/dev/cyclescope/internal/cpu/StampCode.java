package dev.cyclescope.internal.cpu;

/// The steps of a [Stamp], in the order that each edge needs. A subclass says them in one instruction set.
abstract sealed class StampCode permits X86StampCode, Arm64StampCode {
    final CodeBuffer code = new CodeBuffer();
    final StampShape shape;

    StampCode(StampShape shape) {
        this.shape = shape;
    }

    final byte[] generate(StampShape.Edge edge) {
        prologue();
        int start = code.position();
        if (edge == StampShape.Edge.OPENING) {
            opening(start);
        } else {
            closing(start);
        }
        epilogue(start);
        return code.toBytes();
    }

    private boolean isGuarded() {
        return shape.counters() + shape.watched() > 0;
    }

    private void opening(int start) {
        fenceBefore();
        for (int slot = shape.counters() - 1; slot >= 0; slot--) {
            readCounter(Stamp.slotOffset(slot));
        }
        readClock();
        fenceAfter();
        if (isGuarded()) {
            sum();
            copyIfChanged(() -> jump(start));
        }
    }

    private void closing(int start) {
        // What a watched word shows must have happened before the clock is read. Locks can wait, and overlap with it.
        if (shape.watched() > 0) {
            sum();
        }
        fenceBefore();
        readClock();
        if (shape.watched() == 0 && isGuarded()) {
            sum();
        }
        for (int slot = 0; slot < shape.counters(); slot++) {
            readCounter(Stamp.slotOffset(slot));
        }
        fenceAfter();
        if (isGuarded()) {
            copyIfChanged(() -> {});
            checkOrRestart(start);
        }
    }

    abstract void prologue();

    abstract void sum();

    abstract void copyIfChanged(Runnable afterCopying);

    abstract void jump(int target);

    abstract void fenceBefore();

    abstract void readClock();

    abstract void readCounter(int slotOffset);

    abstract void fenceAfter();

    abstract void checkOrRestart(int start);

    abstract void epilogue(int start);
}
