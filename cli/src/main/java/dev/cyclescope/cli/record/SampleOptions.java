package dev.cyclescope.cli.record;

import static dev.cyclescope.cli.Setters.when;

import dev.cyclescope.cli.Choices;
import dev.cyclescope.cli.EventListsOption;
import dev.cyclescope.cli.PercentOption;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.overhead.SampleCost;
import dev.cyclescope.sampling.SamplingOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The options that say what a sample is.
final class SampleOptions {
    @Option(
            names = {"-e", "--event"},
            paramLabel = "EVENTS",
            description = "The default is cycles:P, or cpu-clock without a PMU.")
    private List<String> events = new ArrayList<>();

    @Mixin
    EventListsOption lists = new EventListsOption();

    @Option(
            names = {"-F", "--freq"},
            paramLabel = "HZ",
            description = "Samples a second (default 4000), or max.")
    private @Nullable String frequency;

    @Option(
            names = {"-c", "--count"},
            paramLabel = "N",
            description = "A sample every N events, as in 100003 or 2M.")
    private @Nullable String period;

    @Option(
            names = "--max-overhead",
            paramLabel = "PERCENT",
            converter = PercentOption.class,
            description = "Choose the rate that slows the target by less than this, as in 2%%.")
    private @Nullable Double budget;

    @Option(names = "-g", description = "Record callers, along frame pointers.")
    private boolean callChains;

    @Option(
            names = "--call-graph",
            paramLabel = "fp|lbr",
            description = "Record callers, along frame pointers or from the LBR.")
    private @Nullable String callGraph;

    @Option(
            names = {"-b", "--branch-any"},
            description = "Record the latest taken branches (LBR).")
    private boolean anyBranch;

    @Option(
            names = {"-j", "--branch-filter"},
            paramLabel = "KINDS",
            description = "Only these branches: any, any_call, any_ret, call, ind_call, ind_jmp, cond; u, k.")
    private @Nullable String branchFilter;

    @Option(names = "--mem", description = "Sample loads and stores, with address, latency and data source.")
    private boolean memory;

    @Option(names = "--ldlat", paramLabel = "CYCLES", description = "With --mem, only slower loads (default 30).")
    private @Nullable String loadLatency;

    @Option(
            names = {"-d", "--data"},
            description = "Record data addresses.")
    private boolean dataAddresses;

    @Option(names = "--sample-cpu", description = "Record each sample's CPU.")
    private boolean sampleCpu;

    @Option(
            names = {"-k", "--clockid"},
            paramLabel = "mono",
            description = "Take times from the monotonic clock, as jitdump files do.")
    private @Nullable String clock;

    @Option(
            names = {"-m", "--mmap-pages"},
            paramLabel = "SIZE",
            description = "Each CPU's ring, in 4 KiB pages or as in 512K or 16M (default 4M).")
    private @Nullable String ring;

    @Option(names = "--no-jvm", description = "Pass no options to JVMs, and ask none for names.")
    private boolean noJvm;

    SamplingOptions build() {
        var options = new SamplingOptions().events(events.toArray(new String[0]));
        if (Stream.of(frequency, period, budget).filter(Objects::nonNull).count() > 1) {
            throw new UsageException("give only one of a frequency with -F, a period with -c, and --max-overhead");
        }
        if (loadLatency != null && (!memory || !events.isEmpty())) {
            throw new UsageException("--ldlat goes with --mem; an event named with -e takes the term ldlat=");
        }
        given(
                frequency,
                text -> options.frequency(
                        text.equalsIgnoreCase("max") ? Long.MAX_VALUE : Amounts.parse("-F", text, 1000)));
        given(period, text -> options.period(Amounts.parse("-c", text, 1000)));
        given(
                loadLatency,
                text -> options.loadLatency((int) Math.min(Amounts.parse("--ldlat", text, 1000), Integer.MAX_VALUE)));
        given(ring, text -> options.ringBytes(Amounts.bufferBytes(text)));
        given(
                callChains && callGraph == null ? "fp" : callGraph,
                text -> options.callGraph(
                        Choices.parse("--call-graph", text, SamplingOptions.CallGraph.values(), Map.of())
                                .getLast()));
        given(
                anyBranch && branchFilter == null ? "any" : branchFilter,
                text -> options.branches(Choices.parse("-j", text, SamplingOptions.BranchFilter.values(), Map.of())));
        given(clock, text -> {
            if (!text.matches("(?i)1|(clock_)?mono(tonic)?")) {
                throw new UsageException("-k takes only mono");
            }
            options.monotonicClock();
        });
        when(memory, options::memory);
        when(dataAddresses, options::dataAddresses);
        when(sampleCpu, options::sampleCpu);
        when(noJvm, options::leaveJvmsAlone);
        if (budget != null && events.stream().anyMatch(event -> event.matches("(?i).*\\b(period|freq)\\s*=.*"))) {
            throw new UsageException(
                    "--max-overhead chooses the rate, so no event can have a period or freq of its own");
        }
        return budget == null ? options : options.frequency(SampleCost.frequencyWithin(budget, options));
    }

    private static void given(@Nullable String text, Consumer<String> use) {
        if (text != null) {
            use.accept(text.strip());
        }
    }
}
