package dev.cyclescope.benchmarks;

import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.profile.SampleReport;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/// `report` and `dump` as whole commands beside perf, on perf's recordings of javac with call chains.
///
/// Making the large recording takes minutes, so the class takes the name of one as its argument.
final class ReportBenchmark {
    private static final Path LAUNCHER = Checkout.resolve("cyclescope");
    private static final String JAVAC = """
            until [ $(stat -c %s "$0") -ge $(($1 * 990000)) ]; do
                "$2/bin/javac" -J-XX:+PreserveFramePointer -J-XX:+UnlockDiagnosticVMOptions -J-XX:+DumpPerfMapAtExit \\
                    -proc:none -cp "$3" -d "${0%/*}" $(find $4 -path '*/src/main/*.java') || exit
            done
            """;

    private ReportBenchmark() {}

    public static void main(String[] files) throws IOException {
        Path small = record(20, "counters/src/main/java/dev/cyclescope/experiment");
        Path large = files.length > 0 ? Path.of(files[0]) : record(650, "counters profiling cli");
        for (Path file : List.of(small, large)) {
            int rounds = file.equals(small) ? 7 : 3;
            System.out.printf(Locale.ROOT, "%n%d MB%n", Files.size(file) / 1_000_000);
            compare(rounds, file, "report --no-children", "perf report --stdio --no-children -g none");
            compare(rounds, file, "dump --fields tid,ip", "perf script -G -F tid,ip");
            compare(
                    rounds,
                    file,
                    "dump --fields comm,tid,time,ip,sym,dso",
                    "perf script -G -F comm,tid,time,ip,sym,dso");
            new SideBySide()
                    .addTimed("library: SampleReport.of, with call chains", () -> throughLibrary(file))
                    .run(1, 3, "ms");
        }
        System.out.println("\nCall trees, of the small recording and then of the large one in a 1 GB heap");
        // perf's tree of the large one would exhaust the machine.
        compare(1, small, "report --tree", "prlimit --as=12000000000 perf report --stdio");
        new SideBySide()
                .addCommand(
                        "report --tree", "env", "CYCLESCOPE_JAVA_OPTIONS=-Xmx1g", LAUNCHER, "report", "--tree", large)
                .run(0, 3, "ms");
    }

    private static Path record(int megabytes, String sources) {
        Path file = Scratch.folder().resolve("perf.data");
        Outcome.of(
                        "env",
                        "-C",
                        Checkout.resolve(""),
                        "perf",
                        "record",
                        "-N",
                        "-e",
                        "cpu-clock",
                        "-g",
                        "-F",
                        30000,
                        "-o",
                        file,
                        "sh",
                        "-c",
                        JAVAC,
                        file,
                        megabytes,
                        System.getProperty("java.home"),
                        System.getProperty("java.class.path"),
                        sources)
                .output();
        return file;
    }

    private static void compare(int rounds, Path file, String ours, String perfs) {
        List<Double> millis = List.copyOf(new SideBySide()
                .addCommand(ours, "sh", "-c", "exec \"$0\" " + ours + " -i \"$1\"", LAUNCHER, file)
                .addCommand(perfs, "sh", "-c", "exec " + perfs + " -i \"$0\"", file)
                .run(rounds > 3 ? 1 : 0, rounds, "ms")
                .values());
        System.out.printf(Locale.ROOT, "  %.2f times as fast as perf%n", millis.get(1) / millis.get(0));
    }

    private static void throughLibrary(Path file) {
        try (var data = PerfData.open(file)) {
            SampleReport.of(data);
        }
    }
}
