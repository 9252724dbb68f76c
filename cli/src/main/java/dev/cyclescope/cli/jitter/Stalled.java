package dev.cyclescope.cli.jitter;

import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.CpuJitter;
import dev.cyclescope.measure.SlowIteration;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/// The result of `jitter`, from which each of its outputs is made.
///
/// @param stopped whether a signal cut it short
record Stalled(Duration threshold, List<CpuJitter> cpus, boolean stopped) {
    static long nanosInto(CpuJitter cpu, SlowIteration stall) {
        return Duration.between(cpu.start(), stall.start()).toNanos();
    }

    /// Leaves out safepoints: this JVM does nothing else, so it has none.
    Map<Cause, String> unwatched() {
        var unwatched = new EnumMap<Cause, String>(Cause.class);
        cpus.forEach(cpu -> unwatched.putAll(cpu.unwatched()));
        unwatched.remove(Cause.SAFEPOINT);
        return unwatched;
    }

    List<String> notes() {
        return cpus.stream().flatMap(cpu -> cpu.notes().stream()).distinct().toList();
    }
}
