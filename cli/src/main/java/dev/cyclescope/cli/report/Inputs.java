package dev.cyclescope.cli.report;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.sampling.Cpus;
import dev.cyclescope.sampling.Demangler;
import dev.cyclescope.symbols.SymbolOptions;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// The options that say which recordings to read, which of their records, and where their names are.
public final class Inputs {
    private static final Path STANDARD_INPUT = Path.of("-");

    @Parameters(paramLabel = "FILE", description = "Recordings; - is standard input. The default is perf.data.")
    private List<Path> operands = new ArrayList<>();

    @Option(
            names = {"-i", "--input"},
            paramLabel = "FILE",
            description = "The same, as perf spells it.")
    private List<Path> inputs = new ArrayList<>();

    @Option(
            names = {"-e", "--event"},
            paramLabel = "NAME",
            description = "Only samples of this event.")
    private List<String> events = new ArrayList<>();

    @Option(
            names = {"-c", "--comms", "--comm"},
            split = ",",
            paramLabel = "NAME",
            description = "Only threads with these names.")
    private List<String> comms = new ArrayList<>();

    @Option(
            names = "--pid",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            paramLabel = "PID",
            description = "Only these processes.")
    private List<Integer> pids = new ArrayList<>();

    @Option(
            names = "--tid",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            paramLabel = "TID",
            description = "Only these threads.")
    private List<Integer> tids = new ArrayList<>();

    @Option(
            names = {"-C", "--cpu"},
            paramLabel = "LIST",
            description = "Only these CPUs, as in 0,2-3.")
    private @Nullable String cpus;

    @Option(
            names = "--time",
            paramLabel = "FROM,TO",
            description = "Only this range, in seconds as dump prints them. Either end may be left out.")
    private String time = ",";

    @Option(
            names = "--symfs",
            paramLabel = "DIR",
            description = "Look for the recorded machine's files under this folder.")
    private @Nullable Path symfs;

    @Option(names = "--kallsyms", paramLabel = "FILE", description = "A copy of the recorded machine's /proc/kallsyms.")
    private @Nullable Path kallsyms;

    @Option(names = "--no-demangle", description = "Show C++ symbols as they are stored.")
    private boolean mangled;

    public List<Path> files() {
        var files = new ArrayList<>(inputs);
        files.addAll(operands);
        return files.isEmpty() ? List.of(Path.of("perf.data")) : files;
    }

    public static PerfData open(Path file) {
        return file.equals(STANDARD_INPUT) ? PerfData.read("standard input", System.in) : PerfData.open(file);
    }

    public SymbolOptions symbols() {
        if (symfs != null && !Files.isDirectory(symfs)) {
            throw new CyclescopeException("--symfs " + symfs + " is not a folder");
        }
        if (kallsyms != null && (Files.isDirectory(kallsyms) || !Files.isReadable(kallsyms))) {
            throw new CyclescopeException("--kallsyms " + kallsyms + " is not a file that can be read");
        }
        return new SymbolOptions(
                Optional.ofNullable(symfs),
                Optional.ofNullable(kallsyms),
                mangled ? UnaryOperator.identity() : Demangler::demangle);
    }

    public SampleFilter filter() {
        String[] range = time.split(",", -1);
        if (range.length != 2) {
            throw new UsageException("--time takes two times with a comma between them, as in 12.5,13 or 12.5,");
        }
        long from = nanos(range[0], Long.MIN_VALUE);
        long to = nanos(range[1], Long.MAX_VALUE);
        if (from > to) {
            throw new UsageException("--time " + time + " ends before it begins");
        }
        return new SampleFilter(
                stripped(events),
                stripped(comms),
                Set.copyOf(pids),
                Set.copyOf(tids),
                cpus == null ? Set.of() : Cpus.parse(cpus),
                from,
                to);
    }

    static Set<String> stripped(List<String> words) {
        var stripped = new LinkedHashSet<String>();
        words.forEach(word -> stripped.add(word.strip()));
        return stripped;
    }

    private static long nanos(String seconds, long ifBlank) {
        if (seconds.isBlank()) {
            return ifBlank;
        }
        if (!seconds.strip().matches("\\d{1,9}(\\.\\d*)?|\\.\\d+")) {
            throw new UsageException("'" + seconds + "' in --time is not a number of seconds");
        }
        return new BigDecimal(seconds.strip()).movePointRight(9).longValue();
    }
}
