package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/// Calls a C function `void f(void)`, with nothing read around it.
public final class PlainCall implements Runnable {
    private final MemorySegment block;

    public PlainCall(long function) {
        // A cache line of its own, so that no neighbour's store slows the call.
        block = Arena.ofAuto().allocate(128, 128);
        block.set(JAVA_LONG, 0, function);
    }

    @Override
    public void run() {
        try {
            Routine.callLengthy(block.address());
        } finally {
            Reference.reachabilityFence(block);
        }
    }
}
