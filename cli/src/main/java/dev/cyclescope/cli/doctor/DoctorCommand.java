package dev.cyclescope.cli.doctor;

import dev.cyclescope.cli.Action;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.doctor.Diagnosis;
import dev.cyclescope.doctor.Doctor;
import dev.cyclescope.doctor.SelfTest;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/// `cyclescope doctor`.
@Command(
        footer = {
            "%nEach mechanism is tried, and no setting is changed. The exit status is 1 only if a self-test fails.",
            "%nExamples:",
            "  cyclescope doctor",
            "  cyclescope doctor --self-test --json"
        })
public final class DoctorCommand implements Action {
    @Option(names = "--self-test", description = "Also count loops whose counts are known.")
    private boolean selfTest;

    @Option(names = "--json", description = "Print one JSON document.")
    private boolean json;

    @Override
    public List<List<String>> rehearsals(Path scratch) {
        return List.of(List.of());
    }

    @Override
    public int run(Terminal terminal) {
        Diagnosis diagnosis = Doctor.examine();
        List<SelfTest> tests = selfTest ? Doctor.selfTest() : List.of();
        if (json) {
            Json.writeObject(terminal.out(), out -> DoctorJson.write(out, diagnosis, tests));
        } else {
            terminal.print(DoctorText.of(diagnosis, tests));
        }
        return tests.stream().anyMatch(test -> test.verdict() == SelfTest.Verdict.FAILED) ? 1 : 0;
    }
}
