package dev.cyclescope.internal.stepping;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Ptrace;
import dev.cyclescope.internal.linux.Ptrace.Resume;
import dev.cyclescope.internal.linux.Ptrace.Stop;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.process.Exit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/// Follows threads from stop to stop. All its methods are for one thread, which has no children of its own.
public final class Stepper {
    /// mmap, mprotect, munmap, mremap, shmat, shmdt and pkey_mprotect.
    private static final Set<Long> MAPPING_CALLS = Set.of(9L, 10L, 11L, 25L, 30L, 67L, 329L);

    private static final long PRCTL = 157;
    private static final long LONGEST_PAUSE_NANOS = 2_000_000;
    private static final long SPIN_NANOS = 100_000;
    private static final Pattern TRAP_IS_PENDING =
            Pattern.compile("(?m)^SigPnd:\\s*\\p{XDigit}*[13579bdf]\\p{XDigit}$");

    private final Ptrace ptrace = new Ptrace();
    private final Proc proc;
    private final Journal journal;
    private final Optional<Entries> function;
    private final int breakpoints;
    private final Set<String> notes;
    private final BiConsumer<Integer, Optional<Exit>> onGone;

    private final Int2ObjectHashMap<Tracee> tracees = new Int2ObjectHashMap<>();
    private final Map<Integer, Space> spaces = new HashMap<>();
    private final SequencedMap<Integer, Stop> waiting = new LinkedHashMap<>();
    /// Stopped by job control.
    private final Set<Integer> listening = new HashSet<>();

    private long options = Ptrace.MARK_SYSCALLS | Ptrace.STOP_AT_EXEC | Ptrace.FOLLOW_CHILDREN;
    /// A command that has yet to run its program.
    private int starting;

    /// How many threads are running and sure to stop soon.
    private int expected;

    private boolean leaving;
    private @Nullable RuntimeException failure;

    /// @param breakpoints the most debug registers to use
    /// @param onGone is told when no thread of a process is traced any more, with its end if we took that from
    ///     its parent
    public Stepper(
            Proc proc,
            Journal journal,
            Optional<String> function,
            int breakpoints,
            Set<String> notes,
            BiConsumer<Integer, Optional<Exit>> onGone) {
        this.proc = proc;
        this.journal = journal;
        this.function = function.map(Entries::new);
        this.breakpoints = breakpoints;
        this.notes = notes;
        this.onGone = onGone;
    }

    /// Traces a process from its next exec on.
    public void adopt(int pid) {
        ptrace.seize(pid, options);
        starting = pid;
    }

    /// Traces a running thread from now on.
    public void attach(int tid, boolean withChildren) {
        options = withChildren ? options : options & ~Ptrace.FOLLOW_CHILDREN;
        ptrace.seize(tid, options | Ptrace.STOP_AT_EXIT);
        interrupt(tid);
    }

    /// Deals with a stop if there is one.
    public void poll() {
        Stop stop = next(false);
        if (stop != null && !stop.equals(Stop.NO_TRACEES)) {
            handle(stop);
        }
    }

    /// Returns when every thread has ended or been let go, and only then throws what went wrong.
    public void run(BooleanSupplier enough) {
        for (long idleSince = 0; ; ) {
            if (!leaving && (failure != null || journal.isFull() || enough.getAsBoolean())) {
                leaving = true;
                tracees.keySet().forEach(this::interrupt);
            }
            guarded(journal::saveNowAndThen);
            // Nothing can wake us from a wait, so we wait only for a stop that is sure to come.
            Stop stop = next(expected > 0 && !leaving);
            if (Stop.NO_TRACEES.equals(stop)) {
                break;
            } else if (stop != null) {
                handle(stop);
                idleSince = 0;
            } else {
                idleSince = idleSince == 0 ? System.nanoTime() : idleSince;
                idle(System.nanoTime() - idleSince);
            }
        }
        spaces.values().forEach(Space::close);
        guarded(journal::save);
        if (failure != null) {
            throw failure;
        }
        function.ifPresent(entries -> entries.verdict().ifPresent(notes::add));
    }

    /// The kernel always tells of the newest thread first, so two busy ones would starve the rest. Therefore all
    /// that have stopped get their turn before any has a second.
    private @Nullable Stop next(boolean wait) {
        if (waiting.isEmpty()) {
            Stop stop = ptrace.next(wait);
            if (tracees.size() < 2 || stop == null || stop.equals(Stop.NO_TRACEES)) {
                return stop;
            }
            for (; stop != null && !stop.equals(Stop.NO_TRACEES); stop = ptrace.next(false)) {
                // A thread that is killed meanwhile has left its earlier stop.
                waiting.put(stop.tid(), stop);
            }
        }
        return waiting.pollFirstEntry().getValue();
    }

