package dev.cyclescope.internal.bts;

import static dev.cyclescope.flow.FlowSink.NO_TIME;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.internal.pt.Block;
import dev.cyclescope.internal.pt.BlockEnd;
import dev.cyclescope.internal.pt.Blocks;
import dev.cyclescope.internal.pt.Tally;
import org.jspecify.annotations.Nullable;

/// Fills in what one thread ran between its taken branches, which is the code from one's target to the next's source.
final class Walker {
    private static final int MOST_BLOCKS_BETWEEN = 1 << 14;

    Blocks blocks;
    /// Of the record at hand, for gaps.
    long offsetBytes;

    private final FlowSink sink;
    private final Tally tally;
    private final boolean givesBlocks;
    private final boolean userOnly;
    /// The next instruction; 0 while the trace is off.
    private long ip;
    /// Whether a gap has been told for the unknown code that it is in.
    private boolean blind;

    Walker(Blocks blocks, FlowSink sink, Tally tally, boolean givesBlocks, boolean userOnly) {
        this.blocks = blocks;
        this.sink = sink;
        this.tally = tally;
        this.givesBlocks = givesBlocks;
        this.userOnly = userOnly;
    }

    void record(long from, long to, long flags) {
        if (from == 0 && to == 0) {
            if ((flags & BtsRecords.LOST) != 0) {
                gap(Cause.MISMATCH);
            }
        } else if (from == 0 || (userOnly && from < 0)) {
            if (to > 0 || !userOnly) {
                resumeAt(to, from != 0);
            }
        } else {
            reach(from);
            leave(from, userOnly && to < 0 ? 0 : to, (flags & BtsRecords.NOT_RUN) != 0);
        }
    }

    /// A trace of user mode shows the returns from the kernel, and not the ways in.
    private void resumeAt(long to, boolean fromKernel) {
        if (fromKernel && ip != 0 && obstacleBefore(to) == null) {
            walkTo(to);
            return;
        }
        if (ip != 0) {
            tell(BranchKind.END, 0, 0);
        }
        begin(to);
    }

    private void begin(long at) {
        ip = at;
        tell(BranchKind.BEGIN, 0, at);
    }

    /// Moves to the start of the block that holds `source`, or to `source` itself after a gap.
    private void reach(long source) {
        Cause obstacle = ip == 0 ? null : obstacleBefore(source);
        if (obstacle != null && blind) {
            ip = source;
        } else if (obstacle != null) {
            gap(obstacle);
            blind = obstacle != Cause.MISMATCH;
        }
        if (ip == 0) {
            begin(source);
        }
        passBlocksBefore(source);
    }

    /// Null if the code runs straight from here to the instruction at `end`.
    private @Nullable Cause obstacleBefore(long end) {
        long at = ip;
        for (int steps = 0; at != end; steps++) {
            Block block = blocks.at(at);
            if (!block.end().isCode()) {
                return block.end() == BlockEnd.MISSING ? Cause.MISSING_CODE : Cause.UNKNOWN_INSTRUCTION;
            }
            if (holds(block, end)) {
                return block.last() == end || blocks.prefix(block, end) != null ? null : Cause.MISMATCH;
            }
            boolean goesOn = block.end().branch() == BranchKind.FALL_THROUGH
                    || block.end() == BlockEnd.CONDITIONAL
                    || (block.end() == BlockEnd.SYSCALL && userOnly);
            if (!goesOn || block.next() > end || steps == MOST_BLOCKS_BETWEEN) {
                return Cause.MISMATCH;
            }
            at = block.next();
        }
        return null;
    }

    private static boolean holds(Block block, long address) {
        return Long.compareUnsigned(address - block.first(), block.last() - block.first()) <= 0;
    }

    private void passBlocksBefore(long end) {
        while (ip != end && !holds(blocks.at(ip), end)) {
            Block block = blocks.at(ip);
            run(block);
            ip = block.next();
            if (block.end() == BlockEnd.BIT) {
                bit(0);
            } else if (block.end() == BlockEnd.SYSCALL) {
                branch(BranchKind.SYSCALL, block.last(), 0);
                tell(BranchKind.END, 0, 0);
                begin(block.next());
            }
        }
    }

    private void walkTo(long end) {
        passBlocksBefore(end);
        Block before = ip == end ? null : blocks.prefix(blocks.at(ip), end);
        if (before != null) {
            run(before);
        }
        ip = end;
    }

    private void leave(long from, long to, boolean notRun) {
        Block block = blocks.at(ip);
        BlockEnd end = block.last() == from ? block.end() : BlockEnd.PLAIN;
        if (!end.isCode() && !notRun) {
            leaveUnknownCode(from, to, end);
            return;
        }
        blind &= !end.isCode();
        if (notRun || isInterruption(block, end, from, to)) {
            walkTo(from);
            if (to != 0) {
                tell(to < 0 ? BranchKind.INTERRUPT : BranchKind.ABORT, from, to);
            }
        } else {
            run(block);
            if (end == BlockEnd.BIT) {
                bit(1);
            } else {
                branch(end.branch(), from, to);
            }
            if (end == BlockEnd.MARKER) {
                tally.startEmulatedValue(from);
            }
        }
        if (to == 0) {
            tell(BranchKind.END, notRun || end != BlockEnd.SYSCALL ? from : 0, 0);
        }
        ip = to;
    }

    /// Whether the instruction at the source cannot have led to the target.
    private static boolean isInterruption(Block block, BlockEnd end, long from, long to) {
        if (end.branch() == BranchKind.FALL_THROUGH && end != BlockEnd.BIT) {
            return true;
        }
        boolean direct = end.isDirectBranch() || end.isConditional();
        return end != BlockEnd.SYSCALL && to <= 0 && (from > 0 || (direct && to != block.target()));
    }

    /// The branch is certain although its kind and the way to it are not.
    private void leaveUnknownCode(long from, long to, BlockEnd end) {
        if (!blind) {
            gap(end == BlockEnd.MISSING ? Cause.MISSING_CODE : Cause.UNKNOWN_INSTRUCTION);
            begin(from);
            blind = true;
        }
        if (to == 0) {
            tell(BranchKind.END, 0, 0);
        } else {
            run(new Block(0, from, from, 1, end, from, to, null));
            branch(BranchKind.INDIRECT_JUMP, from, to);
        }
        ip = to;
    }

    void gap(Cause cause) {
        var gap = new FlowEvent.Gap(cause, offsetBytes, cause == Cause.LOST_DATA ? 0 : ip);
        tally.add(gap);
        sink.event(gap, tally.instructions, NO_TIME);
        ip = 0;
    }

    private void run(Block block) {
        tally.instructions += block.instructions();
        if (givesBlocks) {
            sink.block(block.first(), block.last(), block.instructions(), NO_TIME);
        }
    }

    private void bit(int bit) {
        tally.addEmulatedBit(bit).ifPresent(value -> {
            tally.values++;
            sink.event(value, tally.instructions, NO_TIME);
        });
    }

    /// One that an instruction made.
    private void branch(BranchKind kind, long from, long to) {
        tally.takenBranches += kind.isNear() ? 1 : 0;
        if (!givesBlocks) {
            tell(kind, from, to);
        }
    }

    private void tell(BranchKind kind, long from, long to) {
        sink.branch(kind, from, to, tally.instructions, NO_TIME);
    }
}
