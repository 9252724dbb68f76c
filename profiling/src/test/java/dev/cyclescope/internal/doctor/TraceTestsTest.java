package dev.cyclescope.internal.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.doctor.SelfTest;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.tracing.Decoded;
import dev.cyclescope.tracing.Synthesized;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;

@EnabledOnOs(architectures = "amd64")
class TraceTestsTest {
    @Test
    void steppingPassesAndNothingFails() {
        assertThat(TraceTests.run())
                .contains(new SelfTest("stepping", SelfTest.Verdict.PASSED, "traced 2999 of 2999 branches"))
                .noneMatch(test -> test.verdict() == SelfTest.Verdict.FAILED);
    }

    @Test
    void aProcessorTraceOfTheLoopWouldPass() throws IOException {
        Path program = Files.write(Scratch.folder().resolve("loop"), TraceTests.program(true));
        assertThat(program.toFile().setExecutable(true)).isTrue();

        FlowTotals totals = Decoded.of(Synthesized.of(program).recording()).totals();

        assertThat(TraceTests.judge("", totals, true).detail()).isEqualTo("traced 1000 of 1000 values");
        assertThat(TraceTests.judge("", totals, false).verdict()).isEqualTo(SelfTest.Verdict.PASSED);
    }

    @Test
    void oneBranchTooFewFails() {
        var totals = new FlowTotals(0, 2998, 0, Map.of(), Map.of(), OptionalLong.empty(), OptionalLong.empty());

        assertThat(TraceTests.judge("", totals, false).verdict()).isEqualTo(SelfTest.Verdict.FAILED);
    }
}
