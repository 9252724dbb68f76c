package dev.cyclescope.perfdata;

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

    private static final int MODE_MASK = 7;
    private static final int MODE_KERNEL = 1;
    private static final int MODE_USER = 2;

    /// The order of the records.
    interface Route {
        /// Moves the cursor on from where the last call left it. Returns false at the end.
        boolean advance(Records cursor);
    }

    final RecordCursor raw;
    private final String source;
    private final EventTable events;
    private final Route route;
    private final Sample sample;
    private RecordedEvent event;
    private long[] words = new long[0];
    private int first;
    private int type;
    private int misc;
    private int size;
    /// The bytes of the record that are in `words`.
    private int held;

    Records(String source, MemorySegment data, EventTable events, DeferredChains deferred, Route route) {
        this.source = source;
        this.raw = RecordCursor.flat(data);
        this.events = events;
        this.route = route;
        this.event = events.withId(0);
        this.sample = new Sample(this, raw, events, deferred);
    }

    /// Moves to the next record, which at first is the first one. Returns false at the end.
    public boolean next() {
        return route.advance(this);
    }

    /// For a record that is known to be whole.
    void moveTo(Window window, long position) {
        readHeader(window, position);
        identify();
    }

    /// The time of a whole record, or `previous` if it has none. It may move the cursor.
    long timeAt(Window window, long position, long previous) {
        int at = window.find(position);
        if (!events.areAlike() || event.timeOffset == 0 || (int) window.words[at] != RecordType.SAMPLE) {
            moveTo(window, position);
            return Stretch.timeOr(this, previous);
        }
        long time = window.words[at + (event.timeOffset >> 3)];
        return time < 0 ? previous : time;
    }

    void readHeader(Window window, long position) {
        raw.moveTo(position);
        first = window.find(position);
        words = window.words;
        long header = words[first];
        type = (int) header;
        misc = (int) (header >>> 32) & 0xFFFF;
        size = (int) (header >>> 48);
        held = Window.heldBytes(size);
    }

    void identify() {
        event = events.of(this);
        if (type == RecordType.SAMPLE && size < event.fixedBytes) {
            throw damaged();
        }
    }

    /// The word at an offset within the record.
    long word(int offset) {
        return (offset & 7) == 0 && offset < held ? words[first + (offset >> 3)] : raw.i64(offset);
    }

    /// @param offset a multiple of 8
    void copyWords(int offset, long[] into, int count) {
        if (offset + count * Long.BYTES <= held) {
            System.arraycopy(words, first + (offset >> 3), into, 0, count);
        } else {
            raw.copyWords(offset, into, count);
        }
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
        return field(event.timeOffset, SampleLayout.TIME);
    }

    /// The process that was running when the record was written.
    public int pid() {
        return (int) field(event.tidOffset, SampleLayout.TID);
    }

    public int tid() {
        return (int) (field(event.tidOffset, SampleLayout.TID) >> 32);
    }

    public int cpu() {
        return (int) field(event.format.inSample(SampleLayout.CPU), SampleLayout.CPU);
    }

    private long field(int inSample, long field) {
        return type == RecordType.SAMPLE && inSample != 0 ? words[first + (inSample >> 3)] : inTrailer(field);
    }

    private long inTrailer(long field) {
        int at = type != RecordType.SAMPLE && RecordType.isFromKernel(type) ? event.format.inTrailer(field, size) : 0;
        return at == 0 ? ABSENT : word(at);
    }

    /// The other fields of a sample. It is the same object for every record, and follows the cursor.
    public Sample sample() {
        if (!isSample()) {
            throw noSample();
        }
        return sample;
    }

    private IllegalStateException noSample() {
        return new IllegalStateException("the cursor is on a " + RecordType.name(type) + " record");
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
