package dev.cyclescope.internal.cpu;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/// Machine code under construction.
final class CodeBuffer {
    private final ByteBuffer code = ByteBuffer.allocate(1 << 14).order(ByteOrder.LITTLE_ENDIAN);

    /// Appends bytes written in hex, as a disassembler shows them.
    CodeBuffer bytes(String hex) {
        code.put(HexFormat.ofDelimiter(" ").parseHex(hex));
        return this;
    }

    CodeBuffer word(int value) {
        code.putInt(value);
        return this;
    }

    /// Appends 32-bit instructions written in hex.
    CodeBuffer words(String hex) {
        for (String word : hex.split(" ", -1)) {
            word(HexFormat.fromHexDigits(word));
        }
        return this;
    }

    CodeBuffer append(CodeBuffer other) {
        code.put(other.toBytes());
        return this;
    }

    int position() {
        return code.position();
    }

    /// Fills in the bits of a jump whose target was not known when it was written.
    void complete(int position, int bits) {
        code.putInt(position, code.getInt(position) | bits);
    }

    byte[] toBytes() {
        return Arrays.copyOf(code.array(), code.position());
    }
}
