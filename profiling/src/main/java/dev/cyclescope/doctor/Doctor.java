package dev.cyclescope.doctor;

import dev.cyclescope.internal.doctor.Machines;
import dev.cyclescope.internal.doctor.SelfTests;
import dev.cyclescope.internal.doctor.Trials;
import dev.cyclescope.internal.linux.Kernel;
import java.util.List;
import java.util.stream.Stream;

/// Finds out what works here by trying it. It changes no setting.
///
/// ```java
/// Finding counters = Doctor.examine().finding(Mechanism.COUNTERS);
/// counters.obstacle().ifPresent(obstacle -> System.err.println(obstacle.cause() + "; " + obstacle.fix()));
/// ```
public final class Doctor {
    private Doctor() {}

    public static Diagnosis examine() {
        return examine(Kernel.real());
    }

    static Diagnosis examine(Kernel kernel) {
        var trials = new Trials(kernel);
        return new Diagnosis(
                Machines.describe(kernel),
                Stream.of(Mechanism.values()).map(trials::tryOut).toList());
    }

    /// Counts loops with known counts, on the calling thread. It takes a second or two.
    public static List<SelfTest> selfTest() {
        return new SelfTests(Kernel.real()).run();
    }
}
