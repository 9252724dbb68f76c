package dev.cyclescope.internal.stepping;

import com.github.icedland.iced.x86.ConditionCode;
import com.github.icedland.iced.x86.Register;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Ptrace;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A stopped thread's `user_regs_struct`.
final class Registers {
    static final int RAX = 10;
    static final int FLAGS = 18;
    /// Lets one instruction run although a breakpoint is on it.
    static final long RESUME_FLAG = 1 << 16;
    /// Restart the call, unless a handler runs, in which case it fails with `EINTR`.
    static final long ERESTARTNOHAND = 514;

    private static final int ORIG_RAX = 15;
    private static final int RIP = 16;
    private static final int CS = 17;
    private static final int RSP = 19;
    private static final int FS_BASE = 21;
    private static final int GS_BASE = 22;
    /// From the processor's numbering, RAX to R15.
    private static final int[] GENERAL = {RAX, 11, 12, 5, RSP, 4, 13, 14, 9, 8, 7, 6, 3, 2, 1, 0};

    private static final long USER_64_BIT_CS = 0x33;
    private static final long ERESTARTSYS = 512;
    private static final long ERESTART_RESTARTBLOCK = 516;
    /// semop, rt_sigtimedwait, io_getevents, semtimedop and the three of epoll, which any ptrace stop makes fail.
    private static final Set<Long> FRAGILE_WAITS = Set.of(65L, 128L, 208L, 220L, 232L, 281L, 441L);

    final long[] words = new long[Ptrace.REGISTERS];

    long ip() {
        return words[RIP];
    }

    long stackPointer() {
        return words[RSP];
    }

    /// Negative outside a system call.
    long syscall() {
        return words[ORIG_RAX];
    }

    boolean is64Bit() {
        return words[CS] == USER_64_BIT_CS;
    }

    boolean resumes() {
        return (words[FLAGS] & RESUME_FLAG) != 0;
    }

    /// Whether its next instruction is the system call once more, or a handler's first.
    boolean willRestartSyscall() {
        return syscall() >= 0 && -words[RAX] >= ERESTARTSYS && -words[RAX] <= ERESTART_RESTARTBLOCK;
    }

    /// The kernel puts this result in place before it looks at the call.
    boolean syscallHasNotRun() {
        return syscall() >= 0 && -words[RAX] == Errno.ENOSYS;
    }

    boolean syscallWasInterrupted() {
        return syscall() >= 0 && -words[RAX] == Errno.EINTR;
    }

    boolean fragileWaitFailed() {
        return syscallWasInterrupted() && FRAGILE_WAITS.contains(syscall());
    }

    /// One of iced's registers, or a segment's base. Null for those that no usual branch uses.
    @Nullable
    Long value(int register) {
        if (register >= Register.RAX && register <= Register.R15) {
            return words[GENERAL[register - Register.RAX]];
        }
        return switch (register) {
            case Register.FS -> words[FS_BASE];
            case Register.GS -> words[GS_BASE];
            case Register.ES, Register.CS, Register.SS, Register.DS -> 0L;
            default -> null;
        };
    }

    /// Conditions come in pairs, of which the second is the opposite of the first.
    boolean satisfies(int condition) {
        boolean carry = flag(0);
        boolean zero = flag(6);
        boolean less = flag(7) != flag(11);
        boolean first = switch ((condition - 1) | 1) {
            case ConditionCode.O -> flag(11);
            case ConditionCode.B -> carry;
            case ConditionCode.E -> zero;
            case ConditionCode.BE -> carry || zero;
            case ConditionCode.S -> flag(7);
            case ConditionCode.P -> flag(2);
            case ConditionCode.L -> less;
            default -> less || zero;
        };
        return first == (condition % 2 == 1);
    }

    private boolean flag(int bit) {
        return ((words[FLAGS] >>> bit) & 1) != 0;
    }
}
