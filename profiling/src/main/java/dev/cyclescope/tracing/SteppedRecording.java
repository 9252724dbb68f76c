package dev.cyclescope.tracing;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.sampling.JitCapture;
import dev.cyclescope.internal.sampling.Jvms;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.internal.stepping.Journal;
import dev.cyclescope.internal.stepping.Stepper;
import dev.cyclescope.internal.tracing.ProcessMemory;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Exit;
import dev.cyclescope.process.HeldStart;
import dev.cyclescope.process.RunningProcess;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/// A trace by ptrace.
final class SteppedRecording extends Recording {
    private static final String YAMA = "/proc/sys/kernel/yama/ptrace_scope";

    private final Kernel kernel = Kernel.real();
    private final Map<Integer, CompletableFuture<Optional<Exit>>> released = new HashMap<>();

    SteppedRecording(Request request) {
        super(TraceMechanism.STEP, request);
        if (request.kernel().arch() != Arch.X86_64) {
            throw new Unavailable("it is only for x86-64");
        }
        if (request.processes().contains((int) ProcessHandle.current().pid())) {
            throw new Unavailable("a process cannot step itself; run it under: cyclescope trace --with step");
        }
        if (request.kernel().number(YAMA).orElse(0) == 3) {
            throw new Unavailable("kernel.yama.ptrace_scope is 3, which forbids ptrace until the next boot");
        }
    }

    @Override
    TraceSummary record() {
        // A thread that is left with our breakpoints dies at the next one.
        var letGo = new Thread(() -> {
            requestStop();
            finished.exceptionally(_ -> null).join();
        });
        Runtime.getRuntime().addShutdownHook(letGo);
        try {
            return step();
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(letGo);
            } catch (IllegalStateException _) {
                // It is running, and waits for us.
            }
        }
    }

    private TraceSummary step() {
        Set<Integer> threads = request.threads();
        threads.stream().filter(tid -> !hasEnded(tid)).forEach(this::checkRights);
        var jit = new JitCapture(proc, options.jvmNames, () -> 0);
        askForNames(jit);
        try (var journal = new Journal(
                request.file(), proc, options.maxBranches, map -> jit.notice(map, !request.tracesCommand()))) {
            var stepper = new Stepper(proc, journal, options.function, options.debugRegisters, notes, this::onGone);
            try {
                start(stepper, threads);
            } catch (RuntimeException failure) {
                stepper.run(() -> true);
                throw failure;
            }
            try {
                stepper.run(stopRequest::isDone);
            } finally {
                released.values().forEach(end -> end.complete(Optional.empty()));
            }
            if (journal.code.isFull()) {
                notes.add("generated code changed so much that the later part was not saved");
            }
            journal.file.finish(kernel, journal.code);
            jit.finish(journal.file.writer, notes);
            return new TraceSummary(
                    request.file(),
                    mechanism,
                    journal.file.traceBytes(),
                    0,
                    journal.gaps(),
                    0,
                    0,
                    OptionalLong.of(journal.branches()),
                    List.copyOf(notes));
        }
    }

    /// Opening its memory takes the same rights as seizing it, and tells before the last recording has been moved.
    private void checkRights(int tid) {
        try (var _ = new ProcessMemory(tid)) {
            if (proc.status(tid, "TracerPid") == 0) {
                return;
            }
        } catch (IOException _) {
            // Refused below.
        }
        if (!hasEnded(tid)) {
            throw refused(tid, new SystemCallException("ptrace", Errno.EPERM), 1);
        }
    }

    /// A JVM answers slowly while it is stepped, and may end before we let go.
    private void askForNames(JitCapture jit) {
        for (int pid : request.processes()) {
            proc.describe(pid, false, content -> {
                if (content instanceof SideBand.Mmap map) {
                    jit.notice(map, true);
                }
            });
        }
        jit.captureAll(new HashSet<>());
    }

    private void onGone(int pid, Optional<Exit> end) {
        Optional.ofNullable(released.get(pid)).ifPresent(future -> future.complete(end));
    }

    private void start(Stepper stepper, Set<Integer> threads) {
        List<String> command = request.target().command();
        if (request.tracesCommand()) {
            // Any other program gets exactly our environment.
            boolean isJava = options.jvmNames && ("/" + command.getFirst()).endsWith("/java");
            Child child = HeldStart.of(
                    command, isJava ? Jvms.environment() : Map.of(), pid -> adopt(stepper, pid), stepper::poll);
            started.complete(Optional.of(
                    new TracedCommand(child, released.computeIfAbsent(child.pid(), _ -> new CompletableFuture<>()))));
            return;
        }
        // Those that are not yet seized can start others.
        var seen = new HashSet<Integer>();
        for (Set<Integer> fresh = threads; !fresh.isEmpty(); fresh.removeAll(seen)) {
            fresh.forEach(tid -> attach(stepper, tid));
            seen.addAll(fresh);
            fresh = request.threads();
        }
        started.complete(
                command.isEmpty()
                        ? Optional.empty()
                        // It must not be this thread's child, or the stepper would wait for it.
                        : Optional.of(new TracedCommand(
                                HeldStart.of(command, Map.of(), _ -> {}, () -> {}),
                                CompletableFuture.completedFuture(Optional.empty()))));
    }

    private void adopt(Stepper stepper, int pid) {
        try {
            stepper.adopt(pid);
            released.put(pid, new CompletableFuture<>());
        } catch (SystemCallException refusal) {
            throw refused(pid, refusal, 2);
        }
    }

    private void attach(Stepper stepper, int tid) {
        try {
            stepper.attach(tid, !request.target().pids().isEmpty());
        } catch (SystemCallException refusal) {
            boolean isOurs = proc.status(tid, "TracerPid") == Proc.ownTid();
            if (refusal.errno() != Errno.ESRCH && !isOurs && !hasEnded(tid)) {
                throw refused(tid, refusal, 1);
            }
        }
    }

    private static boolean hasEnded(int tid) {
        try {
            return RunningProcess.ofThread(tid).hasEnded();
        } catch (CyclescopeException _) {
            return true;
        }
    }

    /// @param forbiddingScope the lowest level of Yama that forbids it
    private CyclescopeException refused(int tid, SystemCallException refusal, int forbiddingScope) {
        int tracer = proc.status(tid, "TracerPid");
        long scope = kernel.number(YAMA).orElse(0);
        String why;
        if (tracer != 0 && tracer != tid) {
            why = "process " + tracer + " is already debugging it";
        } else if (proc.status(tid, "Uid") != proc.status(Proc.ownTid(), "Uid")) {
            why = "it is another user's; run as that user or as root";
        } else if (scope >= forbiddingScope) {
            why = "kernel.yama.ptrace_scope is " + scope
                    + "; run as root, or allow it with: sudo sysctl kernel.yama.ptrace_scope=" + (forbiddingScope - 1);
        } else {
            why = "it is privileged, or a security policy forbids it (" + refusal.getMessage()
                    + "); in a container, add --cap-add SYS_PTRACE";
        }
        return new CyclescopeException("cannot step process " + tid + ": " + why, refusal);
    }
}
