package dev.cyclescope.profile;

import java.util.List;

/// A `perf_mem_data_src`: what a sampled memory access was, and where it was served from.
public record DataSource(long bits) {
    private static final int NOT_AVAILABLE = 1;
    private static final int HIT = 2;
    private static final int MISS = 4;
    private static final int SNOOP_HIT_MODIFIED = 0x10;
    private static final List<String> NUMBERED_LEVELS = List.of(
            "",
            "L1",
            "L2",
            "L3",
            "L4",
            "L2 miss buffer",
            "memory-side cache",
            "L0",
            "uncached",
            "CXL",
            "I/O",
            "cache",
            "fill buffer",
            "RAM",
            "persistent memory",
            "");
    /// The older flags, from their bit 3 on.
    private static final List<String> FLAGGED_LEVELS = List.of(
            "L1",
            "fill buffer",
            "L2",
            "L3",
            "RAM",
            "remote RAM",
            "remote RAM",
            "remote cache",
            "remote cache",
            "I/O",
            "uncached");

    private int field(int shift, int width) {
        return (int) (bits >>> shift) & ((1 << width) - 1);
    }

    public boolean isLoad() {
        return (bits & 2) != 0;
    }

    public boolean isStore() {
        return (bits & 4) != 0;
    }

    /// Whether another core held the line and had written to it.
    public boolean hitModified() {
        return (field(19, 5) & SNOOP_HIT_MODIFIED) != 0;
    }

    /// As in `L2`, `remote RAM`, `L1 miss` or `unknown`.
    public String level() {
        int flags = field(5, 14);
        String level = NUMBERED_LEVELS.get(field(33, 4));
        if (!level.isEmpty()) {
            level = field(37, 1) != 0 ? "remote " + level : level;
        } else if ((flags & NOT_AVAILABLE) == 0 && flags >>> 3 != 0) {
            level = FLAGGED_LEVELS.get(Integer.numberOfTrailingZeros(flags >>> 3));
        } else {
            return "unknown";
        }
        return (flags & (HIT | MISS)) == MISS ? level + " miss" : level;
    }
}
