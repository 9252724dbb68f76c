package dev.cyclescope.jmh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.PmuVm;
import dev.cyclescope.testing.Sandbox;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jmh.Main;

@Timeout(300)
class ProfilerTest {
    private static Object[] jmh(String arguments) {
        return Stream.concat(
                        // The heap is touched first, so that allocating adds no faults.
                        Stream.of(
                                "-Djmh.ignoreLock=true",
                                "-XX:TieredStopAtLevel=1",
                                "-Xms64m",
                                "-Xmx64m",
                                "-XX:+AlwaysPreTouch",
                                Main.class),
                        Stream.of(("-foe true -wi 1 -w 300ms -i 1 -r 400ms " + arguments).split(" ", -1)))
                .toArray();
    }

    private static Outcome run(String arguments) {
        return Outcome.of(Sandbox.unprivileged(Jvm.command(jmh(arguments))));
    }

    private static double perOperation(Outcome outcome, String event) {
        Matcher row = Pattern.compile("(?m)^Known\\.\\w+:" + event + " .* ([\\d.]+) +#/op$")
                .matcher(outcome.output());
        assertThat(row.find()).as(outcome.out()).isTrue();
        return Double.parseDouble(row.group(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-t 1", "-t 2 -bm avgt", "-si false -bm sample -f 0"})
    void countsTheMethodButNotItsFixturesOrOtherThreads(String options) {
        Outcome outcome = run("threeFaults -prof cyclescope " + options);
        assertThat(perOperation(outcome, "page-faults")).isCloseTo(3, within(0.06));
    }

    @Test
    void countsASingleShot() {
        assertThat(perOperation(run("manyFaults -bm ss -prof cyclescope:events=Page-Faults"), "Page-Faults"))
                .isCloseTo(5000, within(50.0));
    }

    @Test
    void countsTheInstructionsOfAKnownLoopOnAnEmulatedPmu() {
        Outcome outcome = PmuVm.run(
                PmuVm.COUNTERS_64_BIT, PmuVm.java(jmh("Known.loop -f 0 -prof cyclescope:events=instructions:u")));
        assertThat(perOperation(outcome, "instructions:u")).isCloseTo(3_000_000, within(10_000.0));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "fails -t 2 -prof cyclescope | planted",
                "manyFaults -prof cyclescope:events=cylces | cycles",
                "manyFaults -prof cyclescope:colour=red | has one option",
                "manyFaults -prof cyclescope:events=page-faults:k | perf_event_paranoid",
                "manyFaults -prof cyclescope -jvmArgs -Djmh.executor=VIRTUAL | needs its own executor"
            })
    void failsWithTheCauseAndNoFigure(String arguments, String cause) {
        assumeTrue(!cause.contains("paranoid") || Sandbox.paranoidLevel() == 2, "anyone may count the kernel here");
        Outcome outcome = run(arguments);
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.out() + outcome.err()).contains(cause).doesNotContain("#/op");
    }
}
