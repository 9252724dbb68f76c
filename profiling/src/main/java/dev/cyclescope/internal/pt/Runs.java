package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.TracedFunction;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Sequences of blocks, each stored once so that the log can name it by a number.
///
/// A run has a summary and some items: block numbers, or for the other details branches of three words each (source,
/// target, and kind | instructions so far << 8). One thread adds runs; others may read those that it has told them of.
final class Runs {
    static final int MAX_BLOCKS = 255;
    static final int BRANCH_WORDS = 3;
    /// In place of the target of a run's last branch, if the log has it. The code cannot lead to this address.
    static final long OPEN_END = Long.MIN_VALUE;

    /// Marks an item that comes before the first branch of its run that made a packet, and so before that packet's
    /// time.
    static final long EARLY = 1L << 40;

    /// Marks a block that ended in a taken branch.
    static final long TAKEN = 1L << 41;
    /// Marks a block whose target is in the log.
    static final long OPEN = 1L << 42;

    /// As a size, with its sign extended.
    private static final long EVERYWHERE = -1;

    private final FlowDetail detail;
    private final CodeSpace code;
    private volatile long[] summaries = new long[256];
    private volatile long[] items = new long[1024];
    /// For [CallSieve], two words for each run. It does not matter to calls if it leads into a range of addresses:
    ///
    ///     start          size << 32 | taken branches << 16 | instructions
    private long[] idleTargets = {};

    private @Nullable TracedFunction jumper;
    private int count;
    private int start;
    private int end;
    private int instructions;
    private int takenBranches;
    private boolean madePacket;

    Runs(FlowDetail detail, CodeSpace code) {
        this.code = code;
        this.detail = detail;
    }

    int count() {
        return count;
    }

    int words() {
        return count + end + idleTargets.length;
    }

    long[] summaries() {
        return summaries;
    }

    long[] items() {
        return items;
    }

    long[] idleTargets() {
        return idleTargets;
    }

    // A summary: instructions | taken branches << 16 | words of items << 24 | first item << 34,
    // and in the sign whether any branch made a packet.

    static int instructions(long summary) {
        return (int) summary & 0xffff;
    }

    static int takenBranches(long summary) {
        return (int) summary >>> 16 & 0xff;
    }

    static int itemWords(long summary) {
        return (int) (summary >>> 24) & 0x3ff;
    }

    static int firstItem(long summary) {
        return (int) (summary << 1 >>> 35);
    }

    static boolean madePacket(long summary) {
        return summary < 0;
    }

    /// Adds a block to the run being made.
    ///
    /// @param taken matters only for a conditional jump
    void append(Block block, boolean taken) {
        if (block.end() == BlockEnd.CONDITIONAL && !taken) {
            append(block, BranchKind.FALL_THROUGH, block.next());
        } else {
            append(block, block.end().branch(), block.end().takesTip() ? OPEN_END : block.target());
        }
    }

    void appendWithoutBranch(Block block) {
        append(block, BranchKind.FALL_THROUGH, block.last());
    }

    void appendReturn(Block block, long target) {
        append(block, BranchKind.RETURN, target);
    }

    private void append(Block block, BranchKind kind, long target) {
        madePacket |= !block.end().isSilent();
        long early = madePacket || detail == FlowDetail.CALLS ? 0 : EARLY;
        instructions += block.instructions();
        takenBranches += kind.isNear() ? 1 : 0;
        if (end + BRANCH_WORDS > items.length) {
            items = Arrays.copyOf(items, 2 * items.length);
        }
        if (detail == FlowDetail.BLOCKS || detail == FlowDetail.FUNCTIONS) {
            items[end++] = block.number()
                    | early
                    | (kind == BranchKind.FALL_THROUGH ? 0 : TAKEN)
                    | (target == OPEN_END ? OPEN : 0);
        } else if (isWanted(kind, block.function(), target)) {
            jumper = end == start && kind == BranchKind.INDIRECT_JUMP ? block.function() : null;
            items[end++] = block.last();
            items[end++] = target;
            items[end++] = early | kind.ordinal() | instructions << 8;
        }
    }

    private boolean isWanted(BranchKind kind, @Nullable TracedFunction function, long target) {
        if (function == null) {
            return kind != BranchKind.FALL_THROUGH;
        }
        return kind == BranchKind.CALL
                || kind == BranchKind.RETURN
                || target == OPEN_END
                || !(function.contains(target)
                        || (function.start() == 0 && code.functionAt(target).equals(function)));
    }

    /// Returns the number of the run, and starts another.
    int finish() {
        if (count == summaries.length) {
            summaries = Arrays.copyOf(summaries, 2 * count);
        }
        summaries[count] = instructions | takenBranches << 16 | (long) (end - start) << 24 | (long) start << 34;
        summaries[count] |= madePacket ? Long.MIN_VALUE : 0;
        madePacket = false;
        if (detail == FlowDetail.CALLS) {
            noteIdleTargets();
        }
        start = end;
        instructions = takenBranches = 0;
        return count++;
    }

    private void noteIdleTargets() {
        if (2 * count == idleTargets.length) {
            idleTargets = Arrays.copyOf(idleTargets, 2 * summaries.length);
        }
        long size = end == start
                ? EVERYWHERE
                : jumper == null ? 0 : Math.clamp(jumper.end() - jumper.start(), 0, Integer.MAX_VALUE);
        idleTargets[2 * count] = jumper == null ? 0 : jumper.start();
        idleTargets[2 * count + 1] = (size << 32) | ((long) takenBranches << 16) | instructions;
    }
}
