package dev.cyclescope.tracing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.testing.Presented;
import dev.cyclescope.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;

@EnabledOnOs(architectures = "amd64")
class SlowTracerTest {
    private final Path folder = Scratch.folder().resolve("slow");

    @Test
    void namesTheFunctionsThatOnlyTheSlowIterationRan() {
        var loop = new SlowLoop();

        List<SlowTrace> traces = loop.trace(folder, 32 << 10);

        assertThat(traces)
                .hasSize(5)
                .filteredOn(trace -> trace.iteration() != SlowLoop.SLOW_ITERATION)
                .hasSize(4)
                .allMatch(trace -> trace.unusual().isEmpty());
        SlowTrace slow = traces.stream()
                .filter(trace -> trace.iteration() == SlowLoop.SLOW_ITERATION)
                .findFirst()
                .orElseThrow();
        assertThat(slow.unusual()).map(SlowTrace.Function::name).containsExactlyInAnyOrder("rehash", "grow");
        assertThat(slow.whole()).isTrue();
        assertThat(slow.gaps()).isZero();
        List<String> truth = Decoded.of(loop.slow.recording()).taken();
        for (List<String> taken : List.of(Decoded.of(slow.file()).taken(), Decoded.takenByPerf(slow.file()))) {
            assertThat(taken.subList(taken.size() - truth.size(), taken.size())).isEqualTo(truth);
        }
    }

    @Test
    void refusesWithoutPt() {
        assertThatThrownBy(() -> new SlowTracer(Presented.zen4(), folder, new TraceOptions()))
                .hasMessage("cannot trace slow iterations with Intel PT: only Intel's processors have it");
        assertThat(folder).doesNotExist();
    }
}
