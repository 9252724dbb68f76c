package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.TracedFunction;
import dev.cyclescope.internal.flow.AddressMap;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The blocks of one [CodeSpace], decoded when they are first reached.
///
/// One thread adds blocks. Others may read, through [#byNumber], those that it has told them of.
public final class Blocks {
    private record Cut(long first, long before) {}

    private final CodeSpace code;
    private final InstructionReader instructions;
    private final boolean byFunction;
    private final AddressMap numbers = new AddressMap();
    private final Map<Cut, Block> prefixes = new HashMap<>();
    private volatile Block[] byNumber = new Block[256];
    /// That of the last block, which is usually that of the next.
    private @Nullable TracedFunction function;

    private int count = AddressMap.ABSENT + 1;

    /// @param byFunction whether blocks know their function, and end where it does
    public Blocks(CodeSpace code, int bitness, boolean byFunction) {
        this.code = code;
        this.byFunction = byFunction;
        instructions = new InstructionReader(code, bitness);
    }

    int count() {
        return count;
    }

    Block[] byNumber() {
        return byNumber;
    }

    public Block at(long ip) {
        int number = numbers.get(ip);
        if (number != AddressMap.ABSENT) {
            return byNumber[number];
        }
        if (byFunction && (function == null || !function.contains(ip))) {
            function = code.functionAt(ip);
        }
        Block block = decode(ip, function == null ? ip : function.end(), function);
        numbers.put(ip, block.number());
        return block;
    }

    /// The part of a block before the instruction at `ip`, or null if no instruction but its first starts there.
    public @Nullable Block prefix(Block block, long ip) {
        if (Long.compareUnsigned(ip - block.first() - 1, block.last() - block.first()) >= 0) {
            return null;
        }
        Block prefix =
                prefixes.computeIfAbsent(new Cut(block.first(), ip), _ -> decode(block.first(), ip, block.function()));
        return prefix.next() == ip ? prefix : null;
    }

    private Block decode(long first, long stop, @Nullable TracedFunction owner) {
        BlockEnd end = Graph.canHold(first) ? instructions.classify(first) : BlockEnd.MISSING;
        long last = first;
        long next = instructions.next();
        int length = 1;
        for (;
                end == BlockEnd.PLAIN
                        && length < Block.MAX_INSTRUCTIONS
                        && Long.compareUnsigned(next - first - 1, stop - first - 1) < 0;
                length++) {
            BlockEnd following = instructions.classify(next);
            if (!following.isCode()) {
                break;
            }
            end = following;
            last = next;
            next = instructions.next();
        }
        long target = end.isDirectBranch() || end.isConditional() ? instructions.target() : next;
        if (count == byNumber.length) {
            byNumber = Arrays.copyOf(byNumber, 2 * count);
        }
        var block = new Block(count, first, last, length, end, next, target, owner);
        byNumber[count++] = block;
        return block;
    }
}
