package dev.cyclescope.internal.stepping;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.internal.pt.BlockEnd;
import dev.cyclescope.internal.pt.InstructionReader;

/// Instructions from `first` up to the next one, at `last`, that may not go on to its neighbour.
final class Stretch {
    private static final int LINUX_SYSCALL_VECTOR = 0x80;

    final long first;
    final long last;
    final long next;
    /// Where a direct branch leads.
    final long target;

    final BlockEnd end;
    final Instruction instruction;
    /// Its bytes, if they may change; else empty.
    byte[] watched = {};

    private int times = 2;
    private int timesTaken = 1;

    Stretch(CodeSpace code, long first) {
        var reader = new InstructionReader(code, Long.SIZE);
        long ip = first;
        BlockEnd found = reader.classify(ip);
        while (goesOn(found, reader, ip)) {
            ip = reader.next();
            found = reader.classify(ip);
        }
        this.first = first;
        last = ip;
        next = found.isCode() ? reader.next() : ip;
        target = reader.target();
        end = found;
        instruction = reader.read(ip).copy();
    }

    private static boolean goesOn(BlockEnd end, InstructionReader reader, long ip) {
        if (end != BlockEnd.PLAIN) {
            return end == BlockEnd.PTWRITE;
        }
        // A stop aborts a transaction, which is a jump. What follows UD2 need not be code.
        int code = reader.read(ip).getCode();
        return code != Code.XBEGIN_REL32 && code != Code.UD2;
    }

    /// With the marker that an emulated PTWRITE jumps over.
    int sizeBytes() {
        return (int) ((end == BlockEnd.MARKER ? target : next) - first);
    }

    /// Whether ptrace stops at its last instruction without a breakpoint.
    boolean endsInSyscall() {
        return instruction.getCode() == Code.SYSCALL
                || (instruction.getCode() == Code.INT_IMM8
                        && (instruction.getImmediate8() & 0xFF) == LINUX_SYSCALL_VECTOR);
    }

    void count(boolean taken) {
        times++;
        timesTaken += taken ? 1 : 0;
        if (times == 64) {
            times /= 2;
            timesTaken /= 2;
        }
    }

    /// How likely its conditional branch is to be taken, by its recent past.
    float chanceTaken() {
        return (float) timesTaken / (float) times;
    }
}
