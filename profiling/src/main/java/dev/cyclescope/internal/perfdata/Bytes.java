package dev.cyclescope.internal.perfdata;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/// Reads little-endian fields one after another. Reading past the end throws [IndexOutOfBoundsException].
public final class Bytes {
    private final MemorySegment data;
    private long position;

    public Bytes(MemorySegment data) {
        this.data = data;
    }

    /// Maps a whole file for reading.
    public static MemorySegment map(Path file, Arena arena) throws IOException {
        try (var channel = FileChannel.open(file)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
        }
    }

    /// The text from `from` up to the first zero byte.
    public static String text(byte[] bytes, int from) {
        int end = from;
        while (end < bytes.length && bytes[end] != 0) {
            end++;
        }
        return new String(bytes, from, end - from, UTF_8);
    }

    /// What went wrong with a file, in words. The messages of some exceptions are only the path.
    public static String reason(IOException failure) {
        return switch (failure) {
            case NoSuchFileException _ -> "no such file or folder";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException other when other.getReason() != null -> other.getReason();
            default -> String.valueOf(failure.getMessage());
        };
    }

    public long remaining() {
        return data.byteSize() - position;
    }

    public Bytes skip(long bytes) {
        take(bytes);
        return this;
    }

    public MemorySegment take(long bytes) {
        MemorySegment taken = data.asSlice(position, bytes);
        position += bytes;
        return taken;
    }

    public byte[] array(long bytes) {
        return take(bytes).toArray(JAVA_BYTE);
    }

    public long[] words(long count) {
        return take(Math.min(count, remaining()) * Long.BYTES).toArray(JAVA_LONG_UNALIGNED);
    }

    public long i64() {
        position += Long.BYTES;
        return data.get(JAVA_LONG_UNALIGNED, position - Long.BYTES);
    }

    public int i32() {
        position += Integer.BYTES;
        return data.get(JAVA_INT_UNALIGNED, position - Integer.BYTES);
    }

    public long u32() {
        return Integer.toUnsignedLong(i32());
    }

    /// Text in a field of the given size, padded with zero bytes. Only its first 64 KiB count.
    public String text(long bytes) {
        return text(take(bytes).asSlice(0, Math.min(bytes, 1 << 16)).toArray(JAVA_BYTE), 0);
    }

    /// Text after its 32-bit size, as in perf's headers.
    public String sizedText() {
        return text(u32());
    }
}
