package dev.cyclescope.process;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Kernel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/// A process or a thread that is already running, and need not be a child of this one.
///
/// ```java
/// RunningProcess server = RunningProcess.of(4711);
/// server.threads().forEach(System.out::println);
/// server.onExit().join();
/// ```
public final class RunningProcess {
    private static final long POLL_NANOS = 10_000_000;

    // Positions in /proc/PID/stat, counted from the field after the name.
    private static final int STATE = 0;
    private static final int THREADS = 17;
    private static final int START_TIME = 19;

    private final Kernel kernel = Kernel.real();
    private final int id;
    private final boolean oneThread;
    private final String startTime;

    private RunningProcess(int id, boolean oneThread) {
        this.id = id;
        this.oneThread = oneThread;
        this.startTime = ProcessStat.of(kernel, Integer.toString(id))
                .orElseThrow(() -> new CyclescopeException("there is no " + (oneThread ? "thread " : "process ") + id))
                .get(START_TIME);
    }

    /// @throws CyclescopeException if there is no such process
    public static RunningProcess of(int pid) {
        return new RunningProcess(pid, false);
    }

    public static RunningProcess ofThread(int tid) {
        return new RunningProcess(tid, true);
    }

    public int id() {
        return id;
    }

    /// The ids of its threads at this moment.
    public List<Integer> threads() {
        return oneThread
                ? List.of(id)
                : kernel.list("/proc/" + id + "/task").stream()
                        .map(Integer::valueOf)
                        .sorted()
                        .toList();
    }

    public boolean hasEnded() {
        // The start time tells a reused id. A main thread that ends before the others stays as a zombie.
        return ProcessStat.of(kernel, Integer.toString(id))
                .filter(stat -> stat.get(START_TIME).equals(startTime))
                .filter(stat -> !"ZX".contains(stat.get(STATE))
                        || (!oneThread && !stat.get(THREADS).equals("1")))
                .isEmpty();
    }

    /// Completes within about 10 ms of the end. Cancelling it ends the watch.
    public CompletableFuture<Void> onExit() {
        var ended = new CompletableFuture<Void>();
        Thread.ofPlatform().daemon().name("cyclescope-watch-" + id).start(() -> {
            while (!ended.isDone() && !hasEnded()) {
                LockSupport.parkNanos(POLL_NANOS);
            }
            ended.complete(null);
        });
        return ended;
    }
}
