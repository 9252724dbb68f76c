package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.internal.flow.AddressMap;
import java.util.Arrays;

/// Remembers what each packet did at each address, so that the next time takes one lookup. This is where the decoder's
/// speed comes from: one *symbol* stands for up to six conditional jumps, an indirect one, and all the code between.
///
/// A symbol is the byte of a short TNT, with [#THEN_TIP] added if a TIP comes straight after it. A slot holds
///
///     address << 8 | symbol                                                  the key
///     distance to the next address << 32 | run << 11 | flags | what is left of the symbol    its effect
///
/// An effect of 0 means that there is no run, and [Follower] must take a step itself.
///
/// A run leaves at most one call open, and stops at a return whose call it has not seen, so its effect on the return
/// stack is one push or one pop.
final class Graph {
    /// The symbol with no outcomes.
    static final int DONE = 2;

    static final int THEN_TIP = 1;
    static final int MAX_OUTCOMES = 6;

    static final int PUSHES = 0x100;
    /// The run ends in a return. Without [#TO_TIP], the stack has its target.
    static final int POPS = 0x200;

    static final int TO_TIP = 0x400;
    static final int RUN_SHIFT = 11;
    static final int REST_MASK = (1 << RUN_SHIFT) - 1;

    private static final int SLOT = 2;
    private static final int SPARE_RUNS = 1 << 18;
    private static final long GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15L;
    private static final int BYTES_PER_BLOCK = 128;

    final CodeSpace code;
    final int bitness;
    final Blocks blocks;
    final Runs runs;
    // For a RunCounter: by run, how often it was seen and for how long; and where indirect branches led.
    long[] hits = {};
    long[] ticks = {};
    int preparedRuns;
    final TargetCounts targets = new TargetCounts();

    long[] slots = new long[SLOT * 256];

    /// What each run with [#PUSHES] pushes.
    long[] returnIps = new long[256];

    private int size;
    private final AddressMap singleBlockRuns = new AddressMap();

    Graph(CodeSpace code, int bitness, FlowDetail detail) {
        this.code = code;
        this.bitness = bitness;
        blocks = new Blocks(code, bitness, detail == FlowDetail.CALLS || detail == FlowDetail.FUNCTIONS);
        runs = new Runs(detail, code);
    }

    /// Roughly, with room for arrays that have just doubled.
    long bytes() {
        return (long) BYTES_PER_BLOCK * blocks.count() + 8L * slots.length + 16L * runs.words();
    }

    /// Whether the numbers that an effect can hold are running out.
    boolean isFull() {
        return runs.count() > (1 << (Integer.SIZE - RUN_SHIFT)) - SPARE_RUNS;
    }

    /// Whether an address survives in a key. No program runs at one that does not.
    static boolean canHold(long ip) {
        return ip << 8 >> 8 == ip;
    }

    /// The slot that has the key, or else the empty one where it belongs.
    static int probe(long[] slots, long key) {
        int mask = slots.length - SLOT;
        int slot = (int) ((key * GOLDEN_RATIO) >>> 36) & mask;
        while (slots[slot] != key && slots[slot] != 0) {
            slot = (slot + SLOT) & mask;
        }
        return slot;
    }

    /// The run of one block, for following step by step.
    int runOf(Block block, boolean taken) {
        long key = 2L * block.number() + (taken ? 1 : 0);
        int known = singleBlockRuns.get(key);
        if (known == AddressMap.ABSENT) {
            runs.append(block, taken);
            known = runs.finish() + 1;
            singleBlockRuns.put(key, known);
        }
        return known - 1;
    }

    int runWithoutBranch(Block block) {
        long key = -1L - block.number();
        if (singleBlockRuns.get(key) == AddressMap.ABSENT) {
            runs.appendWithoutBranch(block);
            singleBlockRuns.put(key, runs.finish() + 1);
        }
        return singleBlockRuns.get(key) - 1;
    }

    /// Returns whether the pair was new.
    boolean learn(long ip, int symbol) {
        if (3 * SLOT * size >= slots.length) {
            grow();
        }
        long key = ip << 8 | symbol;
        int slot = probe(slots, key);
        if (slots[slot] != 0) {
            return false;
        }
        size++;
        slots[slot] = key;
        slots[slot + 1] = trace(ip, symbol);
        return true;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (int slot = 0; slot < old.length; slot += SLOT) {
            if (old[slot] != 0) {
                System.arraycopy(old, slot, slots, probe(slots, old[slot]), SLOT);
            }
        }
    }

    /// Follows the symbol for as long as nothing unusual happens.
    private long trace(long from, int symbol) {
        long ip = from;
        long returnIp = from;
        int left = symbol;
        int flags = 0;
        int length = 0;
        for (; left != DONE && (flags & POPS) == 0 && length < Runs.MAX_BLOCKS; length++) {
            Block block = blocks.at(ip);
            BlockEnd end = block.end();
            boolean atTip = left == (DONE | THEN_TIP);
            boolean taken = atTip || oldest(left >> 1);
            boolean isOpen = (flags & PUSHES) != 0;
            if (!fits(end, atTip, taken, isOpen) || !isNear(block, from)) {
                break;
            }
            ip = end == BlockEnd.CONDITIONAL && !taken ? block.next() : block.target();
            if (end.isCall()) {
                returnIp = block.next();
                flags |= PUSHES;
            } else if (end == BlockEnd.RETURN) {
                ip = returnIp;
                flags = isOpen ? 0 : POPS;
            }
            if (end == BlockEnd.RETURN && isOpen && !atTip) {
                runs.appendReturn(block, ip);
            } else {
                runs.append(block, taken);
            }
            if (!end.isSilent()) {
                flags |= atTip ? TO_TIP : 0;
                left = atTip ? DONE : (int) withoutOldest(left >> 1) << 1 | (left & THEN_TIP);
            }
        }
        int run = length == 0 ? 0 : runs.finish();
        if (length == 0 || run >>> (Integer.SIZE - RUN_SHIFT) != 0) {
            return 0;
        }
        if (run >= returnIps.length) {
            returnIps = Arrays.copyOf(returnIps, 2 * run);
        }
        returnIps[run] = returnIp;
        return (ip - from) << 32 | (long) run << RUN_SHIFT | flags | left;
    }

    private static boolean fits(BlockEnd end, boolean atTip, boolean taken, boolean callIsOpen) {
        return switch (end) {
            case PLAIN, PTWRITE, MOV_CR3, JUMP -> true;
            case CALL -> !callIsOpen;
            case CONDITIONAL -> !atTip;
            case INDIRECT_JUMP -> atTip;
            case INDIRECT_CALL -> atTip && !callIsOpen;
            case RETURN -> taken;
            default -> false;
        };
    }

    private static boolean isNear(Block block, long from) {
        long toNext = block.next() - from;
        long toTarget = block.target() - from;
        return toNext == (int) toNext && toTarget == (int) toTarget && canHold(block.target()) && canHold(block.next());
    }

    /// @param outcomes below their stop bit
    static boolean oldest(long outcomes) {
        return (outcomes & Long.highestOneBit(outcomes) >>> 1) != 0;
    }

    static long withoutOldest(long outcomes) {
        long stop = Long.highestOneBit(outcomes) >>> 1;
        return (outcomes & (stop - 1)) | stop;
    }
}
