package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowEvent.Cause;
import java.util.function.Predicate;

/// Moves through the code as packets direct, a block at a time wherever the [Sprinter] cannot.
///
/// It goes only as far as a packet proves, since the next one may be an interrupt. Where it cannot follow, it returns
/// false and leaves the reason in [#failure].
final class Follower {
    /// No outcomes: just their stop bit.
    static final long NO_OUTCOMES = 1;

    private static final int MAX_SILENT_BLOCKS = 1 << 16;

    Cause failure = Cause.MISMATCH;
    long failureIp;
    /// Outcomes that wait for a TIP which the processor put after them.
    long deferred = NO_OUTCOMES;

    private final Sprinter place;
    private final Log log;

    Follower(Sprinter place, Log log) {
        this.place = place;
        this.log = log;
    }

    private Block block() {
        return blockAt(place.ip);
    }

    private Block blockAt(long ip) {
        return place.graph.blocks.at(ip);
    }

    boolean isAtCode() {
        return block().end().isCode();
    }

    /// Follows the outcomes of a TNT packet, below their stop bit.
    boolean outcomes(long outcomes) {
        long left = outcomes;
        while (left != NO_OUTCOMES) {
            int later = Math.max(0, 63 - Long.numberOfLeadingZeros(left) - Graph.MAX_OUTCOMES);
            int unfollowed = place.follow((int) (left >>> later) << 1, 0) >> 1;
            left = (long) unfollowed << later | (left & ((1L << later) - 1));
            if (unfollowed == NO_OUTCOMES) {
                continue;
            }
            if (!glide()) {
                return false;
            }
            BlockEnd end = block().end();
            if (end.takesTip() && end != BlockEnd.RETURN) {
                deferred = left;
                return true;
            }
            if (!stepByOutcome(block(), Graph.oldest(left))) {
                return false;
            }
            left = Graph.withoutOldest(left);
        }
        return true;
    }

    private boolean stepByOutcome(Block block, boolean taken) {
        if (block.end() != BlockEnd.RETURN) {
            step(block, taken ? block.target() : block.next());
        } else if (taken && place.peek() != 0) {
            step(block, place.peek());
        } else {
            return failAtBranch(taken ? Cause.UNKNOWN_RETURN : Cause.MISMATCH);
        }
        if (block.end() == BlockEnd.BIT) {
            log.addNote(taken ? Log.Bit.ONE : Log.Bit.ZERO);
        }
        return true;
    }

    /// Follows a TIP to the last address, but not the outcomes that waited for it.
    boolean tip() {
        if (place.follow(Graph.DONE | Graph.THEN_TIP, 0) == Graph.DONE) {
            return true;
        }
        if (!glide() || (!block().end().takesTip() && !failAtBranch(Cause.MISMATCH))) {
            return false;
        }
        step(block(), place.lastIp);
        return true;
    }

    /// Goes up to an instruction that needs no packet to reach.
    boolean walkTo(long ip) {
        if (!glide(block -> holds(block, ip))) {
            return false;
        }
        Block prefix = place.graph.blocks.prefix(block(), ip);
        if (prefix != null) {
            step(prefix, ip);
        }
        return place.ip == ip || failAtBranch(Cause.MISMATCH);
    }

    boolean canWalkTo(long ip) {
        Block block = block();
        for (int steps = 0;
                steps < Runs.MAX_BLOCKS && !holds(block, ip) && block.end().isSilent();
                steps++) {
            block = blockAt(block.target());
        }
        return holds(block, ip);
    }

    private boolean holds(Block block, long ip) {
        return block.first() == ip || place.graph.blocks.prefix(block, ip) != null;
    }

    /// Runs through the next PTWRITE, and returns its address, or 0 on failure.
    long passPtwrite() {
        if (!glide(block -> block.end() == BlockEnd.PTWRITE)
                || (block().end() != BlockEnd.PTWRITE && !failAtBranch(Cause.MISMATCH))) {
            return 0;
        }
        Block block = block();
        step(block, block.next());
        return block.last();
    }

    /// Runs through the next write to CR3, unless a branch comes first: a far one can change the page tables too.
    boolean passCr3Write() {
        if (!glide(block -> block.end() == BlockEnd.MOV_CR3)) {
            return false;
        }
        if (block().end() == BlockEnd.MOV_CR3) {
            step(block(), block().next());
        }
        return true;
    }

    /// Runs the next instruction if it enters a guest.
    void passVmEntry() {
        if (block().end() == BlockEnd.VM_ENTRY && block().instructions() == 1) {
            step(block(), 0);
        }
    }

    /// Runs through the instruction that ended tracing.
    ///
    /// @param ip where that led, or 0 if the packet does not say
    /// @param filterMayHideIp whether it can then be a direct branch out of the address filter
    boolean leave(long ip, boolean filterMayHideIp) {
        Predicate<Block> leaves = ip != 0
                ? block -> block.end().isDirectBranch() && block.target() == ip
                : block -> block.end() == BlockEnd.MOV_CR3
                        || (filterMayHideIp
                                && block.end().isDirectBranch()
                                && place.graph.code.isFilteredOut(block.target()));
        if (!glide(leaves)) {
            return false;
        }
        Block block = block();
        step(block, block.end().isSilent() ? block.target() : ip);
        return true;
    }

    private boolean glide() {
        return glide(_ -> false);
    }

    /// Passes blocks that the trace says nothing about, up to one that it does or that `wanted` accepts.
    private boolean glide(Predicate<Block> wanted) {
        // Brent's way to find an endless loop: look for a return to where we were at the last power of two.
        int landmark = 0;
        for (int steps = 1; ; steps++) {
            Block block = block();
            if (wanted.test(block) || (block.end().isCode() && !block.end().isSilent())) {
                return true;
            }
            if (!block.end().isCode()) {
                return fail(block.end() == BlockEnd.INVALID ? Cause.UNKNOWN_INSTRUCTION : Cause.MISSING_CODE);
            }
            if (block.number() == landmark || steps == MAX_SILENT_BLOCKS) {
                return fail(Cause.MISMATCH);
            }
            landmark = Integer.bitCount(steps) == 1 ? block.number() : landmark;
            step(block, block.target());
        }
    }

    private void step(Block block, long to) {
        log.add(place.graph.runOf(block, to == block.target()), to);
        if (block.end().isCall()) {
            place.push(block.next());
        } else if (block.end() == BlockEnd.RETURN) {
            place.pop();
        } else if (block.end() == BlockEnd.MARKER) {
            log.addNote(new Log.Marker(block.last()));
        }
        place.ip = to;
    }

    /// Like libipt and perf, this still counts the instructions up to the branch that the packet does not fit.
    private boolean failAtBranch(Cause cause) {
        log.add(place.graph.runWithoutBranch(block()), 0);
        return fail(cause);
    }

    boolean fail(Cause cause) {
        failure = cause;
        failureIp = block().last();
        return false;
    }
}
