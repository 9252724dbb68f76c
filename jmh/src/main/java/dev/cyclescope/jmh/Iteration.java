package dev.cyclescope.jmh;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Count;
import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.InfraControl;

/// One of JMH's iterations, and what each of its threads counted.
///
/// JMH gives a profiler no call between a thread's set-up and its measured loop, so other profilers count the fixtures
/// too. The generated code does call its [InfraControl] there. So each thread's task is given a [ThreadControl] of its
/// own, which passes on what the threads and the harness tell each other.
final class Iteration {
    private final Optional<String> events;
    private final List<ThreadControl> threads = new CopyOnWriteArrayList<>();

    /// @param events empty for the default ones
    Iteration(Optional<String> events) {
        this.events = events;
    }

    /// On the harness's thread, before the task runs.
    void adopt(Callable<?> task) {
        try {
            Field field = task.getClass().getDeclaredField("control");
            field.setAccessible(true);
            var shared = (InfraControl) field.get(task);
            if (threads.isEmpty()) {
                passOnTheEnd(shared);
            }
            var own = new ThreadControl(shared, threads, events);
            threads.add(own);
            field.set(task, own);
        } catch (ReflectiveOperationException failure) {
            throw new CyclescopeException("-prof cyclescope needs JMH 1.37: " + failure, failure);
        }
    }

    /// The harness ends an iteration by setting a field, and then waits on this latch.
    private void passOnTheEnd(InfraControl shared) throws ReflectiveOperationException {
        var latch = new CountDownLatch(shared.warmdownShouldWait ? 1 : 0) {
            @Override
            public void await() throws InterruptedException {
                threads.forEach(InfraControl::announceDone);
                super.await();
            }
        };
        Field field = InfraControl.class.getField("warmdownDone");
        field.setAccessible(true);
        field.set(shared, latch);
        shared.warmdownShouldWait = true;
    }

    boolean ranOnOurThreads() {
        return !threads.isEmpty();
    }

    /// For each event, the sum over the threads; NaN if any of them could not count it.
    Map<String, Double> totals() {
        var totals = new LinkedHashMap<String, Double>();
        counts().forEach(each -> totals.merge(
                each.getKey(),
                each.getValue() instanceof Count.Missing
                        ? Double.NaN
                        : (double) each.getValue().value(),
                Double::sum));
        return totals;
    }

    Stream<String> notes() {
        Stream<String> ofCounts = counts().flatMap(each -> switch (each.getValue()) {
            case Count.Counted _ -> Stream.empty();
            case Count.Scaled _ -> Stream.of(each.getKey() + " shared the hardware, and is an estimate");
            case Count.Missing(String reason) -> Stream.of(each.getKey() + " was not counted: " + reason);
        });
        return Stream.concat(threads.stream().flatMap(thread -> thread.notes().stream()), ofCounts);
    }

    private Stream<Map.Entry<String, Count>> counts() {
        return threads.stream().flatMap(thread -> thread.counts().entrySet().stream());
    }
}
