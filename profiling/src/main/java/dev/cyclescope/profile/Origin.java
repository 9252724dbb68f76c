package dev.cyclescope.profile;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Where a stack ran. A number that is not known, or not kept, is -1.
public record Origin(String comm, int pid, int tid, int cpu) {
    /// With only the numbers that the keys name.
    public Origin keeping(Set<SortKey> keys) {
        return new Origin(
                comm,
                keys.contains(SortKey.PID) ? pid : -1,
                keys.contains(SortKey.TID) ? tid : -1,
                keys.contains(SortKey.CPU) ? cpu : -1);
    }

    // Written out for the same reason as in Frame.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Origin origin
                && comm.equals(origin.comm)
                && pid == origin.pid
                && tid == origin.tid
                && cpu == origin.cpu;
    }

    @Override
    public int hashCode() {
        return ((comm.hashCode() * 31 + pid) * 1021 + tid) * 1021 + cpu;
    }
}
