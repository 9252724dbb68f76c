package dev.cyclescope.internal.stepping;

/// A thread's call of the chosen function. It lasts until the stack is unwound past the call, in whatever way.
final class Visit {
    private static final long LARGEST_SIGNAL_STACK = 1 << 20;

    private long entryPointer;
    /// Where a handler began, if that is on another stack, above the call.
    private long handlerPointer;

    boolean isOn() {
        return entryPointer != 0;
    }

    void begin(long stackPointer) {
        entryPointer = stackPointer;
        handlerPointer = 0;
    }

    void afterSignal(long stackPointer) {
        if (isOn() && stackPointer > entryPointer && !inHandler(stackPointer)) {
            handlerPointer = stackPointer;
        }
    }

    private boolean inHandler(long stackPointer) {
        return stackPointer <= handlerPointer + Long.BYTES && stackPointer > handlerPointer - LARGEST_SIGNAL_STACK;
    }

    /// Whether a return now would end the call.
    boolean isOutermost(long stackPointer) {
        return stackPointer == entryPointer;
    }

    boolean endsAt(long stackPointer) {
        if (stackPointer <= entryPointer) {
            handlerPointer = 0;
        } else if (isOn() && !inHandler(stackPointer)) {
            entryPointer = 0;
            return true;
        }
        return false;
    }
}
