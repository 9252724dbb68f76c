package dev.cyclescope.overhead;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.experiment.Rounds;
import dev.cyclescope.internal.cpu.WorkLoop;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Exit;
import dev.cyclescope.sampling.Sampler;
import dev.cyclescope.sampling.SamplingOptions;
import dev.cyclescope.sampling.SamplingSummary;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/// Runs the experiments of one mechanism on one core, within their share of the time.
///
/// The work is pinned to that core. Recorders run on the others, as they do when there are any to spare.
final class Bench {
    /// An interval is tight enough if it reaches this fraction of the run's time either way.
    private static final double TOLERANCE = 0.003;

    private static final long LEAST_NANOS = 2_000_000;
    private static final long NEVER_NANOS = 1L << 50;

    final Lab lab;
    final Lab.Core core;
    final Overhead settings;
    /// Each variant or figure that could not be measured, with the reason.
    final Map<String, String> missing;

    private final String title;
    private final long deadline;

    record Sampled(double nanos, SamplingSummary summary) {}

    Bench(Lab lab, Lab.Core core, Overhead settings, String title, long nanos, Map<String, String> missing) {
        this.lab = lab;
        this.core = core;
        this.settings = settings;
        this.title = (title + " " + core.type()).strip();
        this.deadline = System.nanoTime() + nanos;
        this.missing = missing;
    }

    /// The user's command, or else each loop with as many turns as take about `nanos`.
    List<Workload> workloads(long nanos) {
        return settings.command.isEmpty()
                ? Stream.of(WorkLoop.Kind.values())
                        .<Workload>map(kind -> loop(kind, turns(kind, nanos)))
                        .toList()
                : List.of(Workload.Command.silenced(settings.command));
    }

    long turns(WorkLoop.Kind kind, long nanos) {
        pin();
        LongUnaryOperator loop = lab.loop(kind);
        long turns = 20_000;
        long least = LongStream.generate(() -> loop.applyAsLong(turns))
                .limit(3)
                .min()
                .orElseThrow();
        return Math.max(1, nanos * turns / Math.max(1, least));
    }

    Workload.Loop loop(WorkLoop.Kind kind, long turns) {
        LongUnaryOperator loop = lab.loop(kind);
        return new Workload.Loop(
                kind.name().toLowerCase(Locale.ROOT), () -> loop.applyAsLong(turns), turns * kind.takenBranches);
    }

    /// The same loop for a baseline that would be too brief to time: it runs many times as long, and divides.
    Workload.Loop magnified(WorkLoop.Kind kind, long turns) {
        long times = 1 + turns(kind, LEAST_NANOS) / turns;
        Workload.Loop longer = loop(kind, times * turns);
        return new Workload.Loop(
                longer.name(), () -> longer.nanos().getAsLong() / times, longer.takenBranches() / times);
    }

    /// @param experimentsLeft how many, this one included, share the rest of the time
    <T> Rounds<T> run(
            Workload workload,
            int experimentsLeft,
            List<? extends Supplier<T>> arms,
            ToDoubleFunction<? super T> nanos) {
        boolean brief = workload instanceof Workload.Loop;
        var limit = Duration.ofNanos((deadline - System.nanoTime()) / experimentsLeft);
        String what = (title + " " + workload.name()).strip();
        settings.progress.accept(what);
        // The first run loads classes and files.
        Experiment.DEFAULT.withRounds(1, 1).run(brief ? arms : arms.subList(0, 1), nanos);
        return new Experiment(Overhead.CONFIDENCE, TOLERANCE, limit, brief ? 8 : 1, 500).run(arms, nanos, round -> {
            settings.progress.accept(what + ": round " + round);
            return true;
        });
    }

    Series series(
            String variant,
            String workload,
            Rounds<?> rounds,
            List<Series.Point> points,
            Map<Figure, Estimate> figures,
            String advice) {
        boolean bounded = rounds.estimate(_ -> 0).isBounded();
        return new Series(
                variant,
                workload,
                core.type(),
                core.cpu(),
                rounds.size(),
                points,
                figures,
                bounded
                        ? advice
                        : advice + " There were too few rounds to tell this from noise; raise the time limit.");
    }

    /// An event for this core, to be read with its times.
    EventAttr attributes(String name, boolean withKernel) {
        Event event = new EventResolver(lab.kernel).resolve(name);
        Event.Encoding encoding = event.encodings().stream()
                .filter(one -> Attributes.cpus(lab.kernel, one).get(core.cpu()))
                .findFirst()
                .orElseThrow(() -> new CyclescopeException(core.type() + " has no such event"));
        return Attributes.of(event, encoding, withKernel)
                .set(EventAttr.Field.READ_FORMAT, EventAttr.READ_GROUP_WITH_TIMES);
    }

    void pin() {
        Affinity.set(only());
    }

    private BitSet only() {
        return CpuList.only(core.cpu());
    }

    /// For before a recorder or a command starts, since it inherits this thread's CPUs.
    void stepAside(Workload workload) {
        var others = (BitSet) lab.allowed.clone();
        others.set(core.cpu(), !(workload instanceof Workload.Loop) || others.equals(only()));
        Affinity.set(others);
    }

    /// The shell that starts the command leaves the time for this, before any other thread or process begins.
    void pin(int pid) {
        try {
            Affinity.set(pid, only());
        } catch (SystemCallException _) {
            // It has ended already.
        }
    }

    double plain(Workload workload) {
        stepAside(workload);
        return switch (workload) {
            case Workload.Loop loop -> time(loop);
            case Workload.Command command -> time(command, Child.start(command.words()));
        };
    }

    /// Setting up a recorder empties caches, which a brief run would pay for as a long one does not. So a loop's
    /// baseline has a recorder too, whose timer never fires.
    double unsampled(Workload workload) {
        return workload instanceof Workload.Loop
                ? sampled(workload, new SamplingOptions().events("cpu-clock").period(NEVER_NANOS)).nanos
                : plain(workload);
    }

    Sampled sampled(Workload workload, SamplingOptions options) {
        stepAside(workload);
        return withFile(file -> {
            try (Sampler sampler =
                    lab.rig.sample(options.leaveJvmsAlone(), workload.target(Set.of(core.cpu())), file)) {
                double nanos = workload instanceof Workload.Loop loop
                        ? time(loop)
                        : time(workload, sampler.command().orElseThrow());
                return new Sampled(nanos, sampler.stop());
            }
        });
    }

    /// The file stays until the next run, so that it can be read.
    <T> T withFile(Function<Path, T> recording) {
        Path file = lab.file("run.data");
        var _ = file.toFile().delete();
        return recording.apply(file);
    }

    double time(Workload.Loop loop) {
        pin();
        return (double) loop.nanos().getAsLong();
    }

    private double time(Workload command, Child child) {
        pin(child.pid());
        check(command, child.waitFor());
        return (double) child.usage().elapsedNanos();
    }

    static void check(Workload command, Exit exit) {
        if (exit.status() != 0) {
            throw new CyclescopeException("'" + command.name() + "' ended with status " + exit.status()
                    + "; it must succeed many times over, with no input");
        }
    }
}
