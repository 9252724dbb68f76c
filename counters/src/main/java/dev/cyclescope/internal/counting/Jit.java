package dev.cyclescope.internal.counting;

import dev.cyclescope.internal.linux.Kernel;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/// Waits for the JIT compiler, by watching its threads: the management beans take longer to load than this waits.
public final class Jit {
    /// HotSpot hands a method to its optimising compiler after 5,000 to 15,000 calls.
    public static final int HOT_CALLS = 20_000;

    private static final int CALLS_PER_ROUND = 2_500;
    private static final int QUIET_ROUNDS = 3;
    private static final int PACE_LOOKS = 20;
    private static final int PACE_BATCHES = 6;
    private static final int PACE_TURNS = 10;
    private static final long FIRST_PATIENCE_NANOS = 3_000_000_000L;
    /// Later there is only what has been deoptimized to wait for, and the compilers may be busy with other code.
    private static final long LATER_PATIENCE_NANOS = 100_000_000;

    /// For each key, the [#pace] that its parts had once compiled.
    private static final Map<Object, Long> COMPILED_PACE = new ConcurrentHashMap<>();

    private final Kernel kernel = Kernel.real();
    private final Set<String> otherThreads = new HashSet<>();

    /// Runs the `parts` in turn until they are compiled. The `key` tells whether they have been before;
    /// if they are still as quick as they were then, it returns false at once.
    ///
    /// Only a part's own `run` is sure to get fully optimised code: a small method that it calls is inlined, and
    /// stays as it was for other callers. So whatever is timed afterwards must be entered through these objects.
    public static boolean warmUp(Object key, Runnable... parts) {
        Long compiledPace = COMPILED_PACE.get(key);
        // Several looks, since new objects take slower paths at first.
        for (int look = 0; compiledPace != null && look < PACE_LOOKS; look++) {
            if (pace(parts) <= compiledPace + compiledPace / 4) {
                return false;
            }
        }
        compile(parts, compiledPace == null ? FIRST_PATIENCE_NANOS : LATER_PATIENCE_NANOS);
        COMPILED_PACE.put(key, pace(parts));
        return true;
    }

    /// The least time that a few turns of the parts take.
    private static long pace(Runnable[] parts) {
        long least = Long.MAX_VALUE;
        for (int batch = 0; batch < PACE_BATCHES; batch++) {
            long start = System.nanoTime();
            run(parts, PACE_TURNS);
            least = Math.min(least, System.nanoTime() - start);
        }
        return least;
    }

    private static void run(Runnable[] parts, int turns) {
        for (int turn = 0; turn < turns; turn++) {
            for (Runnable part : parts) {
                part.run();
            }
        }
    }

    private static void compile(Runnable[] parts, long patienceNanos) {
        var jit = new Jit();
        long patienceLeft = patienceNanos;
        // Each tier counts its own calls, and only from when its code is ready.
        for (int calls = 0, quiet = 0; calls < HOT_CALLS || (quiet < QUIET_ROUNDS && patienceLeft > 0); ) {
            run(parts, CALLS_PER_ROUND);
            calls += CALLS_PER_ROUND;
            quiet++;
            for (long start = System.nanoTime(); patienceLeft > 0 && jit.isCompiling(); quiet = 0) {
                LockSupport.parkNanos(2_000_000);
                long now = System.nanoTime();
                patienceLeft -= now - start;
                start = now;
            }
        }
    }

    /// Waits, briefly at most, until the compilers have nothing to do.
    public static void awaitIdle() {
        var jit = new Jit();
        for (long start = System.nanoTime(); jit.isCompiling() && System.nanoTime() - start < LATER_PATIENCE_NANOS; ) {
            LockSupport.parkNanos(2_000_000);
        }
    }

    /// Whether a compiler thread is running, or waiting for a CPU.
    public boolean isCompiling() {
        for (String thread : kernel.list("/proc/self/task")) {
            if (otherThreads.contains(thread)) {
                continue;
            }
            // "tid (name) state ...", where the name is cut to 15 characters.
            String stat = kernel.text("/proc/self/task/" + thread + "/stat").orElse("");
            if (!stat.contains(" CompilerThre)")) {
                otherThreads.add(thread);
            } else if (stat.contains(") R ")) {
                return true;
            }
        }
        return false;
    }
}
