package dev.cyclescope.cli.doctor;

import dev.cyclescope.cli.output.Json;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.doctor.Diagnosis;
import dev.cyclescope.doctor.Finding;
import dev.cyclescope.doctor.Machine;
import dev.cyclescope.doctor.SelfTest;
import dev.cyclescope.events.CpuId;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/// The diagnosis for programs.
final class DoctorJson {
    private DoctorJson() {}

    static void write(JsonGenerator json, Diagnosis diagnosis, List<SelfTest> tests) {
        Advice advice = Advice.of(diagnosis);
        Json.writeStrings(json, "can", advice.abilities());
        json.writeStringProperty("try", advice.command());
        machine(json, diagnosis.machine());
        json.writeObjectPropertyStart("mechanisms");
        for (Finding finding : diagnosis.findings()) {
            json.writeObjectPropertyStart(Text.word(finding.mechanism()))
                    .writeBooleanProperty("works", finding.works())
                    .writeStringProperty("status", DoctorText.status(finding))
                    .writeStringProperty("detail", finding.detail());
            finding.obstacle()
                    .ifPresent(obstacle -> json.writeStringProperty("kind", obstacle.kind())
                            .writeStringProperty("cause", obstacle.cause())
                            .writeStringProperty("fix", obstacle.fix()));
            json.writeEndObject();
        }
        json.writeEndObject().writeArrayPropertyStart("self_tests");
        for (SelfTest test : tests) {
            json.writeStartObject()
                    .writeStringProperty("name", test.name())
                    .writeStringProperty("verdict", Text.word(test.verdict()))
                    .writeStringProperty("detail", test.detail())
                    .writeEndObject();
        }
        json.writeEndArray();
    }

    private static void machine(JsonGenerator json, Machine machine) {
        json.writeObjectPropertyStart("machine")
                .writeStringProperty("processor", machine.processor())
                .writeStringProperty(
                        "cpu_id", machine.cpuId().map(CpuId::toString).orElse(null))
                .writeNumberProperty("sockets", machine.sockets())
                .writeNumberProperty("cores", machine.cores())
                .writeNumberProperty("cpus", machine.cpus())
                .writeBooleanProperty("smt", machine.smt())
                .writeStringProperty("hypervisor", machine.hypervisor().orElse(null))
                .writeStringProperty("kernel", machine.kernel());
        machine.paranoid().ifPresent(level -> json.writeNumberProperty("paranoid", level));
        json.writeObjectPropertyStart("core_types");
        machine.coreTypes().forEach(json::writeStringProperty);
        json.writeEndObject().writeEndObject();
    }
}
