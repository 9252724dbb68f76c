package dev.cyclescope.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Real disturbances in known iterations, each in a JVM of its own, without privileges.
class InjectedCausesTest {
    private static void assertFound(String collector, Injection... injections) {
        // On a busy machine, a trap might otherwise still be waiting for the compiler.
        String compileAtOnce = "-XX:CompileCommand=BackgroundCompilation,*Trap*::accept,false";
        var words = Stream.concat(
                Stream.of(collector, "-Xmx64m", "-XX:CompileCommand=quiet", compileAtOnce, Injection.class),
                Stream.of(injections));
        String output =
                Outcome.of(Sandbox.unprivileged(Jvm.command(words.toArray()))).output();
        System.out.print(output);
        assertThat(output.lines()).hasSize(injections.length).allSatisfy(line -> {
            int[] counts = Stream.of(line.split(" ", -1))
                    .skip(1)
                    .mapToInt(Integer::parseInt)
                    .toArray();
            assertThat(counts[1]).as("listed: " + line).isGreaterThanOrEqualTo(counts[0] * 99 / 100);
            // Any iteration can be preempted, and a collection can outlast the call that asked for it.
            boolean alsoHappensUnasked = line.matches("(COMPETITOR|\\w+_GC) .*");
            assertThat(counts[2])
                    .as("elsewhere: " + line)
                    .isLessThanOrEqualTo(alsoHappensUnasked ? counts[0] * 5 : counts[0] / 20);
        });
    }

    @Test
    void faultsSleepsCompetitorsAndDeoptimizations() {
        assertFound("-XX:+UseG1GC", Injection.FAULT, Injection.SLEEP, Injection.COMPETITOR, Injection.DEOPTIMIZATION);
    }

    @Test
    void migrations() {
        assumeTrue(Affinity.current().cardinality() > 1, "there is one CPU");
        assertFound("-XX:+UseG1GC", Injection.MIGRATION);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseG1GC", "-XX:+UseZGC"})
    void garbageCollections(String collector) {
        assertFound(collector, Injection.OWN_GC, Injection.OTHERS_GC);
    }
}
