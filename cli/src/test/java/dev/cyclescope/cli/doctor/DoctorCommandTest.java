package dev.cyclescope.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.doctor.Mechanism;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/// Against the running kernel, with rights really taken away.
class DoctorCommandTest {
    private static JsonNode examined(UnaryOperator<List<String>> sandbox) {
        return Cli.json(
                Outcome.of(sandbox.apply(Cli.command("doctor", "--json"))).output());
    }

    @Test
    void leadsWithWhatCanBeDoneAndACommandThatWorks() {
        String text = Cli.runHere("doctor").output();
        assertThat(text)
                .startsWith("Right now you can:\n  - count ")
                .contains(Stream.of(Mechanism.values()).map(Mechanism::title).toList());
        String command = text.lines()
                .filter(line -> line.startsWith("Try: cyclescope "))
                .findFirst()
                .orElseThrow();
        assertThat(Cli.run((Object[])
                                command.substring("Try: cyclescope ".length()).split(" ", -1))
                        .status())
                .isZero();
    }

    @Test
    void aSeccompFilterIsNamed() {
        JsonNode json = examined(Sandbox::withoutPerfEvents);
        assertThat(json.at("/mechanisms/software_events/kind").asString()).isEqualTo("seccomp");
        assertThat(json.at("/mechanisms/software_events/fix").asString()).contains("--cap-add PERFMON");
        assertThat(json.get("try").asString()).isEqualTo("cyclescope events list");
    }

    @Test
    void anOrdinaryUserIsToldWhichLevelEachMechanismNeeds() {
        JsonNode json = examined(Sandbox::unprivileged);
        assumeTrue(json.at("/machine/paranoid").asInt() == 2, "needs perf_event_paranoid=2");
        JsonNode mechanisms = json.get("mechanisms");
        assertThat(mechanisms.at("/software_events/works").asBoolean()).isTrue();
        assertThat(mechanisms.at("/kernel_mode/fix").asString()).endsWith("perf_event_paranoid=1");
        assertThat(mechanisms.at("/whole_cpus/fix").asString()).endsWith("perf_event_paranoid=0");
        assertThat(mechanisms.at("/tracepoints/works").asBoolean()).isFalse();
    }
}
