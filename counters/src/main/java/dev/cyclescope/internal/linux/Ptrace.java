package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/// The requests of ptrace(2), with x86-64's registers. The kernel takes them only from the thread that seized the
/// tracee, so that thread owns this object. A request for a thread that was killed meanwhile fails with `ESRCH`.
public final class Ptrace {
    public static final int SIGTRAP = 5;

    /// The length of `user_regs_struct`, in words.
    public static final int REGISTERS = 27;

    public static final int EVENT_EXEC = 4;
    public static final int EVENT_EXIT = 6;
    public static final int EVENT_STOP = 128;

    public static final long MARK_SYSCALLS = 1;
    public static final long FOLLOW_CHILDREN = 2 | 4 | 8;
    public static final long STOP_AT_EXEC = 1 << EVENT_EXEC;
    public static final long STOP_AT_EXIT = 1 << EVENT_EXIT;

    private static final int POKEUSER = 6;
    private static final int GETREGS = 12;
    private static final int SETOPTIONS = 0x4200;
    private static final int GETEVENTMSG = 0x4201;
    private static final int GETSIGINFO = 0x4202;
    private static final int SEIZE = 0x4206;
    private static final int INTERRUPT = 0x4207;
    private static final int GETSIGMASK = 0x420a;
    private static final int SETSIGMASK = 0x420b;
    private static final int DEBUG_REGISTERS_OFFSET = 848;
    private static final int SI_CODE_OFFSET = 8;
    private static final int WNOHANG = 1;
    /// `__WALL | __WNOTHREAD`: threads too, and none of the children of this process's other threads.
    private static final int OWN_TRACEES = 0x6000_0000;

    /// The ways to let a stopped thread go on.
    public enum Resume {
        FREELY(7),
        ONE_INSTRUCTION(9),
        DETACHED(17),
        UNTIL_SYSCALL(24),
        /// Leaves it stopped for job control, until a SIGCONT.
        LISTENING(0x4208);

        private final int request;

        Resume(int request) {
            this.request = request;
        }
    }

    /// A thread that has stopped or ended, with its wait status.
    public record Stop(int tid, int status) {
        public static final Stop NO_TRACEES = new Stop(-1, 0);

        public boolean hasEnded() {
            return (status & 0xFF) != 0x7F;
        }

        public int signal() {
            return (status >> 8) & 0x7F;
        }

        public boolean isAtSyscall() {
            return (status & 0x8000) != 0;
        }

        public int event() {
            return status >>> 16;
        }
    }

    private final MemorySegment scratch = Arena.ofAuto().allocate(JAVA_LONG, REGISTERS);

    private static void request(int request, int tid, long address, long data) {
        Syscall.PTRACE.call(request, tid, address, data, 0, 0);
    }

    public void seize(int tid, long options) {
        request(SEIZE, tid, 0, options);
    }

    public void setOptions(int tid, long options) {
        request(SETOPTIONS, tid, 0, options);
    }

    /// Asks for an [#EVENT_STOP] before the thread next runs an instruction. Any other stop cancels that.
    public void interrupt(int tid) {
        request(INTERRUPT, tid, 0, 0);
    }

    public void resume(int tid, Resume how, int signal) {
        request(how.request, tid, 0, signal);
    }

    public void readRegisters(int tid, long[] registers) {
        request(GETREGS, tid, 0, scratch.address());
        MemorySegment.copy(scratch, JAVA_LONG, 0, registers, 0, REGISTERS);
    }

    public void setRegister(int tid, int index, long value) {
        request(POKEUSER, tid, (long) index * Long.BYTES, value);
    }

    public void setDebugRegister(int tid, int number, long value) {
        request(POKEUSER, tid, DEBUG_REGISTERS_OFFSET + (long) number * Long.BYTES, value);
    }

    public long eventMessage(int tid) {
        request(GETEVENTMSG, tid, 0, scratch.address());
        return scratch.get(JAVA_LONG, 0);
    }

    /// The `si_code` of the signal that it has stopped for.
    public int signalCode(int tid) {
        request(GETSIGINFO, tid, 0, scratch.address());
        return scratch.get(JAVA_INT, SI_CODE_OFFSET);
    }

    public long signalMask(int tid) {
        request(GETSIGMASK, tid, Long.BYTES, scratch.address());
        return scratch.get(JAVA_LONG, 0);
    }

    public void setSignalMask(int tid, long mask) {
        scratch.set(JAVA_LONG, 0, mask);
        request(SETSIGMASK, tid, Long.BYTES, scratch.address());
    }

    public void signal(int tid, int signal) {
        Syscall.TKILL.call(tid, signal, 0);
    }

    /// Null if none has stopped and `block` is false.
    public @Nullable Stop next(boolean block) {
        try {
            long tid = Syscall.WAIT4.call(-1, scratch.address(), OWN_TRACEES | (block ? 0 : WNOHANG));
            return tid == 0 ? null : new Stop((int) tid, scratch.get(JAVA_INT, 0));
        } catch (SystemCallException failure) {
            if (failure.errno() == Errno.ECHILD) {
                return Stop.NO_TRACEES;
            }
            throw failure;
        }
    }
}
