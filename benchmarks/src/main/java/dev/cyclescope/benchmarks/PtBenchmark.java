package dev.cyclescope.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.pt.PacketKind;
import dev.cyclescope.pt.Packets;
import dev.cyclescope.pt.PtDecoder;
import dev.cyclescope.pt.Synth;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.ToLongFunction;

/// The Intel PT decoder beside libipt, and `report` and `dump` beside perf, on pt-synth's traces.
///
/// The arguments name traces, such as `xz-1G` or `python3-20M-timing`, perhaps with some of `:library,report,dump`;
/// or are `scaling`. Traces are kept in `target/pt-traces`, and take 4 GB.
final class PtBenchmark {
    private static final Path LAUNCHER = Checkout.resolve("cyclescope");
    private static final int ROUNDS = Integer.getInteger("rounds", 3);
    private static final String PYTHON = """
            import ast, glob, os, tokenize
            for path in 99 * sorted(glob.glob(os.path.dirname(ast.__file__) + "/*.py")):
                with open(path, "rb") as file: list(tokenize.tokenize(file.readline))
                with open(path, "rb") as file: ast.dump(ast.parse(file.read()))
            """;
    private static final String PERL = """
            my %n;
            for my $file ((glob "/usr/share/common-licenses/*") x 9999) {
                open my $in, "<", $file;
                while (<$in>) { $n{lc $1}++ while /(\\w+)/g }
                $line = join ",", map { sprintf "%s=%d", $_, $n{$_} } sort { $n{$b} <=> $n{$a} or $a cmp $b } keys %n;
            }
            """;

    private static final class Checksum implements FlowSink {
        long sum;

        @Override
        public void branch(BranchKind kind, long from, long to, long instructions, long time) {
            sum += from ^ to;
        }
    }

    private PtBenchmark() {}

    public static void main(String[] names) throws IOException {
        var all = new ArrayList<String>();
        for (String variant : List.of("-1G", "-1G-timing", "-20M")) {
            List.of("python3", "xz", "perl").forEach(program -> all.add(program + variant));
        }
        all.add("scaling");
        Outcome.of(LAUNCHER, "--version").output();
        for (String name : names.length > 0 ? List.of(names) : all) {
            if (name.equals("scaling")) {
                scaling();
            } else {
                compare(name.replaceFirst(":.*", ""), name.contains(":") ? name : "library report dump");
            }
        }
    }

    private static void compare(String name, String parts) throws IOException {
        Synth trace = trace(name);
        System.out.printf(Locale.ROOT, "%n%s: %.1f MB%n", name, (double) trace.truth("trace_bytes") / 1e6);
        if (parts.contains("library")) {
            library(trace);
        }
        if (parts.contains("report")) {
            report(trace);
        }
        if (parts.contains("dump")) {
            dump(trace);
        }
    }

    private static Synth trace(String name) throws IOException {
        Path folder = Files.createDirectories(Checkout.resolve("target/pt-traces/" + name));
        if (Files.exists(folder.resolve("truth.txt"))) {
            return new Synth(folder);
        }
        String[] parts = name.split("-", -1);
        Object[] command = switch (parts[0]) {
            case "python3" -> new Object[] {"/usr/bin/python3", "-c", PYTHON};
            case "xz" -> new Object[] {"xz", "-T1", "-c", "/usr/bin/python3", "/usr/bin/perf"};
            case "perl" -> new Object[] {"perl", "-e", PERL};
            default -> throw new IllegalArgumentException("there is no program " + parts[0]);
        };
        return Synth.into(folder, "--max-instructions " + parts[1] + (parts.length > 2 ? " --timing" : ""), command);
    }

