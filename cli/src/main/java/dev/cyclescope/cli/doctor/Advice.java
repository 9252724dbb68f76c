package dev.cyclescope.cli.doctor;

import dev.cyclescope.doctor.Diagnosis;
import dev.cyclescope.doctor.Mechanism;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/// What this user can do right now, and a command to begin with.
record Advice(List<String> abilities, String command) {
    static Advice of(Diagnosis diagnosis) {
        var abilities = new ArrayList<String>();
        BiConsumer<Mechanism, String> given = (mechanism, ability) -> {
            if (diagnosis.works(mechanism)) {
                abilities.add(ability);
            }
        };
        String where = diagnosis.works(Mechanism.WHOLE_CPUS)
                ? "for any process or CPU"
                : diagnosis.works(Mechanism.KERNEL_MODE)
                        ? "for your own processes"
                        : "for your own processes, in user mode";
        given.accept(Mechanism.COUNTERS, "count cycles, instructions and cache misses " + where);
        given.accept(Mechanism.USER_READS, "read those counters inside your code, without a system call");
        given.accept(Mechanism.SOFTWARE_EVENTS, "count CPU time and page faults " + where);
        given.accept(Mechanism.SAMPLE_BUFFERS, "sample where the time goes");
        given.accept(Mechanism.PT, "trace exactly what ran");
        given.accept(Mechanism.UNCORE, "count what the memory controllers and shared caches do");
        given.accept(Mechanism.INTERRUPT_DETECTION, "time each iteration of a loop, and see which were interrupted");
        abilities.add("look up events, and read recordings made elsewhere");
        String command = diagnosis.works(Mechanism.COUNTERS)
                ? "cyclescope stat -e cycles,instructions -- ls"
                : diagnosis.works(Mechanism.SOFTWARE_EVENTS) ? "cyclescope stat -- ls" : "cyclescope events list";
        return new Advice(abilities, command);
    }
}
