package dev.cyclescope.profile;

import java.util.OptionalDouble;
import java.util.OptionalLong;

/// Totals over some sampled memory accesses. One whose kind was not recorded is neither a load nor a store.
public final class Accesses {
    private long samples;
    private long loads;
    private long stores;
    private long hitModified;
    private long timed;
    private long latency;

    Accesses() {}

    /// @param cycles 0 if the hardware gave no latency, as for most stores
    void add(DataSource source, long cycles) {
        samples++;
        loads += source.isLoad() ? 1 : 0;
        stores += source.isStore() ? 1 : 0;
        hitModified += source.hitModified() ? 1 : 0;
        timed += cycles > 0 ? 1 : 0;
        latency += cycles;
    }

    public long samples() {
        return samples;
    }

    public long loads() {
        return loads;
    }

    public long stores() {
        return stores;
    }

    /// Those that found the line modified in another core's cache.
    public long hitModified() {
        return hitModified;
    }

    /// The sum of the latencies in cycles; nothing if no access has one.
    public OptionalLong latency() {
        return timed == 0 ? OptionalLong.empty() : OptionalLong.of(latency);
    }

    public OptionalDouble meanLatency() {
        return timed == 0 ? OptionalDouble.empty() : OptionalDouble.of((double) latency / (double) timed);
    }
}
