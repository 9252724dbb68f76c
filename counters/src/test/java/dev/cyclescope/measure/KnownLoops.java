package dev.cyclescope.measure;

import dev.cyclescope.counters.Count;
import dev.cyclescope.counters.Counters;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.IntStream;

/// Runs under pmu-vm, where instructions are counted exactly, and prints `name=value` lines.
public final class KnownLoops {
    /// `loop` runs 2 x 1,000 + 1 instructions more than an empty function, and `huge` 2 x 1.2 billion + 2.
    static final String SOURCE = """
            #define LOOP(name, load) \\
                __asm__(".globl " #name "\\n.type " #name ", %function\\n" #name ": " load "\\n1: subs x0, x0, 1\\nb.ne 1b\\nret");
            LOOP(loop, "mov x0, 1000")
            LOOP(long_loop, "movz x0, 0x100, lsl 16")
            LOOP(huge, "movz x0, 0x4786, lsl 16\\nmovk x0, 0x8C00")
            void loop(void);
            void uneven(void) {
                static int calls;
                for (volatile int left = calls++ % 100 == 7 ? 3 : 1; left > 0; left--) loop();
            }
            """;

    private KnownLoops() {}

    public static void main(String[] arguments) {
        Options counting = Options.DEFAULT.withEvents("cycles:u", "instructions:u");
        exact("loop", counting, 2000);
        if (arguments[0].equals("narrow")) {
            // The second event takes a 32-bit counter, which 4.8 billion cycles overflow.
            exact("huge", Options.DEFAULT.withEvents("instructions:u", "r11:u", "cycles:u"), 1);
            return;
        }
        moreWork();
        try (var counters = Counters.open("instructions:u")) {
            print("empty_region", counters.overhead().value("instructions:u"));
        }
        multiplexed();
    }

    private static NativeFunction function(String name) {
        return NativeFunction.find(Path.of("libloops.so"), name);
    }

    private static void exact(String name, Options options, int iterations) {
        try (var run = Run.open(Workload.ofNative(function(name)), options)) {
            Results results = run.measure(iterations);
            print(name + ".reader", results.report().reader());
            results.report().counts().forEach((event, stats) -> print(name + "." + event, stats.p50()));
            Stats instructions = results.report().counts().get("instructions:u");
            print(
                    name + ".exact",
                    IntStream.range(0, iterations)
                            .filter(i -> results.count(i, results.events().indexOf("instructions:u"))
                                            .orElseThrow()
                                    == instructions.p50())
                            .count());
            print(name + ".overhead", results.report().overhead().value("instructions:u"));
        }
    }

    private static void moreWork() {
        try (var run = Run.open(Workload.ofNative(function("uneven")), Options.DEFAULT)) {
            Results results = run.measure(2000);
            print("default_events", results.events());
            print(
                    "more_work",
                    results.slow().stream()
                            .filter(slow -> slow.causes().contains(Cause.MORE_WORK))
                            .map(SlowIteration::iteration)
                            .toList());
            print(
                    "interrupts",
                    results.slow().stream()
                            .map(slow -> slow.evidence().get(Cause.INTERRUPT))
                            .filter(Objects::nonNull)
                            .limit(3)
                            .toList());
        }
    }

    /// Two groups of four cannot share six counters.
    private static void multiplexed() {
        NativeFunction loop = function("long_loop");
        String[] four = {"instructions:u", "r8:u", "r08:u", "r008:u"};
        try (var counters = Counters.open(four);
                var _ = Counters.open(four)) {
            Count count = counters.measure(() -> IntStream.range(0, 10).forEach(_ -> loop.call()))
                    .count("instructions:u");
            print("multiplexed.value", count.value());
            print("multiplexed.coverage", count instanceof Count.Scaled scaled ? scaled.coverage() : 1);
            print("multiplexed.reader", counters.reader());
        }
    }

    private static void print(String name, Object value) {
        System.out.println(name + "=" + value);
    }
}
