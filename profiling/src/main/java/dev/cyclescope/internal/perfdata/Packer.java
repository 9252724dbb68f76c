package dev.cyclescope.internal.perfdata;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.records.RecordCursor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/// Builds little-endian structures: the reverse of [Bytes].
public final class Packer {
    private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = ByteBuffer.allocate(Math.max(2 * buffer.capacity(), size() + bytes))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(buffer.flip());
        }
        return buffer;
    }

    public int size() {
        return buffer.position();
    }

    public Packer i64(long... values) {
        for (long value : values) {
            room(Long.BYTES).putLong(value);
        }
        return this;
    }

    public Packer i32(int... values) {
        for (int value : values) {
            room(Integer.BYTES).putInt(value);
        }
        return this;
    }

    public Packer bytes(byte[] bytes) {
        room(bytes.length).put(bytes);
        return this;
    }

    /// Text and then zero bytes, at least one, up to a multiple of `unit`.
    public Packer text(String text, int unit) {
        return bytes(padded(text, unit));
    }

    /// Text after its 32-bit size, as in perf's headers.
    public Packer sizedText(String text) {
        byte[] padded = padded(text, Long.BYTES);
        return i32(padded.length).bytes(padded);
    }

    private static byte[] padded(String text, int unit) {
        byte[] bytes = text.getBytes(UTF_8);
        return Arrays.copyOf(bytes, (bytes.length / unit + 1) * unit);
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), size());
    }

    /// These bytes as the body of a record.
    public byte[] toRecord(int type, int misc) {
        int size = RecordCursor.HEADER_BYTES + size();
        if (size > 0xFFFF) {
            throw new IllegalArgumentException("a record cannot hold " + size + " bytes");
        }
        return new Packer().i32(type, misc | (size << 16)).bytes(toBytes()).toBytes();
    }
}
