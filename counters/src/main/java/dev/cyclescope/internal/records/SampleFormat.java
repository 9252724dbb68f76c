package dev.cyclescope.internal.records;

import static dev.cyclescope.internal.records.SampleLayout.ADDR;
import static dev.cyclescope.internal.records.SampleLayout.AUX;
import static dev.cyclescope.internal.records.SampleLayout.BRANCH_STACK;
import static dev.cyclescope.internal.records.SampleLayout.CALLCHAIN;
import static dev.cyclescope.internal.records.SampleLayout.CGROUP;
import static dev.cyclescope.internal.records.SampleLayout.CODE_PAGE_SIZE;
import static dev.cyclescope.internal.records.SampleLayout.CPU;
import static dev.cyclescope.internal.records.SampleLayout.DATA_PAGE_SIZE;
import static dev.cyclescope.internal.records.SampleLayout.DATA_SRC;
import static dev.cyclescope.internal.records.SampleLayout.ID;
import static dev.cyclescope.internal.records.SampleLayout.IDENTIFIER;
import static dev.cyclescope.internal.records.SampleLayout.IP;
import static dev.cyclescope.internal.records.SampleLayout.PERIOD;
import static dev.cyclescope.internal.records.SampleLayout.PHYS_ADDR;
import static dev.cyclescope.internal.records.SampleLayout.RAW;
import static dev.cyclescope.internal.records.SampleLayout.READ;
import static dev.cyclescope.internal.records.SampleLayout.REGS_INTR;
import static dev.cyclescope.internal.records.SampleLayout.REGS_USER;
import static dev.cyclescope.internal.records.SampleLayout.STACK_USER;
import static dev.cyclescope.internal.records.SampleLayout.STREAM_ID;
import static dev.cyclescope.internal.records.SampleLayout.TID;
import static dev.cyclescope.internal.records.SampleLayout.TIME;
import static dev.cyclescope.internal.records.SampleLayout.TRANSACTION;
import static dev.cyclescope.internal.records.SampleLayout.WEIGHT;
import static dev.cyclescope.internal.records.SampleLayout.WEIGHT_STRUCT;

import java.util.Arrays;

/// Finds every field in the records of one event. [SampleLayout] is enough for those at fixed offsets.
public final class SampleFormat {
    /// The length of an array of offsets, which is indexed by a field's bit number. An absent field's offset is 0.
    public static final int FIELDS = 25;

    public static final long READ_TIME_ENABLED = 1;
    public static final long READ_TIME_RUNNING = 1 << 1;
    public static final long READ_ID = 1 << 2;
    public static final long READ_GROUP = 1 << 3;
    public static final long READ_LOST = 1 << 4;

    public static final long BRANCH_CALL_STACK = 1 << 11;
    public static final long BRANCH_HW_INDEX = 1 << 17;
    public static final long BRANCH_COUNTERS = 1 << 19;
    public static final int BRANCH_ENTRY_BYTES = 24;

    private static final long FIXED = IDENTIFIER | IP | TID | TIME | ADDR | ID | STREAM_ID | CPU | PERIOD;
    private static final long TRAILER = TID | TIME | ID | STREAM_ID | CPU | IDENTIFIER;
    private static final long[] LATER_ORDER = {
        READ,
        CALLCHAIN,
        RAW,
        BRANCH_STACK,
        REGS_USER,
        STACK_USER,
        WEIGHT,
        WEIGHT_STRUCT,
        DATA_SRC,
        TRANSACTION,
        REGS_INTR,
        PHYS_ADDR,
        CGROUP,
        DATA_PAGE_SIZE,
        CODE_PAGE_SIZE,
        AUX
    };

    private final int[] inSample = new int[FIELDS];
    private final int[] beforeEnd = new int[FIELDS];
    private final long[] later;
    private final int fixedBytes;
    private final int trailerBytes;
    private final long readFormat;
    private final long branchType;
    private final int userRegisters;
    private final int interruptRegisters;

