package dev.cyclescope.cli.report;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.bts.BtsDecoder;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.flow.CodeImages;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.pt.PtConfig;
import dev.cyclescope.pt.PtDecoder;
import dev.cyclescope.pt.TraceFile;
import dev.cyclescope.symbols.SymbolOptions;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options that say how to decode a trace, and the one place that recognises each kind of trace.
public final class TraceInputs {
    @Option(
            names = "--images",
            paramLabel = "FILE.tsv",
            description = "A trace's code: lines of address, file offset, size and path.")
    private @Nullable Path images;

    @Option(
            names = "--wrap-at",
            paramLabel = "OFFSET",
            description = "Where a raw, circular trace has its oldest byte.")
    private @Nullable String wrapAt;

    @Option(
            names = "--cpu-model",
            paramLabel = "FAMILY/MODEL",
            description = "The processor of a raw trace, for its errata, as in 6/0x9e.")
    private @Nullable String cpuModel;

    @Option(
            names = "--clocks",
            paramLabel = "MTC,TSC/CRYSTAL,RATIO",
            description = "The MTC period, TSC-to-crystal ratio and nominal ratio of a raw trace, as in 3,308/2,37.")
    private @Nullable String clocks;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Threads that decode Intel PT; by default one for each core.")
    private @Nullable Integer threads;

    /// Recognises a file, or `-` for standard input, by its content.
    public Recording open(Path path, SymbolOptions symbols) {
        if (threads != null && (threads < 1 || threads > PtDecoder.MAX_THREADS)) {
            throw new UsageException("--threads takes 1 to " + PtDecoder.MAX_THREADS);
        }
        TraceFile file =
                path.toString().equals("-") ? TraceFile.read("standard input", System.in) : TraceFile.open(path);
        try {
            Optional<PerfData> data = file.perfData();
            Optional<Supplier<Trace>> trace =
                    data.isPresent() ? traceIn(data.get(), symbols) : Optional.of(() -> raw(file, symbols));
            return new Recording(file.name(), data, trace, file::close);
        } catch (RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    private Optional<Supplier<Trace>> traceIn(PerfData data, SymbolOptions symbols) {
        if (wrapAt != null || cpuModel != null || clocks != null) {
            throw new UsageException("--wrap-at, --cpu-model and --clocks are for raw traces, and " + data.name()
                    + " is a perf.data file");
        }
        if (PtDecoder.holdsTrace(data)) {
            return Optional.of(() -> shared(PtDecoder.of(data, symbols, code(symbols))));
        }
        if (BtsDecoder.holdsTrace(data)) {
            return Optional.of(() -> BtsDecoder.of(data, symbols, code(symbols)));
        }
        if (images != null) {
            throw new CyclescopeException("--images is for traces, and " + data.name() + " holds none");
        }
        return Optional.empty();
    }

    private Trace raw(TraceFile file, SymbolOptions symbols) {
        long offset = wrapAt == null ? 0 : numbers("--wrap-at", wrapAt, "4096 or 0x1000", 1)[0];
        PtConfig config = PtConfig.UNKNOWN;
        if (cpuModel != null) {
            long[] cpu = numbers("--cpu-model", cpuModel, "6/0x9e", 2);
            config = config.withCpu(narrow(cpu[0]), narrow(cpu[1]));
        }
        if (clocks != null) {
            long[] rates = numbers("--clocks", clocks, "3,308/2,37", 4);
            config = config.withClocks(narrow(rates[0]), rates[1], rates[2], narrow(rates[3]));
        }
        return shared(PtDecoder.ofCircular(file.content(), offset, code(symbols), config));
    }

    private CodeSpace code(SymbolOptions symbols) {
        return (images == null ? new CodeImages() : CodeImages.read(images)).build(symbols);
    }

    private PtDecoder shared(PtDecoder decoder) {
        return threads == null ? decoder : decoder.withThreads(threads);
    }

    /// Decimal, or hexadecimal after `0x`.
    private static long[] numbers(String option, String text, String example, int count) {
        String[] words = text.strip().toLowerCase(Locale.ROOT).split("\\s*[,/:;\\s]\\s*", -1);
        if (words.length != count || !Stream.of(words).allMatch(word -> word.matches("\\d{1,18}|0x[0-9a-f]{1,15}"))) {
            throw new UsageException(option + " cannot be '" + text + "'; write it like " + example);
        }
        return Stream.of(words)
                .mapToLong(word -> word.startsWith("0x") ? Long.decode(word) : Long.parseLong(word))
                .toArray();
    }

    private static int narrow(long value) {
        return Math.clamp(value, 0, Integer.MAX_VALUE);
    }
}
