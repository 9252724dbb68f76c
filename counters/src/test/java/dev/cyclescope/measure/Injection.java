package dev.cyclescope.measure;

import dev.cyclescope.internal.counting.Jit;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.Pages;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Disturbs known iterations of a run in one way, and prints how many of them got the right cause.
///
/// Each line has the name, the number disturbed, how many list the cause, and how many other iterations were given it.
public enum Injection {
    FAULT(Cause.PAGE_FAULT) {
        @Override
        Runnable prepare() {
            var next = new AtomicLong(Pages.untouched((long) TIMES * Libc.pageBytes()));
            int pageBytes = Libc.pageBytes();
            return () -> Memory.putLong(next.getAndAdd(pageBytes), 1);
        }
    },
    SLEEP(Cause.BLOCKED) {
        @Override
        Runnable prepare() {
            return () -> LockSupport.parkNanos(500_000);
        }
    },
    COMPETITOR(Cause.PREEMPTED) {
        @Override
        Runnable prepare() {
            BitSet one = CpuList.only(Affinity.current().nextSetBit(0));
            Affinity.set(one);
            // It shares our only CPU, so we cannot see it finish without having been preempted.
            return onAnotherThread(() -> {
                for (long start = System.nanoTime(); System.nanoTime() - start < 3_000_000; ) {
                    Thread.onSpinWait();
                }
            });
        }
    },
    MIGRATION(Cause.MIGRATED) {
        @Override
        Runnable prepare() {
            List<BitSet> cpus =
                    Affinity.current().stream().limit(2).mapToObj(CpuList::only).toList();
            var turn = new AtomicInteger();
            Affinity.set(cpus.getFirst());
            return () -> Affinity.set(cpus.get(turn.incrementAndGet() % 2));
        }
    },
    OWN_GC(Cause.SAFEPOINT) {
        @Override
        Runnable prepare() {
            return System::gc;
        }
    },
    OTHERS_GC(Cause.SAFEPOINT) {
        @Override
        Runnable prepare() {
            return onAnotherThread(System::gc);
        }
    },
    DEOPTIMIZATION(Cause.JIT) {
        // Each copy of the class is compiled with a branch that it has never taken.
        @Override
        Runnable prepare() {
            var traps = new ArrayDeque<IntConsumer>();
            try (InputStream in = Trap.class.getResourceAsStream("Trap.class")) {
                byte[] bytes = in.readAllBytes();
                for (int i = 0; i < TIMES; i++) {
                    Class<?> copy = MethodHandles.lookup()
                            .defineHiddenClass(bytes, true)
                            .lookupClass();
                    traps.add((IntConsumer) copy.getDeclaredConstructor().newInstance());
                }
            } catch (IOException | ReflectiveOperationException failure) {
                throw new IllegalStateException(failure);
            }
            Jit.warmUp(traps, () -> traps.forEach(trap -> trap.accept(1)));
            return () -> traps.remove().accept(-1);
        }
    };

    static final int TIMES = 200;
    private static final int EVERY = 100;
    private static final int WAKE = 10;

    private final Cause expected;

    Injection(Cause expected) {
        this.expected = expected;
    }

    abstract Runnable prepare();

    /// The caller spins until the other thread is done, so that it neither sleeps nor faults.
    private static Runnable onAnotherThread(Runnable task) {
        var wanted = new AtomicBoolean();
        Thread other = Thread.ofPlatform().daemon().start(() -> {
            while (true) {
                LockSupport.park();
                if (wanted.get()) {
                    task.run();
                    wanted.set(false);
                }
            }
        });
        return () -> {
            wanted.set(true);
            LockSupport.unpark(other);
            while (wanted.get()) {
                Thread.onSpinWait();
            }
        };
    }

    private static final class Disturbed implements LongSupplier {
        private Runnable[] actions = {() -> {}, () -> {}, () -> {}};
        private int calls;

        @Override
        public long getAsLong() {
            actions[calls++ % actions.length].run();
            return calls;
        }
    }

    private void run() {
        var workload = new Disturbed();
        Options options = Options.DEFAULT.withEvents();
        try (var run = Run.open(Workload.ofLong(workload), this == DEOPTIMIZATION ? options.withJit() : options)) {
            run.warmUp();
            BitSet cpus = Affinity.current();
            Runnable nothing = workload.actions[0];
            workload.actions = new Runnable[EVERY];
            Arrays.fill(workload.actions, nothing);
            workload.actions[EVERY / 2] = prepare();
            workload.calls = 0;
            Map<Boolean, List<SlowIteration>> slow = run.measure(TIMES * EVERY).slow().stream()
                    .filter(iteration -> !isInTheWake(iteration.iteration()))
                    .collect(Collectors.partitioningBy(iteration -> iteration.iteration() % EVERY == EVERY / 2));
            Affinity.set(cpus);
            System.out.println(this + " " + TIMES + " " + listing(slow.get(true)) + " " + listing(slow.get(false)));
        }
    }

    /// A deoptimization also slows the next few iterations, and is rightly given as their cause.
    private boolean isInTheWake(long iteration) {
        long after = iteration % EVERY - EVERY / 2;
        return this == DEOPTIMIZATION && after > 0 && after <= WAKE;
    }

    private long listing(List<SlowIteration> iterations) {
        return iterations.stream()
                .filter(iteration -> iteration.causes().contains(expected))
                .count();
    }

    public static void main(String[] names) {
        Stream.of(names).map(Injection::valueOf).forEach(Injection::run);
    }
}
