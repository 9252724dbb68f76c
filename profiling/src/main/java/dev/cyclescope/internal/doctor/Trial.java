package dev.cyclescope.internal.doctor;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/// A mechanism that works, perhaps with a limit. One that does not throws [RefusedException].
record Trial(String detail, Optional<Refusal> limit) {
    static Trial works(String detail) {
        return new Trial(detail, Optional.empty());
    }

    static RefusedException refused(Refusal refusal) {
        return new RefusedException("it", refusal);
    }

    static PerfEvent open(Kernel kernel, EventAttr attr, int pid, int cpu) {
        try {
            return new PerfEvent(kernel, attr, pid, cpu, null);
        } catch (SystemCallException failure) {
            throw refused(Refusal.ofOpen(kernel, attr, pid, failure));
        }
    }

    static PerfEvent open(Kernel kernel, EventAttr attr) {
        return open(kernel, attr, Kernel.THIS_THREAD, Kernel.ANY_CPU);
    }

    /// The first of several ways that works, or the refusal of the last.
    static <T> Trial firstOf(List<T> ways, Function<T, Trial> attempt) {
        for (T way : ways.subList(0, ways.size() - 1)) {
            try {
                return attempt.apply(way);
            } catch (RefusedException _) {
                // The next way may work.
            }
        }
        return attempt.apply(ways.getLast());
    }
}
