package dev.cyclescope.cli.doctor;

import dev.cyclescope.cli.output.Table;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.doctor.Diagnosis;
import dev.cyclescope.doctor.Finding;
import dev.cyclescope.doctor.Machine;
import dev.cyclescope.doctor.SelfTest;
import java.util.List;
import java.util.StringJoiner;

/// The diagnosis for people. Mechanisms that share a cause share its explanation.
final class DoctorText {
    private DoctorText() {}

    static String of(Diagnosis diagnosis, List<SelfTest> tests) {
        Advice advice = Advice.of(diagnosis);
        var text = new StringBuilder("Right now you can:\n");
        advice.abilities()
                .forEach(ability -> text.append("  - ").append(ability).append('\n'));
        text.append("Try: ")
                .append(advice.command())
                .append("\n\n")
                .append(machine(diagnosis.machine()))
                .append('\n');

        List<Finding.Obstacle> obstacles = diagnosis.findings().stream()
                .flatMap(finding -> finding.obstacle().stream())
                .distinct()
                .toList();
        var findings = new Table("lll");
        for (Finding finding : diagnosis.findings()) {
            String reference = finding.obstacle()
                    .map(obstacle -> " (" + (obstacles.indexOf(obstacle) + 1) + ")")
                    .orElse("");
            findings.row(finding.mechanism().title(), status(finding) + reference, finding.detail());
        }
        text.append(findings).append(obstacles.isEmpty() ? "" : "\n");
        var causes = new Table("rl");
        for (Finding.Obstacle obstacle : obstacles) {
            String cause = obstacle.cause();
            causes.row("(" + (obstacles.indexOf(obstacle) + 1) + ")", cause).row("", "fix: " + obstacle.fix());
        }
        var results = new Table("lll").indent(2);
        tests.forEach(test -> results.row(test.name(), Text.word(test.verdict()), test.detail()));
        return text + causes.toString() + (tests.isEmpty() ? "" : "\nSelf-test:\n" + results);
    }

    static String status(Finding finding) {
        return finding.works() ? finding.obstacle().isEmpty() ? "works" : "limited" : "unavailable";
    }

    private static Table machine(Machine machine) {
        var table = new Table("ll")
                .row(
                        "Processor",
                        machine.processor()
                                + machine.cpuId().map(id -> " (" + id + ")").orElse(""))
                .row(
                        "CPUs",
                        machine.cpus() + " on " + counted(machine.cores(), "core") + " in "
                                + counted(machine.sockets(), "socket") + ", SMT " + (machine.smt() ? "on" : "off"));
        var types = new StringJoiner(", ").setEmptyValue("no core PMU");
        machine.coreTypes().forEach((pmu, cpus) -> types.add(pmu + " on CPUs " + cpus));
        String paranoid = machine.paranoid().isPresent()
                ? ", perf_event_paranoid " + machine.paranoid().getAsLong()
                : "";
        return table.row("Core types", types.toString())
                .row("Hypervisor", machine.hypervisor().orElse("none seen"))
                .row("Kernel", machine.kernel() + paranoid);
    }

    private static String counted(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
