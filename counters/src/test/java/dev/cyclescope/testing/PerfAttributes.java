package dev.cyclescope.testing;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Asks perf what it would open on a machine that is presented to it.
public final class PerfAttributes {
    private static final Pattern FIELD =
            Pattern.compile("(?m)^  (?:\\{ bp_\\w+, |\\{ )?(\\w+)(?:, \\w+ }| })? +(\\S+)");

    private PerfAttributes() {}

    public static Outcome perf(FakeKernel kernel, String cpuId, String... arguments) {
        var perf = new ProcessBuilder(
                Stream.concat(Stream.of("perf"), Stream.of(arguments)).toList());
        perf.environment().putAll(Map.of("SYSFS_PATH", kernel.path("/sys").toString(), "PERF_CPUID", cpuId));
        return Outcome.of(perf, _ -> {});
    }

    /// Each attribute in the log of `-vv`, with the fields that are not 0 as they were printed.
    public static List<Map<String, String>> tried(String log) {
        return Stream.of(log.split("perf_event_attr:\n", -1))
                .skip(1)
                .map(PerfAttributes::fields)
                .toList();
    }

    private static Map<String, String> fields(String block) {
        var fields = new HashMap<String, String>();
        FIELD.matcher(block.split("(?m)^---", 2)[0])
                .results()
                .forEach(field -> fields.put(field.group(1), field.group(2)));
        return fields;
    }
}
