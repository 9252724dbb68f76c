package dev.cyclescope.overhead;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.Units;
import dev.cyclescope.counters.Counters;
import dev.cyclescope.counters.Ordering;
import dev.cyclescope.doctor.Mechanism;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Device;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/// What one read of the clock or the counters takes, as Java code meets it.
final class ReadCosts {
    private static final long RUN_NANOS = 500_000;
    private static final int READS_AT_A_TIME = 100;
    private static final long TSC_MSR = 0x10;
    private static final int CHAIN = 32;

    private final Bench bench;
    private final Kernel kernel;
    private final List<Runnable> closers = new ArrayList<>();
    private final Map<String, Supplier<Double>> arms = new LinkedHashMap<>();

    /// Each division needs the one before. A volatile field would fence them; this one only keeps them in place.
    private long quotient = Long.MAX_VALUE;

    private long divisor = 3;

    ReadCosts(Bench bench) {
        this.bench = bench;
        this.kernel = bench.lab.kernel;
    }

    List<Series> measure() {
        bench.pin();
        try (var arena = Arena.ofConfined()) {
            boolean x86 = kernel.arch() == Arch.X86_64;
            String clock = x86 ? "RDTSC" : "CNTVCT";
            String counter = x86 ? "RDPMC" : "PMEVCNTR";
            addOrderings(clock);
            ifItWorks(counter, Mechanism.USER_READS, () -> addOrderings(clock + " and " + counter, "instructions"));
            ifItWorks("read()", Mechanism.SOFTWARE_EVENTS, () -> addGroups("software", "page-faults:u", 8, arena));
            ifItWorks(
                    "read() of hardware events",
                    Mechanism.COUNTERS,
                    () -> addGroups("hardware", "instructions:u", 4, arena));
            ifItWorks("MSR read", Mechanism.MSRS, this::addMsr);
            return List.of(costs(clock), drift());
        } finally {
            closers.reversed().forEach(Runnable::run);
        }
    }

    private void ifItWorks(String name, Mechanism mechanism, Runnable add) {
        bench.lab.obstacle(mechanism).ifPresentOrElse(why -> bench.missing.put(name, why), add);
    }

    private void addOrderings(String name, String... events) {
        for (Ordering ordering : Ordering.values()) {
            Counters counters = Counters.open(ordering, events);
            closers.add(counters::close);
            arms.put(
                    name + ", "
                            + (ordering == Ordering.NONE
                                    ? "unfenced"
                                    : ordering.name().toLowerCase(Locale.ROOT)),
                    () -> each(() -> readTwice(counters)) / 2);
        }
    }

    private static void readTwice(Counters counters) {
        for (int i = 0; i < READS_AT_A_TIME; i++) {
            counters.start();
            counters.stop();
        }
    }

    /// A group is enabled only for its own run, so that none competes with another for the hardware.
    private void addGroups(String kind, String name, int largest, Arena arena) {
        EventAttr attr = bench.attributes(name, false);
        MemorySegment answer = arena.allocate(JAVA_LONG, 3L + largest);
        for (int size = 1; size <= largest; size *= 2) {
            String setting = "read() of " + size + " " + kind + (size == 1 ? " event" : " events");
            try {
                PerfEvent leader = PerfEvent.onThisThread(kernel, attr.copy().set(EventAttr.Flag.DISABLED, true), null);
                closers.add(leader::close);
                for (int member = 1; member < size; member++) {
                    closers.add(PerfEvent.onThisThread(kernel, attr, leader)::close);
                }
                arms.put(setting, () -> {
                    leader.enable();
                    double nanos = eachCall(() -> leader.read(answer.address(), answer.byteSize()));
                    leader.disable();
                    return nanos;
                });
            } catch (SystemCallException refusal) {
                bench.missing.put(setting, String.valueOf(refusal.getMessage()));
            }
        }
    }

    private void addMsr() {
        Device registers = kernel.openDevice("/dev/cpu/" + bench.core.cpu() + "/msr", false);
        closers.add(registers::close);
        arms.put("MSR read", () -> eachCall(() -> registers.read(TSC_MSR, Long.BYTES)));
    }

    private static double eachCall(Runnable read) {
        return each(() -> {
            for (int i = 0; i < READS_AT_A_TIME; i++) {
                read.run();
            }
        });
    }

    private static double each(Runnable reads) {
        long start = System.nanoTime();
        long count = 0;
        long nanos;
        do {
            reads.run();
            count += READS_AT_A_TIME;
            nanos = System.nanoTime() - start;
        } while (nanos < RUN_NANOS);
        return (double) nanos / (double) count;
    }

    private Rounds<Double> run(int left, List<Supplier<Double>> contenders) {
        // Long enough for the JIT to compile each.
        Experiment.DEFAULT.withRounds(40, 40).run(contenders, nanos -> nanos);
        return bench.run(new Workload.Loop("", () -> 0, 0), left, contenders, nanos -> nanos);
    }

    private Series costs(String clock) {
        Rounds<Double> rounds = run(2, List.copyOf(arms.values()));
        var points = new ArrayList<Series.Point>();
        arms.keySet()
                .forEach(setting -> points.add(new Figures()
                        .put(Figure.NANOS_PER_READ, rounds.centre(points.size(), nanos -> nanos))
                        .at(setting)));
        Series.Point usual = points.stream()
                .filter(point -> point.setting().endsWith(", fenced"))
                .toList()
                .getLast();
        double nanos = usual.get(Figure.NANOS_PER_READ).value();
        String advice =
                "Two fenced reads of the " + (usual.setting().startsWith(clock + ",") ? "clock" : "clock and a counter")
                        + " add " + Units.duration(2 * nanos) + ", so they stay under 1% of a region of "
                        + Units.duration(200 * nanos) + " or more.";
        return bench.series("one read", "", rounds, points, Map.of(), advice);
    }

    private Series drift() {
        try (var fenced = Counters.open(Ordering.FENCED);
                var unfenced = Counters.open(Ordering.NONE)) {
            Rounds<Double> rounds = run(1, List.of(() -> chain(unfenced, fenced), () -> chain(fenced, fenced)));
            Estimate drift = rounds.difference(1, nanos -> nanos - 1);
            String whole = Units.duration(rounds.centre(1, nanos -> nanos - 1).value());
            String advice = Figures.isPositive(drift)
                    ? "An unfenced read misses " + Units.duration(drift.value()) + " of work that takes " + whole
                            + ", so keep the fences for regions under " + Units.duration(100 * drift.value()) + "."
                    : "The drift of an unfenced read is within the noise.";
            return bench.series(
                    "drift",
                    "",
                    rounds,
                    List.of(new Figures().put(Figure.DRIFT_NANOS, drift).at("after " + CHAIN + " divisions")),
                    Map.of(),
                    advice);
        }
    }

    /// The mean time that `counters` give the chain, plus 1 ns to keep it above 0.
    private double chain(Counters counters, Counters fence) {
        long nanos = 0;
        for (int i = 0; i < 10 * READS_AT_A_TIME; i++) {
            fence.start();
            nanos += divide(counters);
        }
        return 1 + (double) nanos / (10 * READS_AT_A_TIME);
    }

    private long divide(Counters counters) {
        counters.start();
        long value = quotient;
        for (int step = 0; step < CHAIN; step++) {
            value = value / divisor + Long.MAX_VALUE / 2;
        }
        quotient = value;
        counters.stop();
        return counters.nanos();
    }
}
