package dev.cyclescope.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.stat.Stat;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// How long `stat`, `events` and `doctor` take as whole commands, beside a bare JVM and perf; and what a count
/// costs a program that uses the library.
final class StatBenchmark {
    private static final String HELLO = "java Hello";
    private static final String COFFEE_LAKE = "--cpu-id=GenuineIntel-6-9E-A";

    private StatBenchmark() {}

    public static void main(String[] arguments) {
        Path launcher = Checkout.resolve("cyclescope");
        Path hello = Scratch.file(
                "Hello.java", "class Hello { public static void main(String[] a) { System.out.println(\"Hello\"); } }");
        String bin = System.getProperty("java.home") + "/bin/";
        Outcome.of(bin + "javac", hello).output();
        Map<String, Double> medians = new SideBySide()
                .addCommand(HELLO, bin + "java", "-cp", hello.resolveSibling("."), "Hello")
                .addCommand("stat -- true", launcher, "stat", "--", "true")
                .addCommand("events encode, built-in table", launcher, "events", "encode", "IDQ.MS_UOPS", COFFEE_LAKE)
                .addCommand(
                        "events encode, list of 600",
                        launcher,
                        "events",
                        "encode",
                        "E.N599",
                        COFFEE_LAKE,
                        "--event-lists",
                        list(600))
                .addCommand(
                        "events encode, list of 6,000",
                        launcher,
                        "events",
                        "encode",
                        "E.N599",
                        COFFEE_LAKE,
                        "--event-lists",
                        list(6000))
                .addCommand("doctor", launcher, "doctor")
                .addCommand("perf stat -- true", "perf", "stat", "--", "true")
                .run(2, 21, "ms");
        medians.forEach((name, millis) -> System.out.printf(
                Locale.ROOT, "%-58s %10.2f x %s%n", name, millis / requireNonNull(medians.get(HELLO)), HELLO));

        String events = "task-clock,page-faults,context-switches";
        new SideBySide()
                .addTimed("library: Stat.run(true)", () -> Stat.of(events).run(List.of("true")))
                .addCommand("perf stat -- true, started from Java", "perf", "stat", "-e", events, "--", "true")
                .run(50, 101, "ms");
        new SideBySide()
                .addCommand("stat -r 1000 -- true", launcher, "stat", "-r", 1000, "-e", events, "--", "true")
                .addCommand("perf stat -r 1000 -- true", "perf", "stat", "-r", 1000, "-e", events, "--", "true")
                .run(0, 3, "ms");
    }

    /// Entries of the size and shape of Intel's.
    private static Path list(int events) {
        return Scratch.file(
                "list.json",
                IntStream.range(0, events)
                        .mapToObj(StatBenchmark::entry)
                        .collect(Collectors.joining(",\n", "{\"Events\": [", "]}")));
    }

    private static String entry(int i) {
        return """
                {"EventCode": "0x%02x", "UMask": "0x%02x", "EventName": "E.N%d", "BriefDescription": "%s",
                 "PublicDescription": "%s", "Counter": "0,1,2,3", "CounterHTOff": "0,1,2,3,4,5,6,7",
                 "SampleAfterValue": "2000003", "MSRIndex": "0", "MSRValue": "0", "TakenAlone": "0", "CounterMask": "0",
                 "Invert": "0", "AnyThread": "0", "EdgeDetect": "0", "PEBS": "0", "Data_LA": "0",
                 "L1_Hit_Indication": "0", "Errata": "null", "Offcore": "0", "Deprecated": "0"}""".formatted(1 + i / 256, i % 256, i, "brief ".repeat(15), "public ".repeat(30));
    }
}
