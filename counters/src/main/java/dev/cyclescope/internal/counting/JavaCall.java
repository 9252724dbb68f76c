package dev.cyclescope.internal.counting;

import dev.cyclescope.internal.cpu.Stamp;
import java.util.stream.Stream;

/// Calls Java code between a region's two stamps, for [Region#around].
///
/// [#run] has no rare path, and once [warmed up][#warmUp] its call has seen too many kinds of body to be inlined. So it
/// is compiled beforehand, is never deoptimized, and is the same code for a workload as for the baseline.
public final class JavaCall implements Runnable {
    private final Stamp opening;
    private final Stamp closing;
    private final Owner owner;
    private final Runnable body;

    public JavaCall(Region region, Owner owner, Runnable body) {
        this.owner = owner;
        this.opening = region.opening();
        this.closing = region.closing();
        this.body = body;
    }

    /// Returns a call of a body that does nothing.
    ///
    /// @param others what else to compile meanwhile, as [Jit#warmUp] takes it
    public static JavaCall warmUp(Region region, Owner owner, Object key, Runnable... others) {
        var nothing = new JavaCall(region, owner, () -> {});
        var kinds = Stream.of(nothing, new JavaCall(region, owner, () -> {}), new JavaCall(region, owner, () -> {}));
        Jit.warmUp(key, Stream.concat(kinds, Stream.of(others)).toArray(Runnable[]::new));
        return nothing;
    }

    @Override
    public void run() {
        opening.take();
        body.run();
        // The body may have closed the events, whose pages the stamp is about to read.
        owner.check();
        closing.take();
    }
}
