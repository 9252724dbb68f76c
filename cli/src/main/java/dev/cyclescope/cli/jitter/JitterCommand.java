package dev.cyclescope.cli.jitter;

import dev.cyclescope.Units;
import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.DurationOption;
import dev.cyclescope.cli.Signals;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.msr.CpuOptions;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.measure.Jitter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {"It keeps each chosen CPU busy reading the clock, and needs no privilege.", ""},
        footer = {
            "",
            "Examples:",
            "  cyclescope jitter -C 2-3 --duration 10s",
            "  cyclescope jitter -C 5 --threshold 20us --list --html jitter.html"
        })
public final class JitterCommand implements Action {
    @Option(
            names = {"-C", "--cpu"},
            paramLabel = "LIST",
            description = "CPUs, such as 0-3,8. Default: all that it may use.")
    @Nullable
    String cpus;

    @Option(
            names = {"-d", "--duration"},
            paramLabel = "TIME",
            converter = DurationOption.class,
            description = "How long to spin. Default: 10s.")
    Duration duration = Duration.ofSeconds(10);

    @Option(
            names = "--threshold",
            paramLabel = "TIME",
            converter = DurationOption.class,
            description = "Anything longer is a stall. Default: 1us.")
    Duration threshold = Duration.ofNanos(1_000);

    @Option(names = "--list", description = "Print a line for each stall.")
    boolean list;

    @Option(names = "--json", description = "Print the results as JSON, with every stall.")
    boolean json;

    @Option(names = "--html", paramLabel = "FILE", description = "Write a page with charts.")
    @Nullable
    Path html;

    @Override
    public int run(Terminal terminal) {
        if (html != null) {
            ReportFile.checkWritable(html);
        }
        String chosen = cpus == null ? "" : CpuOptions.checked(cpus).list();
        var signal = new CompletableFuture<Integer>();
        Signals.onTermination(signal::complete);
        try (Jitter jitter = UsageException.unless(() -> Jitter.start(chosen, duration, threshold))) {
            var _ = signal.thenRun(jitter::stop);
            // Nothing more until the end, since showing progress would itself stall a CPU.
            terminal.progress(
                    "Spinning for " + Units.duration((double) duration.toNanos()) + "; Ctrl-C ends it sooner");
            var result = new Stalled(threshold, jitter.await(), signal.isDone());
            terminal.clearProgress();
            if (html != null) {
                ReportFile.write(html, JitterPage.of(result)::writeTo);
            }
            if (json) {
                JitterJson.write(result, terminal.out());
            } else {
                JitterText.print(result, list, terminal);
            }
            terminal.finish();
        }
        return signal.isDone() ? 128 + signal.join() : 0;
    }

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        return List.of();
    }
}