    private static void library(Synth trace) {
        long instructions = trace.truth("instructions");
        var ours = new SideBySide()
                .add("block counts, one thread", pass(trace, instructions, decoder -> count(decoder, 1)))
                .add("block counts, two threads", pass(trace, instructions, decoder -> count(decoder, 2)))
                .add("every branch, one thread", pass(trace, trace.truth("taken_branches"), PtBenchmark::branches))
                .add("packets", pass(trace, trace.truth("kernel_entries"), PtBenchmark::kernelEntries));
        ours.warmUp(Duration.ofSeconds(3));
        Map<String, Double> millis = ours.add("libipt blocks", () -> libipt("block", trace))
                .add("libipt packets", () -> libipt("packet", trace))
                .run(0, ROUNDS, "ms");
        for (String row :
                List.of("block counts, one thread", "block counts, two threads", "every branch, one thread")) {
            printRatio(millis, row, "libipt blocks");
        }
        printRatio(millis, "packets", "libipt packets");
    }

    /// Each pass has a new decoder, which knows none of the code, and must give the true result.
    private static DoubleSupplier pass(Synth trace, long expected, ToLongFunction<PtDecoder> work) {
        return () -> {
            try (var data = PerfData.open(trace.perfData())) {
                return SideBySide.millis(() -> {
                    long result = work.applyAsLong(PtDecoder.of(data));
                    if (result != expected) {
                        throw new IllegalStateException("decoded " + result + ", not " + expected);
                    }
                });
            }
        };
    }

    private static long count(PtDecoder decoder, int threads) {
        return decoder.withThreads(threads).countBlocks().blocks().stream()
                .mapToLong(block -> block.count() * block.instructions())
                .sum();
    }

    private static long branches(PtDecoder decoder) {
        var checksum = new Checksum();
        long count = decoder.withThreads(1).branches(checksum).takenBranches();
        return checksum.sum == 0 ? 0 : count;
    }

    private static long kernelEntries(PtDecoder decoder) {
        long count = 0;
        for (Packets packets = decoder.packets(0); packets.next(); ) {
            count += packets.kind() == PacketKind.TIP_PGD ? 1 : 0;
        }
        return count;
    }

    /// Its own figure, which leaves out starting and loading.
    private static double libipt(String mode, Synth trace) {
        String output = Outcome.of(Synth.tool("pt-peer"), mode, trace.folder()).output();
        return 1e3 * Double.parseDouble(output.replaceFirst("(?s).*best_seconds (\\S+).*", "$1"));
    }

    private static void report(Synth trace) {
        Path file = trace.perfData();
        Map<String, Double> millis = new SideBySide()
                .addCommand("report", LAUNCHER, "report", file)
                .addCommand(
                        "report --flame",
                        LAUNCHER,
                        "report",
                        file,
                        "--flame",
                        Scratch.folder().resolve("flame.html"))
                .addCommand("perf report", "perf", "report", "--stdio", "--itrace=i1000i", "-i", file)
                .run(0, ROUNDS, "ms");
        printRatio(millis, "report", "perf report");
        printRatio(millis, "report --flame", "perf report");
    }

    private static void dump(Synth trace) {
        Path file = trace.perfData();
        Map<String, Double> millis = new SideBySide()
                .addCommand("dump --show branches", LAUNCHER, "dump", "--show", "branches", file)
                .addCommand("perf script", "perf", "script", "--itrace=b", "-i", file)
                .run(0, trace.truth("instructions") < 100_000_000 ? ROUNDS : 1, "ms");
        printRatio(millis, "dump --show branches", "perf script");
    }

    private static void scaling() throws IOException {
        System.out.println("\nreport in a 512 MB heap");
        var commands = new SideBySide();
        for (String name : List.of("python3-1G", "python3-10G")) {
            commands.addCommand(
                    name,
                    "env",
                    "CYCLESCOPE_JAVA_OPTIONS=-Xmx512m",
                    LAUNCHER,
                    "report",
                    trace(name).perfData());
        }
        commands.run(0, ROUNDS, "ms");
    }

    private static void printRatio(Map<String, Double> millis, String ours, String peer) {
        double ratio = requireNonNull(millis.get(peer)) / requireNonNull(millis.get(ours));
        System.out.printf(Locale.ROOT, "  %s: %.1f times %s%n", ours, ratio, peer);
    }
}
