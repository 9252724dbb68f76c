package dev.cyclescope.internal.records;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/// A `perf_event_attr` under construction. Names and offsets are those of `include/uapi/linux/perf_event.h`.
public final class EventAttr {
    public static final int BYTES = 128;

    public static final int TYPE_HARDWARE = 0;
    public static final int TYPE_SOFTWARE = 1;
    public static final int TYPE_TRACEPOINT = 2;
    public static final int TYPE_HW_CACHE = 3;
    public static final int TYPE_RAW = 4;
    public static final int TYPE_BREAKPOINT = 5;

    public static final long SW_PAGE_FAULTS = 2;
    public static final long SW_CONTEXT_SWITCHES = 3;
    public static final long SW_CPU_MIGRATIONS = 4;
    public static final long SW_PAGE_FAULTS_MAJOR = 6;
    public static final long SW_DUMMY = 9;

    /// With this format, read() gives the number of events, time enabled, time running, and then each count.
    public static final long READ_GROUP_WITH_TIMES = 1 | 2 | 8;

    /// A 64-bit field.
    public enum Field {
        CONFIG(8),
        SAMPLE_PERIOD(16),
        SAMPLE_TYPE(24),
        READ_FORMAT(32),
        CONFIG1(56),
        CONFIG2(64),
        BRANCH_SAMPLE_TYPE(72),
        SAMPLE_REGS_USER(80),
        SAMPLE_REGS_INTR(96);

        private final int offset;

        Field(int offset) {
            this.offset = offset;
        }
    }

    /// A bit of the flags word.
    public enum Flag {
        DISABLED(0),
        INHERIT(1),
        PINNED(2),
        EXCLUSIVE(3),
        EXCLUDE_USER(4),
        EXCLUDE_KERNEL(5),
        EXCLUDE_HV(6),
        EXCLUDE_IDLE(7),
        MMAP(8),
        COMM(9),
        FREQ(10),
        ENABLE_ON_EXEC(12),
        TASK(13),
        WATERMARK(14),
        MMAP_DATA(17),
        SAMPLE_ID_ALL(18),
        EXCLUDE_HOST(19),
        EXCLUDE_GUEST(20),
        EXCLUDE_CALLCHAIN_KERNEL(21),
        EXCLUDE_CALLCHAIN_USER(22),
        MMAP2(23),
        COMM_EXEC(24),
        USE_CLOCKID(25),
        CONTEXT_SWITCH(26),
        KSYMBOL(29),
        BUILD_ID(34);

        private final long mask;

        Flag(int bit) {
            this.mask = 1L << bit;
        }
    }

    private static final int TYPE = 0;
    private static final int SIZE = 4;
    private static final int FLAGS = 40;
    private static final int WAKEUP = 48;
    private static final int BREAKPOINT_TYPE = 52;
    private static final int CLOCK_ID = 92;
    private static final int AUX_WATERMARK = 104;
    private static final long PRECISE_IP = 3L << 15;

    private final ByteBuffer bytes = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);

    public EventAttr(int type, long config) {
        bytes.putInt(TYPE, type).putInt(SIZE, BYTES).putLong(Field.CONFIG.offset, config);
    }

    /// From a stored attribute of any version. Fields that it lacks are zero, and those newer than ours are dropped.
    public static EventAttr of(byte[] stored) {
        var attr = new EventAttr(0, 0);
        attr.bytes.put(0, stored, 0, Math.min(stored.length, BYTES)).putInt(SIZE, BYTES);
        return attr;
    }

    public EventAttr copy() {
        return of(bytes.array());
    }

    public int type() {
        return bytes.getInt(TYPE);
    }

    public long get(Field field) {
        return bytes.getLong(field.offset);
    }

    public EventAttr set(Field field, long value) {
        bytes.putLong(field.offset, value);
        return this;
    }

    public boolean has(Flag flag) {
        return (bytes.getLong(FLAGS) & flag.mask) != 0;
    }

    public EventAttr set(Flag flag, boolean on) {
        long others = bytes.getLong(FLAGS) & ~flag.mask;
        bytes.putLong(FLAGS, on ? others | flag.mask : others);
        return this;
    }

    /// Leaves out the kernel and the hypervisor, which is all that `perf_event_paranoid=2` permits.
    public EventAttr userOnly(boolean userOnly) {
        return set(Flag.EXCLUDE_KERNEL, userOnly).set(Flag.EXCLUDE_HV, userOnly);
    }

    public EventAttr wakeupWatermark(int watermarkBytes) {
        bytes.putInt(WAKEUP, watermarkBytes);
        return set(Flag.WATERMARK, true);
    }

    /// How much trace wakes a reader of the AUX area.
    public EventAttr auxWatermark(int watermarkBytes) {
        bytes.putInt(AUX_WATERMARK, watermarkBytes);
        return this;
    }

    /// Stamps records with a POSIX clock in place of the kernel's own.
    public EventAttr clock(int clockId) {
        bytes.putInt(CLOCK_ID, clockId);
        return set(Flag.USE_CLOCKID, true);
    }

    public int preciseIp() {
        return (int) Long.compress(bytes.getLong(FLAGS), PRECISE_IP);
    }

    public EventAttr preciseIp(int level) {
        bytes.putLong(FLAGS, (bytes.getLong(FLAGS) & ~PRECISE_IP) | Long.expand(level, PRECISE_IP));
        return this;
    }

    /// A breakpoint's address goes in `CONFIG1`, and its length in `CONFIG2`.
    public EventAttr breakpointType(int accessBits) {
        bytes.putInt(BREAKPOINT_TYPE, accessBits);
        return this;
    }

    public byte[] toBytes() {
        return bytes.array().clone();
    }
}
