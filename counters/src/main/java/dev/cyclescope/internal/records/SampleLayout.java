package dev.cyclescope.internal.records;

/// Where the fixed fields lie in the records of an event, given its `sample_type` and `sample_id_all`.
public record SampleLayout(long sampleType) {
    public static final long IP = 1;
    public static final long TID = 1 << 1;
    public static final long TIME = 1 << 2;
    public static final long ADDR = 1 << 3;
    public static final long ID = 1 << 6;
    public static final long CPU = 1 << 7;
    public static final long PERIOD = 1 << 8;
    public static final long STREAM_ID = 1 << 9;
    public static final long RAW = 1 << 10;
    public static final long IDENTIFIER = 1 << 16;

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
