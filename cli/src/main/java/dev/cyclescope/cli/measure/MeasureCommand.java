package dev.cyclescope.cli.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.Units;
import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.CountOption;
import dev.cyclescope.cli.EventListsOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.counters.Ordering;
import dev.cyclescope.events.Events;
import dev.cyclescope.experiment.Estimate;
import dev.cyclescope.measure.Run;
import dev.cyclescope.process.ScratchFolder;
import dev.cyclescope.tracing.SlowTracer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "WORKLOAD is a .java file or a class that implements Runnable, Supplier or LongSupplier, or a C function"
                    + " void foo(void) as path/libfoo.so:foo. The constructor and close() are not timed.",
            ""
        },
        footer = {
            "",
            "Examples:",
            "  cyclescope measure examples/MatrixMultiply.java",
            "  cyclescope measure ./libfoo.so:foo -e cycles,instructions --cpu 2 --slow 3x --csv rows.csv",
            "  cyclescope measure ./libfoo.so:foo --sibling ./libfoo.so:bar"
        })
public final class MeasureCommand implements Action {
    @Parameters(paramLabel = "WORKLOAD", hidden = true)
    String workload = "";

    @Option(
            names = {"-n", "--iterations"},
            paramLabel = "N",
            converter = CountOption.class,
            description = "Iterations to measure. Default: about a second's worth, up to a million.")
    @Nullable
    Long iterations;

    @Option(
            names = "--warmup",
            paramLabel = "N",
            converter = CountOption.class,
            description = "Calls before measuring. Default: until the JIT settles.")
    @Nullable
    Long warmup;

    @Option(
            names = {"-e", "--event"},
            paramLabel = "EVENTS",
            description = "Events to count, as perf names them. Default: the usual ones that this machine has.")
    List<String> events = new ArrayList<>();

    @Mixin
    EventListsOption lists = new EventListsOption();

    @Option(
            names = {"-C", "--cpu"},
            paramLabel = "N",
            description = "Keep the measured thread on this CPU.")
    @Nullable
    Integer cpu;

    @Option(
            names = "--slow",
            paramLabel = "RULE",
            description = "What is slow: a duration (2us), a multiple of the median (3x) or a percentile (p99.9).")
    String slow = "";

    @Option(names = "--ordering", paramLabel = "HOW", description = "none, fenced (the default) or serialized.")
    Ordering ordering = Ordering.FENCED;

    @Option(
            names = {"--class-path", "--classpath", "-cp"},
            paramLabel = "PATH",
            description = "Where the class is, or what the .java file needs.")
    String classPath = "";

    @Option(names = "--setup", paramLabel = "SYMBOL", description = "A C function to call first, untimed.")
    String setup = "";

    @Option(names = "--teardown", paramLabel = "SYMBOL", description = "A C function to call last, untimed.")
    String teardown = "";

    @Option(names = "-J", paramLabel = "FLAG", description = "A flag for the workload's JVM, such as -J-XX:+UseZGC.")
    List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--json", description = "Print the results as JSON, with every slow iteration.")
    boolean json;

    @Option(names = "--csv", paramLabel = "FILE", description = "Write a row for each iteration; %%p is the pid.")
    String csv = "";

    @Option(names = "--html", paramLabel = "FILE", description = "Write a page with charts; %%p is the pid.")
    String html = "";

    @Option(
            names = "--trace-slow",
            paramLabel = "DIR",
            description = "Save the slowest iterations' Intel PT traces, and show what only they ran.")
    String traceSlow = "";

    @Option(names = "--forks", paramLabel = "N", description = "Measure in this many JVMs in turn, as compare needs.")
    @Nullable
    Integer forks;

    @Mixin
    final SiblingOptions sibling = new SiblingOptions();

    @Override
    public int run(Terminal terminal) {
        check();
        try (var scratch = new ScratchFolder()) {
            Target target = Target.of(workload, classPath, setup, teardown, scratch.path());
            var job = new Job(
                    workload,
                    target,
                    iterations == null ? Job.DEFAULT : iterations,
                    warmup == null ? Job.DEFAULT : warmup,
                    List.copyOf(events),
                    cpu,
                    slow,
                    ordering,
                    forks == null ? 0 : forks,
                    json,
                    csv,
                    html,
                    traceSlow,
                    sibling.job(workload, target, classPath, scratch.path()));
            return new WorkerJvm(jvmFlags, scratch.path()).run(job, terminal);
        }
    }

    /// Whatever can be refused before a JVM is started and the workload is set up.
    private void check() {
        if (iterations != null && (iterations < 1 || iterations > Run.MOST_ITERATIONS)) {
            throw new UsageException("--iterations must be from 1 to " + Units.count(Run.MOST_ITERATIONS));
        }
        sibling.check(cpu);
        SlowOption.parse(slow);
        Events.parse(events.toArray(String[]::new));
        if (forks != null && (forks < 1 || forks > Estimate.MOST_RUNS)) {
            throw new UsageException("--forks must be from 1 to " + Units.count(Estimate.MOST_RUNS));
        }
        if (!csv.isEmpty() && csv.equals(html)) {
            throw new UsageException("--csv and --html name the same file");
        }
        if (!traceSlow.isEmpty()) {
            if (forks != null && forks > 1 && !traceSlow.contains("%p")) {
                throw new UsageException("the forks' traces would mix in " + traceSlow + "; put %p in its name");
            }
            SlowTracer.requireAvailable();
        }
        Stream.of(csv, html).filter(file -> !file.isEmpty()).forEach(file -> {
            if (forks != null && forks > 1 && !file.contains("%p")) {
                throw new UsageException("each fork would overwrite " + file + "; put %p in its name");
            }
            ReportFile.checkWritable(Job.expand(file));
        });
    }

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        Path source = scratch.resolve("Rehearsed.java");
        ReportFile.write(
                source,
                out -> out.write(
                        "import java.util.*; class Rehearsed implements Runnable { public void run() { List.of(1).forEach(n -> { for (int i = 0; i < n; i++) {} }); } }"
                                .getBytes(UTF_8)));
        return List.of(List.of(source.toString(), "--iterations", "10", "--warmup", "0", "-J--version"));
    }
}
