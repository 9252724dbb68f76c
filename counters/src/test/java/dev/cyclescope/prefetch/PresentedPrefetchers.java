package dev.cyclescope.prefetch;

import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.registers.Host;
import dev.cyclescope.stat.PresentedStat;

/// Lets the tests of other packages reach the prefetchers of a machine that they describe.
public final class PresentedPrefetchers {
    private PresentedPrefetchers() {}

    public static Prefetchers of(Kernel kernel) {
        return new Prefetchers(Host.of(kernel, Processor.of(kernel)), events -> PresentedStat.of(kernel, events));
    }
}
