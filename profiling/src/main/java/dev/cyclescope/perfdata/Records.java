package dev.cyclescope.perfdata;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.cyclescope.internal.perfdata.SideBandCodec;
import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.records.SampleLayout;
import java.lang.foreign.MemorySegment;

/// A cursor over the records of a [PerfData]. Moving it and reading numbers allocate nothing.
///
/// It is for one thread, and valid until the recording is closed. Each thread may have its own.
public final class Records {
    /// What [#time], [#pid], [#tid] and [#cpu] return for a record that does not tell.
    public static final int ABSENT = -1;

    private static final int PREFETCH_BYTES = 1 << 14;
    private static final int MODE_MASK = 7;
    private static final int MODE_KERNEL = 1;
    private static final int MODE_USER = 2;

    /// Where the next record begins.
    interface Route {
        long END = -1;

        /// @param cursor is on the record before, if there is one, and may be moved
        long next(Records cursor);
    }

    final RecordCursor raw;
    private final byte[] scratch = new byte[PREFETCH_BYTES];
    private final MemorySegment data;
    private final String source;
    private final EventTable events;
    private final Route route;
    private final Sample sample;
    private RecordedEvent event;
    private int type;
    private int misc;
    private int size;

    Records(String source, MemorySegment data, EventTable events, Route route) {
        this.source = source;
        this.data = data;
        this.raw = RecordCursor.flat(data);
        this.events = events;
        this.route = route;
        this.event = events.withId(0);
        this.sample = new Sample(this, raw, events);
    }

    /// Moves to the next record, which at first is the first one. Returns false at the end.
    public boolean next() {
        long position = route.next(this);
        if (position == Route.END) {
            return false;
        }
        readHeader(position);
        identify();
        return true;
    }

    /// Each record tells where the next begins, so a walk would wait for memory at every step. Copying the bytes ahead
    /// brings them into the cache at full bandwidth.
    ///
    /// @param fetched what the last call for this walk returned
    long prefetch(long position, long fetched, long end) {
        return position < fetched ? fetched : fetch(position, Math.min(end - position, PREFETCH_BYTES));
    }

    private long fetch(long position, long bytes) {
        MemorySegment.copy(data, JAVA_BYTE, position, scratch, 0, (int) bytes);
        return position + bytes;
    }

    void readHeader(long position) {
        raw.moveTo(position);
        long header = raw.i64(0);
        type = (int) header;
        misc = (int) (header >>> 32) & 0xFFFF;
        size = (int) (header >>> 48);
    }

    /// For a record that is known to be whole.
    void identify() {
        event = events.of(raw, type, size);
        if (type == RecordType.SAMPLE && size < event.format.fixedBytes()) {
            throw damaged();
        }
        sample.forget();
    }

    /// The size with the payload that follows some records; negative if that is absurd. The record must be whole.
    long extent() {
        if (type < RecordType.HEADER_TRACING_DATA) {
            return size;
        }
        long payload = type == RecordType.AUXTRACE && size >= 16
                ? raw.i64(8)
                : type == RecordType.HEADER_TRACING_DATA && size >= 12 ? Integer.toUnsignedLong(raw.i32(8)) : 0;
        return payload < 0 ? payload : size + payload;
    }

    PerfDataException damaged() {
        return new PerfDataException("%s is damaged: the %s record at 0x%x has %d bytes, too few for what it holds"
                .formatted(source, RecordType.name(type), offset(), size));
    }

    /// One of [RecordType].
    public int type() {
        return type;
    }

    public boolean isSample() {
        return type == RecordType.SAMPLE;
    }

    public int misc() {
        return misc;
    }

    /// Whether the record concerns the host's kernel.
    public boolean inKernel() {
        return (misc & MODE_MASK) == MODE_KERNEL;
    }

    /// Whether the record concerns a hypervisor or a guest, whose addresses are not the host's.
    public boolean outsideHost() {
        return (misc & MODE_MASK) > MODE_USER;
    }

    public int sizeBytes() {
        return size;
    }

    /// Where the record begins, counted from the first record and after decompression.
    public long offset() {
        return raw.position();
    }

    /// A view of the record, from its header on.
    public MemorySegment bytes() {
        return raw.slice(0, size);
    }

    public RecordedEvent event() {
        return event;
    }

    /// In nanoseconds.
    public long time() {
        int at = offsetOf(SampleLayout.TIME);
        return at == 0 ? ABSENT : raw.i64(at);
    }

    /// The process that was running when the record was written.
    public int pid() {
        int at = offsetOf(SampleLayout.TID);
        return at == 0 ? ABSENT : raw.i32(at);
    }

    public int tid() {
        int at = offsetOf(SampleLayout.TID);
        return at == 0 ? ABSENT : raw.i32(at + Integer.BYTES);
    }

    public int cpu() {
        int at = offsetOf(SampleLayout.CPU);
        return at == 0 ? ABSENT : raw.i32(at);
    }

    private int offsetOf(long field) {
        if (type == RecordType.SAMPLE) {
            return event.format.inSample(field);
        }
        return RecordType.isFromKernel(type) ? event.format.inTrailer(field, size) : 0;
    }

    /// The other fields of a sample. It is the same object for every record, and follows the cursor.
    public Sample sample() {
        if (!isSample()) {
            throw new IllegalStateException("the cursor is on a " + RecordType.name(type) + " record");
        }
        return sample;
    }

    /// The content of a record that is not a sample, as a new object.
    public SideBand sideBand() {
        try {
            return SideBandCodec.decode(type, misc, bytes());
        } catch (IndexOutOfBoundsException _) {
            throw damaged();
        }
    }
}
