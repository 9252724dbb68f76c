package dev.cyclescope.measure;

import dev.cyclescope.internal.cpu.PlainCall;
import dev.cyclescope.internal.measure.Harness;
import dev.cyclescope.internal.measure.Probe;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The code that a [Run] calls once for each iteration. A result is consumed, so that the JIT cannot drop the work.
public final class Workload {
    private final @Nullable Runnable body;
    private final long function;

    /// The padding keeps the results of two workloads on two CPUs out of one cache line, and out of a pair of them.
    @SuppressWarnings({"serial", "unused"})
    private static final class KeptLong extends AtomicLong {
        long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15;
    }

    @SuppressWarnings({"serial", "unused"})
    private static final class KeptObject extends AtomicReference<@Nullable Object> {
        long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15;
    }

    private Workload(@Nullable Runnable body, long function) {
        this.body = body;
        this.function = function;
    }

    public static Workload of(Runnable body) {
        return new Workload(body, 0);
    }

    public static Workload ofLong(LongSupplier body) {
        var kept = new KeptLong();
        return of(() -> kept.setPlain(body.getAsLong()));
    }

    public static Workload ofResult(Supplier<? extends @Nullable Object> body) {
        var kept = new KeptObject();
        return of(() -> kept.setPlain(body.get()));
    }

    /// A C function `void f(void)`. It is called from the code that reads the counters, so its counts are exact.
    public static Workload ofNative(NativeFunction function) {
        return new Workload(null, function.address());
    }

    boolean isJava() {
        return body != null;
    }

    Runnable plain() {
        return body == null ? new PlainCall(function) : body;
    }

    Runnable on(Probe probe, Harness harness) {
        return body == null ? probe.region().stamped(function) : harness.javaCall(body);
    }
}
