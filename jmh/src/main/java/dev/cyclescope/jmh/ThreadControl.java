package dev.cyclescope.jmh;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.counters.Count;
import dev.cyclescope.counters.Counters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.InfraControl;

/// Starts and stops one thread's counters at the calls that JMH's generated code makes:
///
/// ```text
/// trial set-up | preSetup | iteration set-up | announceWarmupReady | the loops | preTearDown | tear-down
/// ```
///
/// A single shot makes no announcement, so its count begins at `preSetup`.
final class ThreadControl extends InfraControl {
    private static final ThreadLocal<@Nullable Counters> OF_THREAD = new ThreadLocal<>();
    private static final String[] USUAL = {
        "cycles", "instructions", "branch-misses", "cache-misses", "page-faults", "context-switches"
    };

    private final InfraControl shared;
    private final List<ThreadControl> all;
    private final Optional<String> events;
    private @Nullable Counters counters;
    // The harness reads these after the task's future has completed.
    private Map<String, Count> counts = Map.of();
    private List<String> notes = List.of();

    ThreadControl(InfraControl shared, List<ThreadControl> all, Optional<String> events) {
        super(
                shared.benchmarkParams,
                shared.iterationParams,
                shared.preSetup,
                shared.preTearDown,
                shared.firstIteration,
                shared.lastIteration,
                shared.shouldYield,
                shared.notifyControl);
        this.shared = shared;
        this.all = all;
        this.events = events;
    }

    /// Opened once for each thread, since calibrating takes a while.
    @Override
    public void preSetup() {
        counters = OF_THREAD.get();
        if (counters == null) {
            counters = events.map(Counters::open).orElseGet(() -> Counters.openAvailable(USUAL));
            OF_THREAD.set(counters);
        }
        super.preSetup();
        counters.start();
    }

    static void closeCounters() {
        Optional.ofNullable(OF_THREAD.get()).ifPresent(Counters::close);
    }

    @Override
    public void announceWarmupReady() {
        shared.announceWarmupReady();
        if (!shared.warmupShouldWait) {
            all.forEach(thread -> thread.warmupShouldWait = false);
        }
        if (counters != null) {
            counters.start();
        }
    }

    @Override
    public void announceWarmdownReady() {
        shared.announceWarmdownReady();
        if (!shared.warmdownShouldWait) {
            // Not forEach: linking a lambda for the first time would be counted.
            for (ThreadControl thread : all) {
                thread.warmdownShouldWait = false;
            }
        }
    }

    @Override
    public void preTearDown() {
        requireNonNull(counters).stop();
        counts = counters.reading().counts();
        notes = counters.notes();
        super.preTearDown();
    }

    /// JMH calls this when the thread has failed.
    @Override
    public void preSetupForce() {
        all.forEach(thread -> thread.isFailing = true);
        super.preSetupForce();
    }

    Map<String, Count> counts() {
        return counts;
    }

    List<String> notes() {
        return notes;
    }
}
