package dev.cyclescope.internal.cpu;

/// The steps of a [Stamp], in the order that each edge needs. A subclass says them in one instruction set.
abstract sealed class StampCode permits X86StampCode, Arm64StampCode {
    final CodeBuffer code = new CodeBuffer();
    final StampShape shape;

    StampCode(StampShape shape) {
        this.shape = shape;
    }

    final byte[] generate(StampShape.Edge edge) {
        boolean guarded = shape.counters() + shape.watched() > 0;
        prologue();
        int start = code.position();
        if (guarded) {
            sum();
        }
        if (guarded && edge == StampShape.Edge.OPENING) {
            copyIfChanged();
        }
        read(edge);
        if (guarded && edge == StampShape.Edge.CLOSING) {
            copyIfChanged();
        }
        if (guarded) {
            checkOrRestart(start);
        }
        epilogue(start);
        return code.toBytes();
    }

    private void read(StampShape.Edge edge) {
        fenceBefore();
        if (edge == StampShape.Edge.OPENING) {
            for (int slot = shape.counters() - 1; slot >= 0; slot--) {
                readCounter(Stamp.slotOffset(slot));
            }
            readClock();
        } else {
            readClock();
            for (int slot = 0; slot < shape.counters(); slot++) {
                readCounter(Stamp.slotOffset(slot));
            }
        }
        fenceAfter();
    }

    abstract void prologue();

    abstract void sum();

    abstract void copyIfChanged();

    abstract void fenceBefore();

    abstract void readClock();

    abstract void readCounter(int slotOffset);

    abstract void fenceAfter();

    abstract void checkOrRestart(int start);

    abstract void epilogue(int start);
}
