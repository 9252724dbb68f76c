package dev.cyclescope.perfdata;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.perfdata.SideBandCodec;
import dev.cyclescope.internal.records.RecordCursor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/// All that describes a recording, whether it came in a file's header or as records in a pipe.
///
/// ```text
/// file:  magic | 104 | attr entry size | attrs | data | unused | feature bits ... data ... feature table, sections
/// pipe:  magic | 16 | records
/// ```
/// `attrs`, `data`, `unused` and the table's entries are each an offset and a size.
final class Header {
    static final long MAGIC = 0x32454c4946524550L;
    static final int FILE_HEADER_BYTES = 104;
    static final int SECTION_BYTES = 16;
    static final int FEATURE_WORDS = 4;
    static final long EVENT_UPDATE_NAME = 2;
    /// Our writer keeps this in the unused section's offset until it has finished.
    static final long UNFINISHED = 0x4e45504f;

    private static final long MAGIC_VERSION_1 = 0x454c494646524550L;
    private static final int PIPE_HEADER_BYTES = 16;
    private static final int LEAST_ATTR_BYTES = 64;

    final EventTable events;
    final Map<Integer, MemorySegment> features = new HashMap<>();
    final Map<String, String> buildIds = new HashMap<>();
    final List<JitNames> jitNames = new ArrayList<>();
    final MemorySegment records;
    /// Whether the header vouches for where the records end.
    boolean bounded;
    /// Why the recording is not whole; empty if it is.
    String cut = "";

    private final String source;

    Header(String source, MemorySegment file) {
        this.source = source;
        this.events = new EventTable(source);
        try {
            var in = new Bytes(file);
            checkMagic(source, file);
            boolean pipe = in.skip(Long.BYTES).i64() == PIPE_HEADER_BYTES;
            records = pipe ? file.asSlice(PIPE_HEADER_BYTES) : readFileHeader(file, in);
        } catch (IndexOutOfBoundsException _) {
            throw new PerfDataException(source + " is cut short or damaged within its header, before any record");
        }
    }

    static boolean isMagic(long word) {
        return word == MAGIC || word == MAGIC_VERSION_1 || Long.reverseBytes(word) == MAGIC;
    }

    static void checkMagic(String source, MemorySegment start) {
        long magic = start.byteSize() < Long.BYTES ? 0 : start.get(JAVA_LONG_UNALIGNED, 0);
        if (!isMagic(magic)) {
            throw new PerfDataException(
                    source + (start.byteSize() == 0 ? " is empty" : " is not a perf.data recording"));
        }
        if (Long.reverseBytes(magic) == MAGIC) {
            throw new PerfDataException(source + " was recorded on a big-endian machine, which is not supported");
        }
    }

    private MemorySegment readFileHeader(MemorySegment file, Bytes in) {
        long entryBytes = in.i64();
        var attrs = new Bytes(file.asSlice(in.i64(), in.i64()));
        if (entryBytes < LEAST_ATTR_BYTES + SECTION_BYTES || entryBytes > 4096) {
            throw new PerfDataException(source + " is damaged: its event attributes claim " + entryBytes + " bytes");
        }
        for (long idBytesLeft = file.byteSize(); attrs.remaining() >= entryBytes; ) {
            byte[] attr = attrs.array(entryBytes - SECTION_BYTES);
            var ids = new Bytes(file.asSlice(attrs.i64(), attrs.i64()));
            // Sections that overlap could otherwise claim the whole file once for each event.
            idBytesLeft -= Objects.checkIndex(ids.remaining(), idBytesLeft);
            events.add(attr, ids.words(ids.remaining() / Long.BYTES));
        }
        long dataOffset = in.i64();
        MemorySegment rest = file.asSlice(dataOffset);
        long dataBytes = in.i64();
        boolean unfinished = in.i64() == UNFINISHED;
        var bits = BitSet.valueOf(in.skip(Long.BYTES).words(FEATURE_WORDS));
        if (unfinished || dataBytes == 0) {
            cut = "the recorder did not finish it";
            return rest;
        }
        if (dataBytes < 0 || dataBytes > rest.byteSize()) {
            cut = "it holds " + rest.byteSize() + " of its " + Long.toUnsignedString(dataBytes) + " bytes of records";
            return rest;
        }
        bounded = true;
        readFeatures(file, new Bytes(rest.asSlice(dataBytes)), bits);
        return rest.asSlice(0, dataBytes);
    }

    private void readFeatures(MemorySegment file, Bytes table, BitSet bits) {
        for (int bit = bits.nextSetBit(0); bit >= 0; bit = bits.nextSetBit(bit + 1)) {
            try {
                addFeature(bit, file.asSlice(table.i64(), table.i64()));
            } catch (IndexOutOfBoundsException _) {
                cut = "its records are whole, but the sections that describe them are not";
            }
        }
    }

    private void addFeature(long bit, MemorySegment section) {
        features.put((int) bit, section);
        var in = new Bytes(section);
        if (bit == Feature.BUILD_ID.bit) {
            SideBandCodec.decodeBuildIds(in, buildIds);
        } else if (bit == Feature.EVENT_DESCRIPTIONS.bit) {
            nameEvents(in);
        }
        while (bit == Feature.JIT_NAMES.bit && in.remaining() > 0) {
            jitNames.add(new JitNames((int) in.i64(), in.i64(), in.take(in.i64())));
        }
    }

    private void nameEvents(Bytes in) {
        long count = Math.min(in.u32(), events.all().size());
        long attrBytes = in.u32();
        for (int i = 0; i < count; i++) {
            long idCount = in.skip(attrBytes).u32();
            events.all().get(i).rename(in.sizedText());
            in.skip(idCount * Long.BYTES);
        }
    }

    /// Takes in a record that stands for a part of a file's header.
    void absorb(int type, MemorySegment record) {
        var in = new Bytes(record).skip(RecordCursor.HEADER_BYTES);
        switch (type) {
            case RecordType.HEADER_ATTR -> {
                int attrBytes = record.get(JAVA_INT_UNALIGNED, RecordCursor.HEADER_BYTES + Integer.BYTES);
                events.add(in.array(Math.max(attrBytes, LEAST_ATTR_BYTES)), in.words(in.remaining() / Long.BYTES));
            }
            case RecordType.HEADER_BUILD_ID -> SideBandCodec.decodeBuildIds(new Bytes(record), buildIds);
            case RecordType.HEADER_FEATURE -> addFeature(in.i64(), in.take(in.remaining()));
            case RecordType.EVENT_UPDATE -> {
                if (in.i64() == EVENT_UPDATE_NAME) {
                    events.withId(in.i64()).rename(in.text(in.remaining()));
                }
            }
            default -> {}
        }
    }
}
