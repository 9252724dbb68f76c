package dev.cyclescope.overhead;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.doctor.Machine;
import dev.cyclescope.experiment.Confidence;
import dev.cyclescope.internal.doctor.Machines;
import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.process.Programs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/// Finds what measuring costs here, on built-in loops or on a command. Each setter returns this object.
///
/// ```java
/// Cost sampling = new Overhead().measure(List.of(Instrument.SAMPLING)).costs().getFirst();
/// sampling.series().forEach(series -> System.out.println(series.variant() + ": " + series.advice()));
/// ```
public final class Overhead {
    /// That of every interval.
    public static final Confidence CONFIDENCE = Confidence.P99;

    private static final int MOST_PERIODS = 32;

    /// @param cpus the one that was used of each core type
    public record Result(Machine machine, List<Integer> cpus, Duration timeLimit, List<Cost> costs) {}

    List<String> command = List.of();
    List<String> events = List.of();
    List<Long> periods = List.of();
    Consumer<String> progress = _ -> {};
    private Set<Integer> cpus = Set.of();
    private Optional<Duration> timeLimit = Optional.empty();

    /// Takes the place of the loops for all but reads and PTWRITE. It runs many times, with no input, and its output
    /// is discarded.
    public Overhead command(List<String> words) {
        command = List.copyOf(words);
        return this;
    }

    /// Samples these, one at a time, in place of the timer, counter interrupts and PEBS.
    public Overhead events(List<String> names) {
        events = List.copyOf(names);
        return this;
    }

    /// Events for each sample. By default they give from about 1,000 to 100,000 samples a second.
    public Overhead periods(Collection<Long> sweep) {
        periods = sweep.stream().distinct().sorted().toList().reversed();
        if (periods.size() > MOST_PERIODS || periods.stream().anyMatch(period -> period < 1)) {
            throw new CyclescopeException("there can be up to " + MOST_PERIODS + " periods, each at least 1");
        }
        return this;
    }

    /// The work runs on the last of these of each core type. The default is all that this thread may use.
    public Overhead cpus(Set<Integer> allowed) {
        cpus = Set.copyOf(allowed);
        return this;
    }

    /// For all experiments together: 40 s by default, and 2 minutes with a command. The fewest rounds can outlast it.
    public Overhead timeLimit(Duration limit) {
        timeLimit = Optional.of(limit);
        return this;
    }

    /// Is told what is being measured, after each round.
    public Overhead progress(Consumer<String> listener) {
        progress = listener;
        return this;
    }

    /// Runs on the calling thread, which it moves between CPUs meanwhile.
    ///
    /// @throws CyclescopeException if an event is unknown or refused, or the command fails
    public Result measure(List<Instrument> instruments) {
        try (Lab lab = Lab.real()) {
            return measure(lab, instruments.stream().distinct().toList());
        }
    }

    Result measure(Lab lab, List<Instrument> instruments) {
        if (!command.isEmpty()) {
            Programs.requireRunnable(command);
        }
        new EventResolver(lab.kernel).resolveAll(events);
        List<Lab.Core> cores = lab.cores(cpus);
        Duration limit = timeLimit.orElse(Duration.ofSeconds(command.isEmpty() ? 40 : 120));
        long deadline = System.nanoTime() + limit.toNanos();
        var obstacles = new EnumMap<Instrument, String>(Instrument.class);
        instruments.forEach(instrument -> lab.obstacle(instrument).ifPresent(why -> obstacles.put(instrument, why)));
        int weights = cores.size()
                * instruments.stream()
                        .filter(one -> !obstacles.containsKey(one))
                        .mapToInt(one -> one.weight)
                        .sum();
        var costs = new ArrayList<Cost>();
        for (Instrument instrument : instruments) {
            var series = new ArrayList<Series>();
            var missing = new LinkedHashMap<String, String>();
            for (Lab.Core core : obstacles.containsKey(instrument) ? List.<Lab.Core>of() : cores) {
                long share = (deadline - System.nanoTime()) / weights * instrument.weight;
                weights -= instrument.weight;
                series.addAll(run(instrument, new Bench(lab, core, this, instrument.word(), share, missing)));
            }
            Optional<String> obstacle = Optional.ofNullable(obstacles.get(instrument))
                    .or(() -> series.isEmpty() ? missing.values().stream().findFirst() : Optional.empty());
            costs.add(new Cost(instrument, obstacle, series, missing));
        }
        return new Result(
                Machines.describe(lab.kernel), cores.stream().map(Lab.Core::cpu).toList(), limit, costs);
    }

    private static List<Series> run(Instrument instrument, Bench bench) {
        return switch (instrument) {
            case READ -> new ReadCosts(bench).measure();
            case SAMPLING -> new SamplingCosts(bench).measure();
            case BTS -> new TracingCosts(bench).ofBts();
            case STEP -> new TracingCosts(bench).ofStepping();
            case PT -> new TracingCosts(bench).ofPt();
            case PTWRITE -> new PtWriteCosts(bench).measure();
        };
    }
}