    public SampleFormat(EventAttr attr) {
        long type = attr.get(EventAttr.Field.SAMPLE_TYPE);
        long trailer = attr.has(EventAttr.Flag.SAMPLE_ID_ALL) ? type & TRAILER : 0;
        var layout = new SampleLayout(type);
        for (int bit = 0; bit < FIELDS; bit++) {
            long field = 1L << bit;
            inSample[bit] = (type & FIXED & field) == 0 ? 0 : layout.inSample(field);
            beforeEnd[bit] = (trailer & field) == 0 ? 0 : layout.beforeEnd(field);
        }
        later = Arrays.stream(LATER_ORDER).filter(field -> (type & field) != 0).toArray();
        fixedBytes = RecordCursor.HEADER_BYTES + Long.BYTES * Long.bitCount(type & FIXED);
        trailerBytes = Long.BYTES * Long.bitCount(trailer);
        readFormat = attr.get(EventAttr.Field.READ_FORMAT);
        branchType = attr.get(EventAttr.Field.BRANCH_SAMPLE_TYPE);
        userRegisters = Long.bitCount(attr.get(EventAttr.Field.SAMPLE_REGS_USER));
        interruptRegisters = Long.bitCount(attr.get(EventAttr.Field.SAMPLE_REGS_INTR));
    }

    public static int bit(long field) {
        return Long.numberOfTrailingZeros(field);
    }

    /// The offset in a sample of a field up to `PERIOD`; 0 if it is absent.
    public int inSample(long field) {
        return inSample[bit(field)];
    }

    /// The offset of a field in the `sample_id` that ends any other record; 0 if it is absent.
    public int inTrailer(long field, int recordBytes) {
        int back = beforeEnd[bit(field)];
        return back == 0 || recordBytes < RecordCursor.HEADER_BYTES + trailerBytes ? 0 : recordBytes - back;
    }

    /// The least size of a sample.
    public int fixedBytes() {
        return fixedBytes;
    }

    public int trailerBytes() {
        return trailerBytes;
    }

    public boolean reads(long readFlag) {
        return (readFormat & readFlag) != 0;
    }

    public boolean branchesHave(long branchFlag) {
        return (branchType & branchFlag) != 0;
    }

    /// @param field `REGS_USER` or `REGS_INTR`
    public int registerCount(long field) {
        return field == REGS_USER ? userRegisters : interruptRegisters;
    }

    /// The size of the times in a `READ` field.
    public int readTimesBytes() {
        return Long.BYTES * Long.bitCount(readFormat & (READ_TIME_ENABLED | READ_TIME_RUNNING));
    }

    /// The size of one count in a `READ` field, with its id and its losses.
    public int readValueBytes() {
        return Long.BYTES * (1 + Long.bitCount(readFormat & (READ_ID | READ_LOST)));
    }

    /// Sets the offsets of the fields after `PERIOD` that this event has. Returns false if they overrun the sample.
    public boolean locate(RecordCursor sample, int[] offsets) {
        int size = sample.size();
        int at = fixedBytes;
        for (long field : later) {
            if (at + (field == RAW ? Integer.BYTES : Long.BYTES) > size) {
                return false;
            }
            offsets[bit(field)] = at;
            long first = field == RAW ? Integer.toUnsignedLong(sample.i32(at)) : sample.i64(at);
            // Any count above the size overruns, and capping it keeps the products small.
            at += bytes(field, first < 0 || first > size ? size : (int) first);
        }
        return at <= size;
    }

    /// The size of a field whose first word is `count`.
    private int bytes(long field, int count) {
        return switch ((int) field) {
            case (int) READ ->
                readTimesBytes() + (reads(READ_GROUP) ? Long.BYTES + count * readValueBytes() : readValueBytes());
            case (int) CALLCHAIN -> Long.BYTES * (1 + count);
            case (int) RAW -> Integer.BYTES + count;
            case (int) BRANCH_STACK ->
                Long.BYTES * (branchesHave(BRANCH_HW_INDEX) ? 2 : 1)
                        + count * (BRANCH_ENTRY_BYTES + (branchesHave(BRANCH_COUNTERS) ? Long.BYTES : 0));
            case (int) REGS_USER, (int) REGS_INTR -> Long.BYTES * (count == 0 ? 1 : 1 + registerCount(field));
            case (int) STACK_USER -> count == 0 ? Long.BYTES : 2 * Long.BYTES + count;
            case (int) AUX -> Long.BYTES + count;
            default -> Long.BYTES;
        };
    }
}
