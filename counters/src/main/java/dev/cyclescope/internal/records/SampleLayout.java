package dev.cyclescope.internal.records;

/// Where the fixed fields lie in the records of an event, given its `sample_type` and `sample_id_all`.
public record SampleLayout(long sampleType) {
    public static final long IP = 1;
    public static final long TID = 1 << 1;
    public static final long TIME = 1 << 2;
    public static final long ADDR = 1 << 3;
    public static final long READ = 1 << 4;
    public static final long CALLCHAIN = 1 << 5;
    public static final long ID = 1 << 6;
    public static final long CPU = 1 << 7;
    public static final long PERIOD = 1 << 8;
    public static final long STREAM_ID = 1 << 9;
    public static final long RAW = 1 << 10;
    public static final long BRANCH_STACK = 1 << 11;
    public static final long REGS_USER = 1 << 12;
    public static final long STACK_USER = 1 << 13;
    public static final long WEIGHT = 1 << 14;
    public static final long DATA_SRC = 1 << 15;
    public static final long IDENTIFIER = 1 << 16;
    public static final long TRANSACTION = 1 << 17;
    public static final long REGS_INTR = 1 << 18;
    public static final long PHYS_ADDR = 1 << 19;
    public static final long AUX = 1 << 20;
    public static final long CGROUP = 1 << 21;
    public static final long DATA_PAGE_SIZE = 1 << 22;
    public static final long CODE_PAGE_SIZE = 1 << 23;
    public static final long WEIGHT_STRUCT = 1 << 24;

    private static final long[] SAMPLE_ORDER = {IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD, RAW};
    private static final long[] TRAILER_FROM_END = {IDENTIFIER, CPU, STREAM_ID, ID, TIME, TID};

    /// The offset of a field from the start of a sample. For `RAW`, the sample must have no counts or call chain.
    public int inSample(long field) {
        return bytesThrough(SAMPLE_ORDER, field);
    }

    /// How far before the end of any other record the field begins.
    public int beforeEnd(long field) {
        return bytesThrough(TRAILER_FROM_END, field);
    }

    private int bytesThrough(long[] order, long field) {
        int bytes = Long.BYTES;
        for (int i = 0; order[i] != field; i++) {
            bytes += (sampleType & order[i]) != 0 ? Long.BYTES : 0;
        }
        return bytes;
    }
}
