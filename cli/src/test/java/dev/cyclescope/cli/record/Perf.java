package dev.cyclescope.cli.record;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.testing.Outcome;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/// Samples by file and function, as perf and as cyclescope count them. Code without a name is one row for each file.
/// Names stay mangled, since versions of perf differ in showing parameters.
final class Perf {
    private Perf() {}

    static Map<String, Long> theirs(Path file) {
        var counts = new TreeMap<String, Long>();
        Pattern.compile("(?m)^ *(\\d+) *\t(.*?) *\t\\[.] (.*?) *$")
                .matcher(Outcome.of(
                                "perf",
                                "report",
                                "-i",
                                file,
                                "--stdio",
                                "--no-children",
                                "--no-demangle",
                                "-g",
                                "none",
                                "-t",
                                "\t",
                                "-F",
                                "sample,dso,sym")
                        .output())
                .results()
                .forEach(row -> counts.merge(
                        key(row.group(2), row.group(3).matches("(0x)?\\p{XDigit}{8,}") ? "[unknown]" : row.group(3)),
                        Long.valueOf(row.group(1)),
                        Long::sum));
        return counts;
    }

    static Map<String, Long> ours(Path file) {
        var counts = new TreeMap<String, Long>();
        for (var row : Cli.json(Cli.runHere("report", "--json", "--no-children", "--no-demangle", file)
                        .output())
                .get("rows")) {
            counts.merge(
                    key(row.get("dso").asString(), row.get("symbol").asString()),
                    row.get("self").asLong(),
                    Long::sum);
        }
        return counts;
    }

    /// Versions of perf misname PLT stubs in several ways, so those count as nameless. So does the vDSO, which
    /// perf names only if an earlier `perf record` left it in `~/.debug`.
    private static String key(String dso, String symbol) {
        return dso + " " + (symbol.endsWith("@plt") || dso.equals("[vdso]") ? "[unknown]" : symbol);
    }
}
