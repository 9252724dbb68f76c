package dev.cyclescope.process;

import dev.cyclescope.internal.linux.Descriptors;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Spawn;
import dev.cyclescope.internal.linux.SystemCallException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/// A program started with this process's environment, input and outputs. See also [#passOnOpenFiles].
///
/// ```java
/// Exit exit = Child.start(List.of("make", "test")).waitFor();
/// ```
///
/// No helper program runs in between. So events that the calling thread opened on itself with `disabled`, `inherit`
/// and `enable_on_exec` count the program and its descendants from its first instruction, and nothing of this JVM.
public final class Child {
    public static final int SIGINT = 2;
    public static final int SIGKILL = 9;
    public static final int SIGTERM = 15;

    private static final int STDOUT = 1;
    private static final int STDERR = 2;

    // Positions in /proc/PID/stat, counted from the field after the name.
    private static final int PROCESS_GROUP = 2;
    private static final int FOREGROUND_GROUP = 5;

    private final int pid;
    private volatile long startNanos;
    private volatile Spawn.@Nullable Ended ended;

    private Child(
            List<String> command, Map<String, String> variables, Map<Integer, Integer> redirects, Runnable justBefore) {
        this(command, variables, redirects, Optional.empty(), justBefore);
    }

    Child(
            List<String> command,
            Map<String, String> variables,
            Map<Integer, Integer> redirects,
            Optional<Path> gate,
            Runnable justBefore) {
        try {
            pid = Spawn.start(command, variables, redirects, gate, () -> {
                justBefore.run();
                startNanos = System.nanoTime();
            });
        } catch (SystemCallException failure) {
            throw new CannotRunException(failure);
        }
    }

    /// @throws CannotRunException if there is no such program, or it may not be run
    public static Child start(List<String> command) {
        return start(command, () -> {});
    }

    /// @param justBefore is run when all is ready, so that little of this JVM's work comes between it and the
    ///     program
    public static Child start(List<String> command, Runnable justBefore) {
        return new Child(command, Map.of(), Map.of(), justBefore);
    }

    /// Starts a program with some environment variables added or replaced.
    public static Child start(List<String> command, Map<String, String> variables) {
        return new Child(command, variables, Map.of(), () -> {});
    }

    /// Starts a program whose standard output goes to our standard error, so that it cannot mix with results.
    public static Child startWithOutputOnStderr(List<String> command) {
        return new Child(command, Map.of(), Map.of(STDOUT, STDERR), () -> {});
    }

    /// For a program that is itself a child: has the kernel kill this process if its parent dies first.
    public static void dieWithParent() {
        Spawn.signalOnParentDeath(SIGKILL);
    }

    /// Gives later children the files that are open now, as a shell would. Launchers such as mpirun depend on that.
    /// Call it first thing, when only those that this process inherited are open.
    public static void passOnOpenFiles() {
        Descriptors.passOnThoseOpen();
    }

    public int pid() {
        return pid;
    }

    /// Does nothing once the child has been waited for, since its pid may then be another's.
    public void signal(int signal) {
        try {
            if (ended == null) {
                Spawn.signal(pid, signal);
            }
        } catch (SystemCallException _) {
            // It ended just now.
        }
    }

    /// Passes on a signal that this process received, except a Ctrl-C, which the terminal sends to the child too.
    public void forward(int signal) {
        boolean inForeground = ProcessStat.of(Kernel.real(), Integer.toString(pid))
                .filter(stat -> stat.get(PROCESS_GROUP).equals(stat.get(FOREGROUND_GROUP)))
                .isPresent();
        if (signal != SIGINT || !inForeground) {
            signal(signal);
        }
    }

    /// Any thread may call it, any number of times.
    public Exit waitFor() {
        return Exit.ofWaitStatus(end().status());
    }

    /// Waits on a thread of its own.
    public CompletableFuture<Exit> onExit() {
        return CompletableFuture.supplyAsync(
                this::waitFor, Thread.ofPlatform().daemon().name("cyclescope-wait-" + pid)::start);
    }

    /// Waits for the end first.
    public Usage usage() {
        Spawn.Ended end = end();
        return new Usage(end.nanoTime() - startNanos, end.userNanos(), end.systemNanos(), end.contextSwitches());
    }

    private synchronized Spawn.Ended end() {
        Spawn.Ended end = ended;
        if (end == null) {
            end = Spawn.waitFor(pid);
            ended = end;
        }
        return end;
    }
}
