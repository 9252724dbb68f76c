package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.TracedFunction;
import org.jspecify.annotations.Nullable;

/// Consecutive instructions, of which only the last may be a branch.
///
/// @param last the address of the last instruction
/// @param next the address after it
/// @param target where its direct branch leads; without one, `next`
/// @param function known only where calls are tracked
public record Block(
        int number,
        long first,
        long last,
        int instructions,
        BlockEnd end,
        long next,
        long target,
        @Nullable TracedFunction function) {

    static final int MAX_INSTRUCTIONS = 255;
}
