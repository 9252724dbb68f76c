package dev.cyclescope.internal.pt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.dec.CodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.dec.DecoderError;
import dev.cyclescope.flow.CodeSpace;

/// Decodes one instruction after another from a process's code.
public final class InstructionReader extends CodeReader {
    private static final int CACHE_BYTES = 256;
    private static final byte[] PTWRITE_MARKER = "\u000f\u000bperf,ptwrite  ".getBytes(UTF_8);
    /// APX's JMPABS, a prefix and an opcode before the target. iced does not know it.
    private static final byte[] JMPABS = {(byte) 0xd5, 0x00, (byte) 0xa1};

    private final CodeSpace code;
    private final Decoder decoder;
    private final Instruction instruction = new Instruction();
    private final byte[] cache = new byte[CACHE_BYTES];
    private long cacheAddress;
    private int cached;
    private long address;
    private long next;

    public InstructionReader(CodeSpace code, int bitness) {
        this.code = code;
        decoder = new Decoder(bitness, this);
    }

    /// Decodes the instruction at `ip`. The result is overwritten by the next call.
    public Instruction read(long ip) {
        address = ip;
        decoder.setIP(ip);
        decoder.decode(instruction);
        next = ip + instruction.getLength();
        return instruction;
    }

    /// Decodes the instruction at `ip`, and says what it would make of a block that ended with it.
    public BlockEnd classify(long ip) {
        if (!read(ip).isInvalid()) {
            BlockEnd end = BlockEnd.of(instruction);
            boolean marks =
                    end == BlockEnd.JUMP && target() == next + PTWRITE_MARKER.length && matches(next, PTWRITE_MARKER);
            return marks ? BlockEnd.MARKER : end;
        }
        if (decoder.getLastError() == DecoderError.NO_MORE_BYTES) {
            return BlockEnd.MISSING;
        }
        next = ip + JMPABS.length + Long.BYTES;
        return decoder.getBitness() == 64 && matches(ip, JMPABS) ? BlockEnd.INDIRECT_JUMP : BlockEnd.INVALID;
    }

    /// The address after the instruction.
    public long next() {
        return next;
    }

    public long target() {
        return instruction.getNearBranchTarget();
    }

    private boolean matches(long at, byte[] expected) {
        address = at;
        for (byte value : expected) {
            if (readByte() != (value & 0xff)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int readByte() {
        if (Long.compareUnsigned(address - cacheAddress, cached) >= 0) {
            cacheAddress = address;
            cached = code.read(address, cache);
            if (cached == 0) {
                return -1;
            }
        }
        return cache[(int) (address++ - cacheAddress)] & 0xff;
    }
}
