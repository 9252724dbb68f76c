package dev.cyclescope.overhead;

import dev.cyclescope.events.Event;
import dev.cyclescope.events.Modifiers;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.internal.cpu.KnownLoop;
import dev.cyclescope.internal.cpu.WorkLoop;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.events.ListFiles;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.Pages;
import dev.cyclescope.internal.linux.Scheduling;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.sampling.SamplingOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/// Times samples like those of some options, on work that causes them, and keeps the result in the user's cache.
///
/// The user's own events might never come in that work. So the dearest kind among them stands for all.
final class Calibration {
    private static final long RUN_NANOS = 5_000_000;
    private static final long HERTZ = 10_000;
    private static final long CYCLES = 100_003;
    private static final int EVENTS_FOR_A_RUN = 500;
    private static final long LIFETIME_MILLIS = Duration.ofDays(1).toMillis();

    /// The dearest first.
    private enum Kind {
        TIMER,
        BREAKPOINT,
        HARDWARE,
        /// Events that the kernel notes in passing, such as page faults and tracepoints.
        SOFTWARE
    }

    private final Kernel kernel = Kernel.real();
    private final List<Event> events;
    private final Kind kind;
    private final SamplingOptions probe;
    private final Path file;

    Calibration(SamplingOptions options) {
        events = new EventResolver(kernel).resolveAll(options.eventNames());
        kind = events.stream().map(Calibration::kindOf).sorted().findFirst().orElse(Kind.HARDWARE);
        probe = options.copy().ringBytes(256 << 10);
        boolean precise = events.stream()
                .anyMatch(event ->
                        event.modifiers().precise() > 0 || event.modifiers().has(Modifiers.Flag.MOST_PRECISE));
        switch (kind) {
            case TIMER -> probe.events("cpu-clock").frequency(HERTZ);
            case BREAKPOINT -> probe.events("mem").period(1);
            case SOFTWARE -> probe.events("page-faults").period(1);
            case HARDWARE -> {
                if (!events.isEmpty()) {
                    probe.events(precise ? "cycles:P" : "cycles");
                }
                var _ = options.hasPeriod() ? probe.period(CYCLES) : probe.frequency(HERTZ);
            }
        }
        file = ListFiles.cache()
                .resolveSibling("sample-costs")
                .resolve(Integer.toHexString(probe.toString().hashCode()));
    }

    private static Kind kindOf(Event event) {
        return switch (event.encodings().getFirst().type()) {
            case EventAttr.TYPE_SOFTWARE -> SampleCost.isClock(event) ? Kind.TIMER : Kind.SOFTWARE;
            case EventAttr.TYPE_TRACEPOINT -> Kind.SOFTWARE;
            case EventAttr.TYPE_BREAKPOINT -> Kind.BREAKPOINT;
            default -> Kind.HARDWARE;
        };
    }

    /// How many are sampled at once. Loads and stores are two.
    int events() {
        return events.isEmpty() && probe.samplesMemory() ? 2 : Math.max(1, events.size());
    }

    /// A home can be shared between machines, and a new boot can bring another kernel or host.
    private String key() {
        return kernel.text("/proc/sys/kernel/random/boot_id").orElse("") + " " + probe;
    }

    Optional<Estimate> cached() {
        try {
            List<String> lines = Files.readAllLines(file);
            long age =
                    System.currentTimeMillis() - Files.getLastModifiedTime(file).toMillis();
            return lines.size() == 5 && lines.getFirst().equals(key()) && age < LIFETIME_MILLIS
                    ? Optional.of(new Estimate(
                            Double.parseDouble(lines.get(1)),
                            Double.parseDouble(lines.get(2)),
                            Double.parseDouble(lines.get(3))))
                    : Optional.empty();
        } catch (IOException | NumberFormatException _) {
            return Optional.empty();
        }
    }

    /// Goes on until the interval reaches no more than `tolerance` of the cost either way, or the time is up.
    Estimate measure(double tolerance, double seconds) {
        Estimate cost;
        try (Lab lab = Lab.real()) {
            var bench = new Bench(lab, lab.cores(Set.of()).getFirst(), new Overhead(), "", 0, new HashMap<>());
            SamplingOptions options = probe.copy();
            Workload work = withoutWaiting(work(bench, options));
            Supplier<Double> pair = () -> {
                double before = bench.unsampled(work);
                Bench.Sampled run = bench.sampled(work, options);
                return (run.nanos() - before)
                        / (double) Math.max(1, run.summary().samples());
            };
            var _ = pair.get();
            cost = new Experiment(Overhead.CONFIDENCE, tolerance, Duration.ofNanos((long) (seconds * 1e9)), 8, 500)
                    .run(List.of(pair), nanos -> nanos)
                    .centre(0, nanos -> nanos);
        }
        try {
            Files.createDirectories(file.getParent());
            // The last line shows that the numbers before it are whole.
            Files.write(file, List.of(key(), "" + cost.value(), "" + cost.low(), "" + cost.high(), "ns"));
        } catch (IOException _) {
            // It will only be measured again.
        }
        return cost;
    }

    private Workload.Loop work(Bench bench, SamplingOptions options) {
        if (kind == Kind.BREAKPOINT) {
            var loop = new KnownLoop(kernel);
            options.events("mem:0x" + Long.toHexString(loop.storeAddress()) + "/8:w:u");
            return timed(() -> loop.run(EVENTS_FOR_A_RUN));
        }
        return kind == Kind.SOFTWARE
                ? timed(Calibration::touchPages)
                : bench.loop(WorkLoop.Kind.MIXED, bench.turns(WorkLoop.Kind.MIXED, RUN_NANOS));
    }

    /// On a busy machine, the turns of other threads would swamp the cost.
    private static Workload withoutWaiting(Workload.Loop work) {
        return new Workload.Loop(
                work.name(),
                () -> {
                    long before = Scheduling.waitedNanos();
                    long nanos = work.nanos().getAsLong();
                    return nanos - (Scheduling.waitedNanos() - before);
                },
                work.takenBranches());
    }

    private static Workload.Loop timed(Runnable work) {
        return new Workload.Loop(
                "",
                () -> {
                    long start = System.nanoTime();
                    work.run();
                    return System.nanoTime() - start;
                },
                0);
    }

    private static void touchPages() {
        long page = Libc.pageBytes();
        long start = Pages.untouched(EVENTS_FOR_A_RUN * page);
        for (int i = 0; i < EVENTS_FOR_A_RUN; i++) {
            Memory.putLong(start + i * page, 1);
        }
        Pages.free(start, EVENTS_FOR_A_RUN * page);
    }
}
