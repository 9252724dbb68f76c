package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.cpu.Clock;
import java.time.Instant;
import java.util.OptionalLong;

/// One instant by the wall clock, by ours and by the hypervisor's account.
public record Moment(Instant time, long ticks, OptionalLong stealNanos) {
    public static Moment now(Probe probe) {
        OptionalLong stealNanos =
                Host.stealNanos(probe.kernel(), probe.options().cpu());
        return new Moment(Instant.now(), Clock.ticks(), stealNanos);
    }

    OptionalLong stealNanosUntil(Moment later) {
        return stealNanos.isPresent() && later.stealNanos.isPresent()
                ? OptionalLong.of(later.stealNanos.getAsLong() - stealNanos.getAsLong())
                : OptionalLong.empty();
    }
}
