package dev.cyclescope.perfdata;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.records.RecordCursor;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;

/// Turns what can be read only once, only through zstd, or from several files, into a mapped temporary file that has no
/// name.
final class Spool {
    /// Real recordings shrink 5 to 100 times.
    private static final int GREATEST_RATIO = 2000;

    private static final int BUFFER_BYTES = 1 << 18;

    private interface Filler {
        void fill(OutputStream out) throws IOException;
    }

    private Spool() {}

    private static MemorySegment of(String source, Arena arena, Filler filler) {
        try (var file = FileChannel.open(
                Files.createTempFile("cyclescope", ".data"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            var out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
            filler.fill(out);
            out.flush();
            return file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena);
        } catch (IOException failure) {
            throw new PerfDataException(
                    "cannot unpack " + source + " into " + System.getProperty("java.io.tmpdir"), failure);
        }
    }

    static MemorySegment copy(String source, InputStream in, Arena arena) {
        return of(source, arena, out -> {
            byte[] magic = in.readNBytes(Long.BYTES);
            Header.checkMagic(source, MemorySegment.ofArray(magic));
            out.write(magic);
            in.transferTo(out);
        });
    }

    /// The header's records and then those of the other parts, with the content of each compressed one in its place.
    static MemorySegment expand(String source, Header header, List<MemorySegment> parts, Arena arena) {
        return of(source, arena, stream -> {
            WritableByteChannel out = Channels.newChannel(stream);
            MemorySegment rest = expand(source, header, header.records, out);
            for (MemorySegment part : parts) {
                if (expand(source, header, part, out).byteSize() > 0) {
                    header.cut = "one of its files ends within a record";
                }
            }
            // It is no whole record, and the index will say so.
            PerfDataWriter.writeAll(out, rest);
        });
    }

    /// Returns what is left after the last whole record.
    private static MemorySegment expand(String source, Header header, MemorySegment data, WritableByteChannel out)
            throws IOException {
        try (var zstd = new ZstdDecompressCtx()) {
            return expand(source, new Stretch(source, data, header.events, 0), data, zstd, out);
        } catch (ZstdException failure) {
            throw new PerfDataException(source + " is damaged: zstd says: " + failure.getMessage());
        }
    }

    private static MemorySegment expand(
            String source, Stretch walk, MemorySegment data, ZstdDecompressCtx zstd, WritableByteChannel out)
            throws IOException {
        Records record = walk.record;
        var plain = ByteBuffer.allocateDirect(BUFFER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        var packed = ByteBuffer.allocateDirect(1 << 16);
        long allowed = GREATEST_RATIO * data.byteSize() + (16 << 20);
        long position = 0;
        long written = 0;
        for (long extent; (extent = walk.wholeExtent(position)) != 0; position += extent) {
            if (record.type() != RecordType.COMPRESSED && record.type() != RecordType.COMPRESSED2) {
                continue;
            }
            PerfDataWriter.writeAll(out, data.asSlice(written, position - written));
            written = position + extent;
            packed.clear().put(payload(record).asByteBuffer()).flip();
            for (boolean more = true; more; ) {
                zstd.decompressDirectByteBufferStream(plain, packed);
                more = packed.hasRemaining() || !plain.hasRemaining();
                allowed -= writeWholeRecords(source, plain, out);
                if (allowed < 0) {
                    throw new PerfDataException(source + " unpacks to more than " + GREATEST_RATIO + " times its size");
                }
            }
        }
        PerfDataWriter.writeAll(out, data.asSlice(written, position - written));
        return plain.position() > 0 ? MemorySegment.ofBuffer(plain.flip()) : data.asSlice(position);
    }

    private static MemorySegment payload(Records record) {
        try {
            var in = new Bytes(record.bytes()).skip(RecordCursor.HEADER_BYTES);
            return in.take(record.type() == RecordType.COMPRESSED2 ? in.i64() : in.remaining());
        } catch (IndexOutOfBoundsException _) {
            throw record.damaged();
        }
    }

    /// Records cross the chunks of the stream, so the start of one may have to wait for the next chunk.
    private static int writeWholeRecords(String source, ByteBuffer plain, WritableByteChannel out) throws IOException {
        int whole = 0;
        while (whole + RecordCursor.HEADER_BYTES <= plain.position()) {
            int size = plain.getChar(whole + 6);
            if (size < RecordCursor.HEADER_BYTES) {
                throw new PerfDataException(source + " is damaged: a compressed record claims " + size + " bytes");
            }
            if (whole + size > plain.position()) {
                break;
            }
            whole += size;
        }
        out.write(plain.slice(0, whole));
        plain.flip().position(whole).compact();
        return whole;
    }
}
