package dev.cyclescope.cli.jitter;

import dev.cyclescope.cli.causes.CausesJson;
import dev.cyclescope.cli.output.Json;
import dev.cyclescope.measure.CpuJitter;
import dev.cyclescope.measure.SlowIteration;
import java.io.OutputStream;
import tools.jackson.core.JsonGenerator;

/// The document that `jitter --json` prints. docs/jitter.md describes it.
final class JitterJson {
    private JitterJson() {}

    static void write(Stalled result, OutputStream out) {
        Json.writeObject(out, json -> {
            json.writeStringProperty("format", "cyclescope-jitter");
            json.writeNumberProperty("format_version", 1);
            json.writeNumberProperty("threshold_nanos", result.threshold().toNanos());
            json.writeBooleanProperty("stopped_early", result.stopped());
            CausesJson.limits(result.unwatched(), result.notes(), json);
            json.writeArrayPropertyStart("cpus");
            result.cpus().forEach(cpu -> write(cpu, json));
            json.writeEndArray();
        });
    }

    private static void write(CpuJitter cpu, JsonGenerator json) {
        json.writeStartObject();
        json.writeNumberProperty("cpu", cpu.cpu());
        json.writeStringProperty("start", cpu.start().toString());
        json.writeNumberProperty("spun_nanos", cpu.spunNanos());
        json.writeNumberProperty("lost_nanos", cpu.lostNanos());
        json.writeNumberProperty("lost_share", cpu.share(cpu.lostNanos()));
        json.writeNumberProperty("lap_nanos", cpu.lapNanos());
        cpu.stealNanos().ifPresent(nanos -> json.writeNumberProperty("steal_nanos", nanos));
        CausesJson.causes(cpu.causes(), "stalls", json);
        json.writeObjectPropertyStart("period_nanos");
        cpu.periodNanos().forEach((cause, nanos) -> json.writeNumberProperty(cause.label(), nanos.longValue()));
        json.writeEndObject();
        CausesJson.counts("interrupts", cpu.interrupts(), json);
        json.writeArrayPropertyStart("stalls");
        for (SlowIteration stall : cpu.stalls()) {
            json.writeStartObject();
            json.writeNumberProperty("at_nanos", Stalled.nanosInto(cpu, stall));
            CausesJson.explanation(stall, json);
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }
}
