package dev.cyclescope.cli.trace;

import static dev.cyclescope.cli.Setters.when;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.CountOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.cli.record.Amounts;
import dev.cyclescope.tracing.TraceMechanism;
import dev.cyclescope.tracing.TraceOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options that say how to trace.
final class TraceSettings {
    @Option(
            names = "--with",
            paramLabel = "pt|bts|step",
            description = "The mechanism; by default the cheapest that works.")
    private @Nullable TraceMechanism mechanism;

    @Option(
            names = {"-m", "--buffer"},
            paramLabel = "SIZE",
            description =
                    "Each CPU's or thread's buffer, in 4 KiB pages or as in 64M (default 16M, or 4M for snapshots).")
    private @Nullable String buffer;

    @Option(names = "--kernel", description = "PT, BTS: trace the kernel too.")
    private boolean kernel;

    @Option(
            names = {"-S", "--snapshot"},
            description = "PT: keep only the latest trace, and save it on SIGUSR2 and at the end.")
    boolean snapshot;

    @Option(
            names = "--timing",
            paramLabel = "none|tsc|mtc|cycles",
            description = "PT: how closely to tell the time (default mtc).")
    private TraceOptions.@Nullable Timing timing;

    @Option(names = "--mtc-period", paramLabel = "N", description = "PT: a tick every 2^N crystal cycles (default 3).")
    private @Nullable Integer mtcPeriod;

    @Option(
            names = "--cyc-thresh",
            paramLabel = "N",
            description = "PT: cycle counts at least 2^(N-1) apart (default 0).")
    private @Nullable Integer cycleThreshold;

    @Option(
            names = "--psb-period",
            paramLabel = "N",
            description = "PT: a sync point every 2^(N+11) bytes (default 3).")
    private @Nullable Integer psbPeriod;

    @Option(names = "--noretcomp", description = "PT: record the target of every return.")
    private boolean noReturnCompression;

    @Option(names = "--no-branches", description = "PT: record only times and PTWRITE values.")
    private boolean noBranches;

    @Option(names = "--ptw", description = "PT: record PTWRITE values.")
    private boolean ptwrite;

    @Option(names = "--fup-on-ptw", description = "PT: record PTWRITE values, with their addresses.")
    private boolean ptwriteAddresses;

    @Option(
            names = "--filter",
            paramLabel = "SYMBOL[@FILE]",
            description = "PT: trace only this function's own code. It may be repeated.")
    private List<String> filters = new ArrayList<>();

    @Option(
            names = "--function",
            paramLabel = "NAME",
            description = "Stepping: trace only the calls of this function, and run at full speed between them.")
    private @Nullable String function;

    @Option(
            names = "--max-branches",
            paramLabel = "N",
            converter = CountOption.class,
            description = "Stepping: let the target go after so many taken branches.")
    private @Nullable Long maxBranches;

    @Option(names = "--no-jvm", description = "Pass no options to JVMs, and ask none for names.")
    private boolean noJvm;

    TraceOptions build() {
        var options = new TraceOptions();
        try {
            Optional.ofNullable(mechanism).ifPresent(options::with);
            Optional.ofNullable(buffer).map(Amounts::bufferBytes).ifPresent(options::bufferBytes);
            Optional.ofNullable(timing).ifPresent(options::timing);
            Optional.ofNullable(mtcPeriod).ifPresent(options::mtcPeriod);
            Optional.ofNullable(cycleThreshold).ifPresent(options::cycleThreshold);
            Optional.ofNullable(psbPeriod).ifPresent(options::psbPeriod);
            Optional.ofNullable(function).ifPresent(options::function);
            Optional.ofNullable(maxBranches).ifPresent(options::maxBranches);
            filters.forEach(options::filter);
            when(kernel, options::includeKernel);
            when(snapshot, options::snapshot);
            when(noReturnCompression, options::noReturnCompression);
            when(noBranches, options::noBranches);
            when(ptwrite, options::ptwrite);
            when(ptwriteAddresses, options::ptwriteAddresses);
            when(noJvm, options::leaveJvmsAlone);
        } catch (CyclescopeException conflict) {
            throw new UsageException(String.valueOf(conflict.getMessage()));
        }
        return options;
    }
}
