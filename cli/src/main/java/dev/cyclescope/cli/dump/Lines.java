package dev.cyclescope.cli.dump;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.cli.output.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/// Formats millions of lines straight into bytes. Each field is followed by a space, which [#end] takes back.
public final class Lines {
    private static final int FLUSH_BYTES = 1 << 16;
    private static final int LONGEST_NUMBER = 32;
    private static final long EIGHT_DIGITS = 100_000_000;
    private static final VarHandle BIG_ENDIAN =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final OutputStream out;
    private byte[] buffer = new byte[2 * FLUSH_BYTES];
    private int size;
    /// The start of the latest time's tenth of a second, which many lines share.
    private long tenth;

    private byte[] tenthText = "0.0".getBytes(UTF_8);

    public Lines(OutputStream out) {
        this.out = out;
    }

    /// Text from a recording, made safe for a terminal and encoded once for many lines.
    public static byte[] encode(String text) {
        return Text.safe(text).getBytes(UTF_8);
    }

    private void reserve(int bytes) {
        if (size + bytes > buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * (size + bytes));
        }
    }

    public Lines text(byte[] encoded) {
        reserve(encoded.length + 1);
        System.arraycopy(encoded, 0, buffer, size, encoded.length);
        size += encoded.length;
        buffer[size++] = ' ';
        return this;
    }

    public Lines text(String text) {
        return text(encode(text));
    }

    public Lines missing() {
        reserve(2);
        buffer[size++] = '-';
        buffer[size++] = ' ';
        return this;
    }

    /// Joins the next field to the last with another character than a space.
    public Lines then(char separator) {
        buffer[size - 1] = (byte) separator;
        return this;
    }

    /// Bare and in lower case.
    public Lines hex(long value) {
        reserve(LONGEST_NUMBER);
        int digits = (Long.SIZE + 3 - Long.numberOfLeadingZeros(value | 1)) >> 2;
        long leading = value << (Long.SIZE - 4 * digits);
        put(size, eightHexDigits(leading >>> 32));
        put(size + Long.BYTES, eightHexDigits(leading & 0xFFFFFFFFL));
        size += digits;
        buffer[size++] = ' ';
        return this;
    }

    /// Spreads each nibble into a byte, and adds `0`, with the step from `9` to `a` where adding 6 carries.
    private static long eightHexDigits(long value) {
        long nibbles = (value | (value << 16)) & 0x0000FFFF0000FFFFL;
        nibbles = (nibbles | (nibbles << 8)) & 0x00FF00FF00FF00FFL;
        nibbles = (nibbles | (nibbles << 4)) & 0x0F0F0F0F0F0F0F0FL;
        long letters = ((nibbles + 0x0606060606060606L) >>> 4) & 0x0101010101010101L;
        return nibbles + 0x3030303030303030L + letters * ('a' - '9' - 1);
    }

    public Lines decimal(long value) {
        if (value < 0) {
            return text(Long.toString(value));
        }
        if (value >= EIGHT_DIGITS) {
            long upper = value / EIGHT_DIGITS;
            decimal(upper).size--;
            return digits(eightDigits(value - upper * EIGHT_DIGITS), 8);
        }
        long digits = eightDigits(value);
        return digits(digits, 8 - (Long.numberOfLeadingZeros(digits | 1) >> 3));
    }

    /// Nanoseconds, as seconds with nine decimals.
    public Lines seconds(long nanos) {
        if (nanos < 0) {
            return missing();
        }
        if (nanos < tenth || nanos - tenth >= EIGHT_DIGITS) {
            tenth = nanos - nanos % EIGHT_DIGITS;
            tenthText = (nanos / 1_000_000_000 + "." + nanos / EIGHT_DIGITS % 10).getBytes(UTF_8);
        }
        text(tenthText).size--;
        return digits(eightDigits(nanos - tenth), 8);
    }

    /// A digit in each byte. It halves the number three times, dividing all the halves at once by multiplying.
    private static long eightDigits(long value) {
        long upper = (value * 109_951_163) >>> 40;
        long fours = (upper << 32) | (value - upper * 10_000);
        long hundreds = ((fours * 10_486) >>> 20) & 0x0000007F0000007FL;
        long twos = (hundreds << 16) | (fours - hundreds * 100);
        long tens = ((twos * 103) >>> 10) & 0x000F000F000F000FL;
        return (tens << 8) | (twos - tens * 10);
    }

    /// Writes the last `count` of eight digits.
    private Lines digits(long digits, int count) {
        reserve(LONGEST_NUMBER);
        put(size, (digits + 0x3030303030303030L) << (Long.SIZE - 8 * count));
        size += count;
        buffer[size++] = ' ';
        return this;
    }

    private void put(int at, long bytes) {
        BIG_ENDIAN.set(buffer, at, bytes);
    }

    /// Ends a line that has at least one field.
    public void end() {
        then('\n');
        if (size >= FLUSH_BYTES) {
            flush();
        }
    }

    public void flush() {
        try {
            out.write(buffer, 0, size);
            size = 0;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
