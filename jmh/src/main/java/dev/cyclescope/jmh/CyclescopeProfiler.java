package dev.cyclescope.jmh;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Events;
import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/// Reports events per operation, counted on the benchmark's own threads while they run its method.
///
/// ```text
/// java -jar benchmarks.jar -prof cyclescope
/// java -jar benchmarks.jar -prof cyclescope:events=cycles,L1-dcache-load-misses
/// ```
public class CyclescopeProfiler implements InternalProfiler, ExternalProfiler {
    private static final Pattern OPTIONS = Pattern.compile("(?i)\\s*events?\\s*=(.+)");
    private static final Map<String, String> PROPERTIES =
            Map.of("jmh.executor", "CUSTOM", "jmh.executor.class", CountingExecutor.class.getName());

    private final Optional<String> events;
    private final Set<String> said = new HashSet<>();
    private Iteration iteration;

    /// @param options empty, or `events=` and the events as perf names them
    public CyclescopeProfiler(String options) throws ProfilerException {
        Matcher given = OPTIONS.matcher(options);
        if (!options.isBlank() && !given.matches()) {
            throw new ProfilerException("cyclescope has one option, as in: -prof cyclescope:events=cycles,page-faults");
        }
        events = options.isBlank() ? Optional.empty() : Optional.of(given.group(1));
        try {
            events.ifPresent(Events::parse);
        } catch (CyclescopeException unknown) {
            throw new ProfilerException(unknown.getMessage());
        }
        iteration = new Iteration(events);
        // For a run without forks.
        PROPERTIES.forEach(System.getProperties()::putIfAbsent);
    }

    @Override
    public String getDescription() {
        return "Hardware and software events per operation, for the benchmark's threads alone";
    }

    @Override
    public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
        Stream<String> properties = benchmark.getJvmArgs().stream().anyMatch(flag -> flag.startsWith("-Djmh.executor="))
                ? Stream.empty()
                : PROPERTIES.entrySet().stream().map(property -> "-D" + property.getKey() + "=" + property.getValue());
        return Stream.concat(properties, Stream.of("--enable-native-access=ALL-UNNAMED"))
                .toList();
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams parameters) {
        iteration = new Iteration(events);
        CountingExecutor.announce(iteration);
    }

    @Override
    public Collection<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams parameters, IterationResult result) {
        if (!iteration.ranOnOurThreads()) {
            throw new CyclescopeException("-prof cyclescope needs its own executor; do not set jmh.executor");
        }
        iteration.notes().filter(said::add).forEach(note -> System.err.println("cyclescope: " + note));
        // Threads also run the method while they wait for each other, and that is counted too.
        double operations = (double) result.getMetadata().getAllOps();
        Map<String, Double> totals = iteration.totals();
        var results = new ArrayList<ScalarResult>();
        totals.forEach((event, total) -> results.add(average(event, total / operations, "#/op")));
        Double instructions = totals.get("instructions");
        Double cycles = totals.get("cycles");
        if (instructions != null && cycles != null) {
            results.add(average("IPC", instructions / cycles, "insns/clk"));
        }
        return results;
    }

    private static ScalarResult average(String label, double value, String unit) {
        return new ScalarResult(label, value, unit, AggregationPolicy.AVG);
    }

    @Override
    public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
        return List.of();
    }

    @Override
    public void beforeTrial(BenchmarkParams benchmark) {}

    @Override
    public Collection<ScalarResult> afterTrial(BenchmarkResult result, long pid, File out, File err) {
        return List.of();
    }

    @Override
    public boolean allowPrintOut() {
        return true;
    }

    @Override
    public boolean allowPrintErr() {
        return true;
    }
}
