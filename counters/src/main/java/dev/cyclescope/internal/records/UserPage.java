package dev.cyclescope.internal.records;

/// Byte offsets in `perf_event_mmap_page`, the first page of a mapped event.
public final class UserPage {
    /// u32, raised by the kernel around every update of the fields below.
    public static final int LOCK = 8;
    /// u32, the hardware counter's number plus one; 0 while the event is off the hardware.
    public static final int INDEX = 12;

    public static final int OFFSET = 16;
    public static final int TIME_ENABLED = 24;
    public static final int TIME_RUNNING = 32;
    public static final int CAPABILITIES = 40;
    public static final int PMC_WIDTH = 48;
    public static final int TIME_SHIFT = 50;
    public static final int TIME_MULT = 52;
    public static final int TIME_OFFSET = 56;
    public static final int TIME_ZERO = 64;
    public static final int TIME_CYCLES = 80;
    public static final int TIME_MASK = 88;
    /// Where the fields that describe a counter end.
    public static final int COUNTER_BYTES = 96;

    public static final int DATA_HEAD = 1024;
    public static final int DATA_TAIL = 1032;
    public static final int AUX_HEAD = 1056;
    public static final int AUX_TAIL = 1064;
    public static final int AUX_OFFSET = 1072;
    public static final int AUX_SIZE = 1080;

    public static final long CAP_USER_RDPMC = 1 << 2;
    public static final long CAP_USER_TIME = 1 << 3;
    public static final long CAP_USER_TIME_ZERO = 1 << 4;
    public static final long CAP_USER_TIME_SHORT = 1 << 5;

    private UserPage() {}
}
