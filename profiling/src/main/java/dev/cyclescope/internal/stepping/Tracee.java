package dev.cyclescope.internal.stepping;

import dev.cyclescope.internal.linux.Ptrace;
import dev.cyclescope.internal.linux.Ptrace.Resume;
import dev.cyclescope.internal.pt.BlockEnd;
import org.jspecify.annotations.Nullable;

/// One stepped thread. Its methods are for when it is stopped.
final class Tracee {
    private static final int SYSCALL_BYTES = 2;
    private static final long TRAP_BIT = 1L << (Ptrace.SIGTRAP - 1);
    private static final int TRAP_TRACE = 2;
    private static final int TRAP_HWBKPT = 4;

    final int tid;
    final Space space;
    final Registers registers = new Registers();
    /// Null if every function is traced.
    final @Nullable Visit visit;

    boolean inSyscall;

    private final Ptrace ptrace;
    private final BranchLog log;
    private final Breakpoints breakpoints;
    private final long[] wanted = new long[Breakpoints.MOST];
    private @Nullable Route route;
    /// The program's signal mask, while we have taken SIGTRAP out of it; else 0.
    private long ownMask;

    private boolean holdsBackTrap;

    Tracee(Ptrace ptrace, int tid, Space space, BranchLog log, int breakpoints, boolean oneFunction) {
        this.ptrace = ptrace;
        this.tid = tid;
        this.space = space;
        this.log = log;
        this.breakpoints = new Breakpoints(ptrace, tid, breakpoints);
        visit = oneFunction ? new Visit() : null;
    }

    void readRegisters() {
        space.stoppedTid = tid;
        ptrace.readRegisters(tid, registers.words);
    }

    int breakpointCount() {
        return breakpoints.count();
    }

    boolean hasRoute() {
        return route != null;
    }

    /// Whether its next stop is only some instructions off. Code that changes can lead it off its route.
    boolean isSureToStop() {
        return route != null && route.isFixed();
    }

    boolean isTraced() {
        return visit == null || visit.isOn();
    }

    boolean stoppedForUs(int signalCode) {
        return signalCode == TRAP_HWBKPT || (signalCode == TRAP_TRACE && route != null && route.isSingleStep());
    }

    /// Logs the way to where it has stopped.
    ///
    /// @param trapped whether it hit our breakpoint or made our step, and so is sure to have moved
    void catchUp(boolean trapped) {
        Route taken = route;
        // A loop can bring it back to the start, but then it has used up the resume flag.
        if (taken != null
                && (trapped
                        || registers.ip() != taken.startIp()
                        || (breakpoints.isOn(registers.ip()) && !registers.resumes()))) {
            follow(taken, registers.ip());
        }
        route = null;
    }

    private void follow(Route taken, long ip) {
        log.begin(taken.startIp());
        if (!taken.logPathTo(ip, log)) {
            log.lost();
        }
    }

    void entersSyscall() {
        long ip = registers.ip() - SYSCALL_BYTES;
        if (route != null) {
            follow(route, ip);
        }
        route = null;
        if (isTraced()) {
            log.begin(ip);
            log.entersKernel(ip);
        }
        restoreMask();
    }

    /// Ends the trace at the thread's last stop. One that is killed as it enters a system call does not stop there.
    void exits() {
        if (route != null && registers.syscallHasNotRun() && route.reaches(registers.ip() - SYSCALL_BYTES)) {
            entersSyscall();
        }
        pause();
    }

    /// Ends the trace here, since what runs next is a signal handler, or is not traced.
    void pause() {
        catchUp(false);
        log.end(registers.ip());
        restoreMask();
    }

    /// A trap that the thread has blocked would make the kernel unblock it and drop the program's handler. So SIGTRAP
    /// is unblocked while the thread runs our route, where it cannot tell.
    private void unblockTrap() {
        // After such a call the kernel holds a second mask, which setting one would lose.
        if (ownMask == 0 && !registers.syscallWasInterrupted()) {
            long mask = ptrace.signalMask(tid);
            if ((mask & TRAP_BIT) != 0) {
                ptrace.setSignalMask(tid, mask & ~TRAP_BIT);
                ownMask = mask;
            }
        }
    }

    private void restoreMask() {
        if (ownMask != 0) {
            ptrace.setSignalMask(tid, ownMask);
            ownMask = 0;
        }
        if (holdsBackTrap) {
            holdsBackTrap = false;
            ptrace.signal(tid, Ptrace.SIGTRAP);
        }
    }

    /// Keeps a SIGTRAP that someone sent for later, if it came only because we unblocked it.
    boolean holdBackTrap(int signalCode) {
        boolean early = ownMask != 0 && signalCode <= 0;
        holdsBackTrap |= early;
        return early;
    }

    /// Makes a wait that only our presence has broken start again. It needs a stop on the way to signal delivery.
    void mendWait() {
        if (registers.fragileWaitFailed()) {
            registers.words[Registers.RAX] = -Registers.ERESTARTNOHAND;
            ptrace.setRegister(tid, Registers.RAX, -Registers.ERESTARTNOHAND);
        }
    }

    /// Sends it on from an instruction boundary.
    ///
    /// @param fromKernel whether its signal mask may have changed
    void proceed(boolean fromKernel) {
        if (visit != null && visit.endsAt(registers.stackPointer())) {
            pause();
        }
        if (isTraced() && !registers.willRestartSyscall()) {
            if (fromKernel) {
                unblockTrap();
            }
            plan();
        }
        resume(0);
    }

    private void plan() {
        boolean leaves = visit != null
                && visit.isOutermost(registers.stackPointer())
                && space.current(registers.ip()).end == BlockEnd.RETURN
                && space.current(registers.ip()).last == registers.ip();
        var next = new Route(space, registers, leaves ? 0 : breakpoints.count());
        breakpoints.set(wanted, next.breakpoints(wanted), next::reaches);
        if (breakpoints.isOn(registers.ip()) && !registers.resumes()) {
            ptrace.setRegister(tid, Registers.FLAGS, registers.words[Registers.FLAGS] | Registers.RESUME_FLAG);
        }
        route = next;
    }

    /// Lets it go on as planned. System calls stop it if they may map code that we need to know of.
    void resume(int signal) {
        if (!isTraced()) {
            breakpoints.set(space.entries, space.entries.length, _ -> true);
        }
        boolean free = !isTraced() && space.entries.length > 0;
        inSyscall &= !free;
        boolean step = route != null && route.isSingleStep();
        ptrace.resume(tid, step ? Resume.ONE_INSTRUCTION : free ? Resume.FREELY : Resume.UNTIL_SYSCALL, signal);
    }

    /// Takes back all that we did to it.
    void clear() {
        route = null;
        breakpoints.turnOff();
        restoreMask();
    }
}
