package dev.cyclescope.perfdata;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.perfdata.SideBandCodec;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.records.SampleFormat;
import dev.cyclescope.internal.records.SampleLayout;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Writes a recording in perf's file format, which only its owner may read.
///
/// ```java
/// try (var writer = PerfDataWriter.create(path, data.events())) {
///     for (Records record = data.records(); record.next(); ) {
///         writer.write(record.bytes());
///     }
/// }
/// ```
/// The file is readable after each [#endRound], whatever becomes of this process. A writer is for one thread.
public final class PerfDataWriter implements AutoCloseable {
    private static final byte[] FINISHED_ROUND = new Packer().toRecord(RecordType.FINISHED_ROUND, 0);
    private static final int ENTRY_BYTES = EventAttr.BYTES + Header.SECTION_BYTES;

    private final Path path;
    private final FileChannel file;
    private final List<RecordedEvent> events;
    private final Map<Feature, Packer> features = new EnumMap<>(Feature.class);
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 18);
    private final long dataOffset;
    private long dataBytes;
    private boolean failed;

    private PerfDataWriter(Path path, FileChannel file, List<RecordedEvent> events) {
        this.path = path;
        this.file = file;
        this.events = List.copyOf(events);
        var table = new Packer();
        var ids = new Packer();
        long idsOffset = Header.FILE_HEADER_BYTES + (long) events.size() * ENTRY_BYTES;
        for (RecordedEvent event : events) {
            table.bytes(event.attr()).i64(idsOffset + ids.size(), (long) event.ids.length * Long.BYTES);
            ids.i64(event.ids);
        }
        dataOffset = idsOffset + ids.size();
        append(new Packer()
                .bytes(header(false))
                .bytes(table.toBytes())
                .bytes(ids.toBytes())
                .toBytes());
        describeEvents();
        endRound();
    }

    /// Creates the file. One that exists and is not empty is first renamed to `NAME.old`, as perf does.
    public static PerfDataWriter create(Path path, List<RecordedEvent> events) {
        try {
            if (Files.isRegularFile(path) && Files.size(path) > 0) {
                Files.move(path, path.resolveSibling(path.getFileName() + ".old"), StandardCopyOption.ATOMIC_MOVE);
            } else if (Files.isRegularFile(path)) {
                Files.delete(path);
            }
            // What still exists is a device such as /dev/null, or an error.
            var how = Files.exists(path)
                    ? Set.of(StandardOpenOption.WRITE)
                    : Set.of(StandardOpenOption.WRITE, StandardOpenOption.CREATE_NEW);
            var ownerOnly = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
            return new PerfDataWriter(path, FileChannel.open(path, how, ownerOnly), events);
        } catch (IOException failure) {
            throw new PerfDataException("cannot write " + path, failure);
        }
    }

    /// Names go among the records too, where they outlive a recorder that is killed.
    private void describeEvents() {
        Packer descriptions = section(Feature.EVENT_DESCRIPTIONS).i32(events.size(), EventAttr.BYTES);
        for (RecordedEvent event : events) {
            descriptions
                    .bytes(event.attr())
                    .i32(event.ids.length)
                    .sizedText(event.name())
                    .i64(event.ids);
            if (event.ids.length > 0) {
                write(new Packer()
                        .i64(Header.EVENT_UPDATE_NAME, event.ids[0])
                        .text(event.name(), Long.BYTES)
                        .toRecord(RecordType.EVENT_UPDATE, 0));
            }
            if (event.has(SampleField.BRANCH_STACK) && !event.branchesAreCallStack()) {
                section(Feature.BRANCH_STACK);
            }
        }
    }

    /// Appends records, or a piece of them: a round must end with a whole one.
    public void write(MemorySegment records) {
        append(records);
        dataBytes += records.byteSize();
    }

    public void write(byte[] records) {
        write(MemorySegment.ofArray(records));
    }

    /// Appends a mapping, a name, a fork or a loss, as a record of the first event.
    ///
    /// @param time 0 for what was so before the recording began
    public void write(SideBand content, long time) {
        SampleFormat format = events.getFirst().format;
        int size = RecordCursor.HEADER_BYTES + format.trailerBytes();
        var record = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
        record.putLong(format.inTrailer(SampleLayout.TIME, size), time);
        write(SideBandCodec.encode(content, Arrays.copyOfRange(record.array(), RecordCursor.HEADER_BYTES, size)));
    }

    /// Marks the end of a pass over all rings, which lets perf sort what came before, and saves what was written.
    public void endRound() {
        write(FINISHED_ROUND);
        save(false);
    }

    public void feature(Feature feature, byte[] section) {
        features.put(feature, new Packer().bytes(section));
    }

    public void text(Feature feature, String text) {
        feature(feature, new Packer().sizedText(text).toBytes());
    }

    public void buildId(String file, String hex) {
        section(Feature.BUILD_ID).bytes(SideBandCodec.encodeBuildId(file, hex));
    }

    public void jitNames(JitNames names) {
        section(Feature.JIT_NAMES)
                .i64(names.pid(), names.since(), names.perfMap().byteSize())
                .bytes(names.perfMap().toArray(JAVA_BYTE));
    }

    private Packer section(Feature feature) {
        return features.computeIfAbsent(feature, _ -> new Packer());
    }

    /// The bytes of records so far.
    public long dataBytes() {
        return dataBytes;
    }

    /// Where in the file the next record will be.
    public long fileOffset() {
        return dataOffset + dataBytes;
    }

    private byte[] header(boolean finished) {
        var bits = new BitSet();
        features.keySet().forEach(feature -> bits.set(feature.bit, finished));
        return new Packer()
                .i64(Header.MAGIC, Header.FILE_HEADER_BYTES, ENTRY_BYTES)
                .i64(Header.FILE_HEADER_BYTES, (long) events.size() * ENTRY_BYTES)
                .i64(dataOffset, dataBytes, finished ? 0 : Header.UNFINISHED, 0)
                .i64(Arrays.copyOf(bits.toLongArray(), Header.FEATURE_WORDS))
                .toBytes();
    }

    private void append(byte[] bytes) {
        append(MemorySegment.ofArray(bytes));
    }

    private void append(MemorySegment bytes) {
        try {
            // A system call costs less than copying a long piece twice.
            boolean direct = bytes.byteSize() > buffer.capacity() / 4;
            if (buffer.position() > 0 && (direct || bytes.byteSize() > buffer.remaining())) {
                flush();
            }
            if (direct) {
                writeAll(file, bytes);
            } else {
                buffer.put(bytes.asByteBuffer());
            }
        } catch (IOException failure) {
            throw failure(failure);
        }
    }

    private void flush() throws IOException {
        writeAll(file, MemorySegment.ofBuffer(buffer.flip()));
        buffer.clear();
    }

    static void writeAll(WritableByteChannel out, MemorySegment bytes) throws IOException {
        for (long done = 0; done < bytes.byteSize(); ) {
            done += out.write(bytes.asSlice(done, Math.min(bytes.byteSize() - done, 1 << 24))
                    .asByteBuffer());
        }
    }

    /// The header goes last, so that it never vouches for more than the file holds.
    private void save(boolean finished) {
        try {
            flush();
            file.write(ByteBuffer.wrap(header(finished)), 0);
        } catch (IOException failure) {
            throw failure(failure);
        }
    }

    private PerfDataException failure(IOException cause) {
        failed = true;
        return new PerfDataException("cannot write " + path, cause);
    }

    /// Adds the features. After a failure to write, it only closes the file, which then reads as cut short.
    @Override
    public void close() {
        try (file) {
            if (!failed && file.isOpen()) {
                finish();
            }
        } catch (IOException failure) {
            throw failure(failure);
        }
    }

    private void finish() throws IOException {
        save(false);
        var table = new Packer();
        long offset = dataOffset + dataBytes + (long) features.size() * Header.SECTION_BYTES;
        for (Packer section : features.values()) {
            table.i64(offset, section.size());
            offset += section.size();
        }
        try {
            append(table.toBytes());
            features.values().forEach(section -> append(section.toBytes()));
            save(true);
        } catch (PerfDataException full) {
            file.truncate(dataOffset + dataBytes);
            throw full;
        }
    }
}
