package dev.cyclescope.cli.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/// `measure --sibling` as users run it, on the first two CPUs that this process has.
class SiblingTest {
    private static final Path EXAMPLE = Checkout.resolve("examples/false_sharing.c");

    private static Outcome measure(Object... words) {
        int[] cpus = Affinity.current().stream().limit(2).toArray();
        assumeTrue(cpus.length == 2, "needs two CPUs");
        return Cli.run(Stream.concat(Stream.of("measure", "--cpu", cpus[0], "--sibling-cpu", cpus[1]), Stream.of(words))
                .toArray());
    }

    /// A real cache line costs more or less with the machine and its load, so this one's cost is played out: a call
    /// that finds the other workload's mark takes 5 ms longer.
    @Test
    void twoJavaWorkloadsShareAFieldAndSlowEachOther() {
        Path source = Scratch.file("First.java", """
                public class First implements Runnable {
                    static volatile long othersCalls;
                    long seen;
                    public void run() {
                        java.util.concurrent.locks.LockSupport.parkNanos(seen == othersCalls ? 100_000 : 5_000_000);
                        seen = othersCalls;
                        java.util.concurrent.locks.LockSupport.parkNanos(100_000);
                    }
                }
                class Second implements Runnable {
                    public void run() { First.othersCalls++; }
                }
                """);
        JsonNode json = Cli.json(measure(source, "--sibling", "Second", "-e", "page-faults", "--json")
                .output());
        assertThat(json.at("/first/slowdown/value").asDouble()).isGreaterThan(0.5);
        assertThat(json.at("/second/shared_counts/page-faults").isNumber()).isTrue();
    }

    @Test
    void theExampleShowsBothThreadsSideBySide() throws IOException {
        Path library = Gcc.HOST.library(Files.readString(EXAMPLE));
        assertThat(measure(library + ":first", "--sibling", library + ":same_line", "-e", "task-clock")
                        .output())
                .containsPattern(
                        "for each call +first alone +first shared +second shared +second alone\n  time( +[\\d.]+ [nu]s){4}\n  task-clock")
                .containsPattern("Shared, the first takes [\\d.]+ times as long \\(99% interval");
    }

    @Test
    void attributionFindsThatFaultsBelongToAThread() {
        Path library = Gcc.HOST.library("""
                #include <sys/mman.h>
                void fault(void) {
                    volatile char *page = mmap(0, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                    *page = 1;
                    munmap((void *)page, 1);
                }
                """);
        JsonNode json =
                Cli.json(measure(library + ":fault", "--attribution", "-e", "page-faults,major-faults", "--json")
                        .output());
        assertThat(json.get("events")
                        .valueStream()
                        .map(event -> event.get("verdict").asString()))
                .containsExactly("per_thread", "undecided");
        assertThat(json.at("/events/0/per_second_while_busy/second/second").asDouble())
                .isGreaterThan(1000);
    }

    @Test
    void aMistakeIsExplainedBeforeAnythingRuns() {
        assertThat(Cli.runHere("measure", "X", "--sibling-cpu", "1").err()).contains("needs --sibling");
        assertThat(Cli.runHere("measure", "X", "--sibling", "Y", "--csv", "rows.csv")
                        .err())
                .contains("--csv is about single iterations");
        assertThat(Cli.runHere("measure", "X", "--sibling", "Y", "-C0", "--sibling-cpu=0")
                        .err())
                .contains("two CPUs");
        String work = "class Work implements Runnable { public void run() {} }";
        assertThat(measure(Scratch.file("Work.java", work), "--sibling", Scratch.file("Work.java", work + " "))
                        .err())
                .contains("classes of the same name");
    }
}