    @SuppressWarnings("ThreadPriorityCheck") // The tracee may be waiting for this CPU.
    private static void idle(long nanosSoFar) {
        if (nanosSoFar < SPIN_NANOS) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(Math.min(nanosSoFar / 8, LONGEST_PAUSE_NANOS));
        }
    }

    private void interrupt(int tid) {
        guarded(() -> ptrace.interrupt(tid));
    }

    /// Returns false after a failure. A thread that was killed meanwhile is none: its end is yet to be told.
    private boolean guarded(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException problem) {
            if (!(problem instanceof SystemCallException call && call.errno() == Errno.ESRCH)) {
                failure = failure == null ? problem : failure;
                return false;
            }
        }
        return true;
    }

    private void handle(Stop stop) {
        int tid = stop.tid();

        Tracee before = tracees.get(tid);
        expected -= before != null && before.isSureToStop() && !listening.remove(tid) ? 1 : 0;
        if (stop.hasEnded()) {
            forget(tid, Optional.of(new Exit((stop.status() >> 8) & 0xFF, stop.status() & 0x7F)));
        } else if (!guarded(() -> dispatch(stop))) {
            guarded(() -> detach(tid, 0));
        }
        Tracee after = tracees.get(tid);
        expected += after != null && after.isSureToStop() && !listening.contains(tid) ? 1 : 0;
    }

    private void dispatch(Stop stop) {
        int tid = stop.tid();
        if (stop.event() == Ptrace.EVENT_EXEC) {
            execed(tid);
        } else if (tid == starting) {
            ptrace.resume(tid, Resume.FREELY, stop.event() == 0 ? stop.signal() : 0);
            return;
        }
        Tracee tracee = tracees.containsKey(tid) ? tracees.get(tid) : meet(tid, stop.event() == Ptrace.EVENT_EXEC);
        if (tracee == null) {
            detach(tid, stop.event() == 0 ? stop.signal() : 0);
            return;
        }
        tracee.readRegisters();
        if (stop.isAtSyscall()) {
            atSyscall(tracee);
        } else if (stop.event() == 0) {
            atSignal(tracee, stop.signal());
        } else if (stop.event() == Ptrace.EVENT_STOP) {
            atInterruption(tracee, stop.signal() != Ptrace.SIGTRAP);
        } else if (stop.event() == Ptrace.EVENT_EXIT) {
            tracee.exits();
            detach(tid, 0);
        } else {
            tracee.inSyscall = true;
            if (!leavesLater(tracee)) {
                tracee.resume(0);
            }
        }
    }

    /// Whichever thread calls exec, it comes out with the id of the process.
    private void execed(int pid) {
        starting = starting == pid ? 0 : starting;
        ptrace.setOptions(pid, options | Ptrace.STOP_AT_EXIT);
        tracees.remove((int) ptrace.eventMessage(pid));
        tracees.remove(pid);
        Optional.ofNullable(spaces.remove(pid)).ifPresent(Space::close);
    }

    /// Null for a thread that cannot be followed.
    private @Nullable Tracee meet(int tid, boolean isNewProgram) {
        var registers = new Registers();
        ptrace.readRegisters(tid, registers.words);
        int pid = proc.status(tid, "Tgid");
        if (!registers.is64Bit()) {
            notes.add("process " + pid + " ran untraced, since it is a 32-bit program");
            return null;
        }
        Space space = spaces.get(pid);
        journal.named(pid, tid, isNewProgram);
        if (space == null) {
            try {
                space = new Space(pid, tid, journal);
            } catch (CyclescopeException closed) {
                notes.add(closed.getMessage() + ", so it ran untraced");
                return null;
            }
            spaces.put(pid, space);
        }
        var tracee = new Tracee(ptrace, tid, space, journal.logOf(tid), breakpoints, function.isPresent());
        tracees.put(tid, tracee);
        if (tracee.breakpointCount() == 0 && breakpoints > 0) {
            notes.add("no debug register could be had, so stepping stopped at every instruction");
        }
        if (space.threads++ == 0) {
            remap(tracee);
        }
        return tracee;
    }

    private void remap(Tracee tracee) {
        Space space = tracee.space;
        if (space.refresh() && function.isPresent()) {
            boolean wasAbsent = space.entries.length == 0;
            space.entries = function.get().in(space, tracee.breakpointCount());
            for (Tracee other : wasAbsent && space.entries.length > 0 ? tracees.values() : List.<Tracee>of()) {
                if (other.space == space && other != tracee && !other.inSyscall) {
                    interrupt(other.tid);
                }
            }
        }
    }

    private void atSyscall(Tracee tracee) {
        tracee.inSyscall = !tracee.inSyscall;
        if (tracee.inSyscall) {
            tracee.entersSyscall();
        } else if (MAPPING_CALLS.contains(tracee.registers.syscall())) {
            remap(tracee);
        } else if (tracee.registers.syscall() == PRCTL) {
            journal.named(tracee.space.pid, tracee.tid, false);
        }
        if (leavesLater(tracee)) {
            return;
        }
        if (tracee.inSyscall) {
            tracee.resume(0);
        } else {
            tracee.proceed(true);
        }
    }

    /// A thread is let go only after its system call, where a wait that we broke can be mended.
    private boolean leavesLater(Tracee tracee) {
        if (leaving) {
            tracee.clear();
            ptrace.interrupt(tracee.tid);
            ptrace.resume(tracee.tid, Resume.FREELY, 0);
        }
        return leaving;
    }

    private void atSignal(Tracee tracee, int signal) {
        int code = signal == Ptrace.SIGTRAP ? ptrace.signalCode(tracee.tid) : 0;
        boolean ours = tracee.stoppedForUs(code);
        if (ours || (signal == Ptrace.SIGTRAP && tracee.holdBackTrap(code))) {
            tracee.catchUp(ours);
            atTrap(tracee);
            return;
        }
        tracee.pause();
        tracee.mendWait();
        if (leaving) {
            detach(tracee.tid, signal);
            return;
        }
        if (tracee.isTraced()) {
            // It then stops before its next instruction, which may be a handler's first.
            ptrace.interrupt(tracee.tid);
        }
        tracee.resume(signal);
    }

    private void atTrap(Tracee tracee) {
        if (leaving) {
            tracee.pause();
            detach(tracee.tid, 0);
            return;
        }
        Visit visit = tracee.visit;
        boolean enters = visit != null && !visit.isOn();
        if (visit != null && enters) {
            remap(tracee);
            if (function.orElseThrow().isEntered(tracee.space, tracee.registers.ip())) {
                visit.begin(tracee.registers.stackPointer());
            }
        }
        tracee.proceed(enters);
    }

    private void atInterruption(Tracee tracee, boolean byJobControl) {
        if (leaving) {
            leave(tracee);
        } else if (byJobControl) {
            listening.add(tracee.tid);
            ptrace.resume(tracee.tid, Resume.LISTENING, 0);
        } else if (tracee.hasRoute()) {
            // A trap of ours may be waiting behind this stop, so the route must stand.
            tracee.resume(0);
        } else {
            tracee.mendWait();
            if (tracee.visit != null) {
                tracee.visit.afterSignal(tracee.registers.stackPointer());
            }
            tracee.proceed(true);
        }
    }

    private void leave(Tracee tracee) {
        boolean trapWaits = (ptrace.signalMask(tracee.tid) & (1L << (Ptrace.SIGTRAP - 1))) == 0
                && TRAP_IS_PENDING
                        .matcher(Kernel.real()
                                .text("/proc/" + tracee.tid + "/status")
                                .orElse(""))
                        .find();
        if (trapWaits) {
            // If it is ours, it would kill the thread once we have gone.
            tracee.resume(0);
        } else {
            tracee.pause();
            tracee.mendWait();
            detach(tracee.tid, 0);
        }
    }

    private void detach(int tid, int signal) {
        Tracee tracee = tracees.get(tid);
        if (tracee != null) {
            tracee.clear();
        }
        ptrace.resume(tid, Resume.DETACHED, signal);
        forget(tid, Optional.empty());
    }

    private void forget(int tid, Optional<Exit> end) {
        Tracee tracee = tracees.remove(tid);
        listening.remove(tid);
        int pid = tracee == null ? tid : tracee.space.pid;
        if (tracee != null && --tracee.space.threads == 0) {
            spaces.remove(pid);
            tracee.space.close();
        }
        if (tid == pid && end.isPresent()) {
            onGone.accept(pid, end);
        } else if (!spaces.containsKey(pid)) {
            onGone.accept(pid, Optional.empty());
        }
    }
}
