package dev.cyclescope.process;

import dev.cyclescope.internal.linux.Gate;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Spawn;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/// Starts a [Child] in two steps, for those who must know its pid before it runs the program.
public final class HeldStart {
    private static final long POLL_NANOS = 100_000;
    private static final AtomicInteger STARTS = new AtomicInteger();

    private HeldStart() {}

    /// `posix_spawn` tells the pid only after the exec. Until then the child has the name of the thread that made it.
    /// A script that does not name its shell takes a second process, which is held too.
    ///
    /// @param whileHeld is given the pid; if it throws, the program is not run
    /// @param meanwhile is run again and again until the exec has succeeded or failed
    /// @throws CannotRunException if there is no such program, or it may not be run
    public static Child of(
            List<String> command, Map<String, String> variables, IntConsumer whileHeld, Runnable meanwhile) {
        String name = "cs-start-" + STARTS.incrementAndGet() % 1_000_000;
        try (var gate = new Gate()) {
            var child = new CompletableFuture<Child>();
            Thread.ofPlatform().daemon().name(name).start(() -> {
                try {
                    child.complete(new Child(command, variables, Map.of(), Optional.of(gate.path()), () -> {}));
                } catch (RuntimeException | Error failure) {
                    child.completeExceptionally(failure);
                    return;
                }
                outlive(child.join());
            });
            Set<Long> seen = new HashSet<>();
            for (; !child.isDone(); LockSupport.parkNanos(POLL_NANOS)) {
                for (long pid : childrenNamed(name)) {
                    if (isAtTheGate(pid)) {
                        if (seen.add(pid)) {
                            prepare((int) pid, whileHeld, child);
                        }
                        gate.letThrough();
                    }
                }
                meanwhile.run();
            }
            if (child.isCompletedExceptionally() && child.exceptionNow() instanceof RuntimeException failure) {
                throw failure;
            }
            return child.join();
        }
    }

    /// A program may ask to be killed when the thread that started it ends.
    private static void outlive(Child child) {
        for (var process = ProcessHandle.of(child.pid());
                process.filter(ProcessHandle::isAlive).isPresent(); ) {
            LockSupport.parkNanos(1_000_000_000);
        }
    }

    private static List<Long> childrenNamed(String name) {
        return ProcessHandle.current()
                .children()
                .map(ProcessHandle::pid)
                .filter(pid -> Kernel.real().text("/proc/" + pid + "/comm").equals(Optional.of(name)))
                .toList();
    }

    /// Nothing else puts it to sleep while it has that name.
    private static boolean isAtTheGate(long pid) {
        return ProcessStat.of(Kernel.real(), Long.toString(pid))
                .filter(stat -> stat.getFirst().equals("S"))
                .isPresent();
    }

    private static void prepare(int pid, IntConsumer whileHeld, CompletableFuture<Child> child) {
        try {
            whileHeld.accept(pid);
        } catch (RuntimeException failure) {
            Spawn.signal(pid, Child.SIGKILL);
            child.thenAccept(Child::waitFor).exceptionally(_ -> null).join();
            throw failure;
        }
    }
}
