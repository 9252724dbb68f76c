package dev.cyclescope.stat;

import dev.cyclescope.internal.linux.Kernel;

/// Lets the tests of other packages count on a machine that they describe.
public final class PresentedStat {
    private PresentedStat() {}

    public static Stat of(Kernel kernel, String... events) {
        return Stat.of(kernel, events);
    }

    public static StatResult total(Stat stat) {
        try (StatSession session = stat.start()) {
            return session.total();
        }
    }
}
