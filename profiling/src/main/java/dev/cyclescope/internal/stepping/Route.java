package dev.cyclescope.internal.stepping;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.OpKind;
import dev.cyclescope.internal.pt.BlockEnd;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The ways that a stopped thread may go next, as a tree whose every leaf is a breakpoint or a system call.
///
/// No two nodes share an address. So wherever the thread stops, for whatever reason, its address tells the path:
///
///     ret (registers tell) --> ... jz --> ... call --> ... jne --> ... ret   breakpoint
///                                   |                       '----> ... jb    breakpoint
///                                   '---> ... syscall
///
/// The likeliest leaf grows first, until the breakpoints are used up.
final class Route {
    private static final int MOST_NODES = 24;
    private static final long UNKNOWN = 0;

    private static final class Node {
        final @Nullable Node parent;
        final boolean byTakenBranch;
        final long first;
        final float chance;
        /// Null while the node is only its first instruction.
        @Nullable
        Stretch stretch;

        long last;
        boolean isLeaf = true;
        boolean mayGrow = true;

        Node(@Nullable Node parent, boolean byTakenBranch, long first, float chance) {
            this.parent = parent;
            this.byTakenBranch = byTakenBranch;
            this.first = first;
            this.last = first;
            this.chance = chance;
        }

        boolean needsBreakpoint() {
            return isLeaf && (stretch == null || !stretch.endsInSyscall());
        }
    }

    private final Space space;
    private final Stretch start;
    private final Node root;
    private final List<Node> nodes = new ArrayList<>();
    private final boolean singleStep;
    private boolean bitIsSet;

    /// @param breakpoints how many there are; with none, the route is one instruction
    Route(Space space, Registers registers, int breakpoints) {
        this.space = space;
        start = space.current(registers.ip());
        root = new Node(null, false, start.first, 1);
        take(root, start);
        boolean atBranch = start.first == start.last && !start.endsInSyscall();
        long destination = atBranch ? destination(registers) : UNKNOWN;
        boolean atSyscall = start.first == start.last && !atBranch;
        singleStep = !atSyscall && (breakpoints == 0 || (atBranch && destination == UNKNOWN));
        if (singleStep) {
            return;
        }
        if (atBranch) {
            // The root stays out of the nodes, so that a loop may end at the branch where it began.
            root.isLeaf = false;
            var node = new Node(root, start.end.isConditional() ? bitIsSet : true, destination, 1);
            take(node, space.current(destination));
            nodes.add(node);
        } else {
            nodes.add(root);
        }
        grow(breakpoints);
    }

    private static void take(Node node, Stretch stretch) {
        node.stretch = stretch;
        node.last = stretch.last;
    }

    /// Where the branch at the start leads. Another thread could change a pointer after we have read it.
    private long destination(Registers registers) {
        Instruction branch = start.instruction;
        if (branch.isJccShortOrNear()) {
            bitIsSet = registers.satisfies(branch.getConditionCode());
            return bitIsSet ? start.target : start.next;
        }
        Long target = switch (branch.getCode()) {
            case Code.RETNQ, Code.RETNQ_IMM16 -> space.wordAt(registers.stackPointer());
            case Code.JMP_RM64, Code.CALL_RM64 -> {
                if (branch.getOp0Kind() == OpKind.REGISTER) {
                    yield registers.value(branch.getOp0Register());
                }
                Long pointer = branch.getVirtualAddress(0, 0, (register, _, _) -> registers.value(register));
                yield pointer == null || space.threads > 1 ? UNKNOWN : space.wordAt(pointer);
            }
            default -> start.end.isDirectBranch() ? start.target : UNKNOWN;
        };
        return target != null && target > 0 && space.current(target).sizeBytes() > 0 ? target : UNKNOWN;
    }

    private void grow(int breakpoints) {
        while (nodes.size() < MOST_NODES) {
            Node best = null;
            int used = 0;
            for (Node node : nodes) {
                used += node.needsBreakpoint() ? 1 : 0;
                best = node.mayGrow && (best == null || node.chance > best.chance) ? node : best;
            }
            if (best == null) {
                return;
            }
            Stretch stretch = best.stretch;
            if (stretch == null) {
                lengthen(best);
            } else {
                best.mayGrow = false;
                branchOut(best, stretch, used < breakpoints);
            }
        }
    }

    private void lengthen(Node node) {
        Stretch stretch = space.ahead(node.first);
        if (stretch != null && isFree(node.first, stretch.last, node)) {
            take(node, stretch);
        } else {
            node.mayGrow = false;
        }
    }

    private void branchOut(Node node, Stretch stretch, boolean hasSpareBreakpoint) {
        boolean passable = stretch.watched.length == 0 && (node == root || stretch.last != start.first);
        if (!passable || stretch.target <= 0 || !isFree(stretch.target, stretch.target, null)) {
            return;
        }
        if (stretch.end.isDirectBranch()) {
            nodes.add(new Node(node, true, stretch.target, node.chance));
            node.isLeaf = false;
        } else if (stretch.end == BlockEnd.CONDITIONAL
                && hasSpareBreakpoint
                && isFree(stretch.next, stretch.next, null)) {
            nodes.add(new Node(node, true, stretch.target, node.chance * stretch.chanceTaken()));
            nodes.add(new Node(node, false, stretch.next, node.chance * (1 - stretch.chanceTaken())));
            node.isLeaf = false;
        }
    }

    private boolean isFree(long first, long last, @Nullable Node except) {
        for (Node node : nodes) {
            if (node != except && first <= node.last && node.first <= last) {
                return false;
            }
        }
        return true;
    }

    boolean isSingleStep() {
        return singleStep;
    }

    /// Only the start and the node after it can be code that may change.
    boolean isFixed() {
        Stretch first = singleStep ? null : nodes.getFirst().stretch;
        return start.watched.length == 0 && (first == null || first.watched.length == 0);
    }

    long startIp() {
        return start.first;
    }

    /// Whether the thread may come to this address.
    boolean reaches(long address) {
        return !isFree(address, address, null);
    }

    /// Returns how many there are.
    int breakpoints(long[] into) {
        int count = 0;
        for (Node node : nodes) {
            if (node.needsBreakpoint()) {
                into[count++] = node.last;
            }
        }
        return count;
    }

    /// Logs the branches on the way to `ip`. Returns false if that is off the route, or the code has changed.
    boolean logPathTo(long ip, BranchLog log) {
        if (singleStep) {
            return logStep(ip, log);
        }
        for (Node node : nodes) {
            if (node.first <= ip && ip <= node.last) {
                return logPathTo(node, log);
            }
        }
        return false;
    }

    private boolean logPathTo(Node node, BranchLog log) {
        Node parent = node.parent;
        if (parent != null && parent.stretch != null) {
            if (!logPathTo(parent, log)) {
                return false;
            }
            parent.stretch.count(node.byTakenBranch);
            if (node.byTakenBranch) {
                log.branch(parent.stretch, node.first);
            }
        }
        return node.stretch == null || space.isIntact(node.stretch);
    }

    private boolean logStep(long ip, BranchLog log) {
        if (start.first != start.last) {
            return ip >= start.first && ip <= start.last;
        }
        switch (start.end) {
            case MISSING, INVALID -> {
                return false;
            }
            case SYSCALL -> log.entersKernel(start.last);
            case BIT, CONDITIONAL, PLAIN -> {
                if (start.end == BlockEnd.BIT ? bitIsSet : ip != start.next) {
                    log.branch(start, ip);
                }
            }
            default -> log.branch(start, ip);
        }
        return true;
    }
}
