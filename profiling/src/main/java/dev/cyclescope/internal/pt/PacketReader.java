package dev.cyclescope.internal.pt;

import static dev.cyclescope.pt.PacketKind.*;

import dev.cyclescope.pt.PacketKind;
import dev.cyclescope.pt.PtConfig;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/// Reads packets through a small window. A payload is decoded only when asked for.
public final class PacketReader {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int WINDOW_BYTES = 8192;
    private static final int SLACK_BYTES = 2 * Encoding.MAX_PACKET_BYTES;
    private static final int MAX_CYC_BYTES = 9;
    private static final long PSB_WORD = 0x8202_8202_8202_8202L;
    private static final Set<PacketKind> ALLOWED_IN_BLOCK =
            EnumSet.of(PAD, TSC, TMA, MTC, CYC, CBR, FUP, MNT, EXSTOP, PWRE, PWRX, BBP, BIP);

    /// [Walker] reads the commonest packets straight from here, between `position` and `plainEnd`.
    final byte[] window = new byte[WINDOW_BYTES + SLACK_BYTES];
    /// Where the next packet starts.
    int position;
    /// Before this place, a packet is whole in the window and means what its header says.
    int plainEnd;

    private final TraceBytes bytes;
    private final boolean overflowCutsCyc;
    private final boolean tmaMayBeCorrupt;
    private long windowOffset;
    private int filled;
    private int shape;
    private int blockItemBytes;
    private long badOffset;

    public PacketReader(TraceBytes bytes, PtConfig config, long offset) {
        this.bytes = bytes;
        overflowCutsCyc = Erratum.SKD007.affects(config);
        tmaMayBeCorrupt = Erratum.SKZ84.affects(config);
        windowOffset = offset;
    }

    /// Moves to the next packet. One that the end of the trace cuts short is left out.
    public boolean next() {
        int at = position;
        if (at < plainEnd) {
            int header = window[at] & 0xff;
            shape = Encoding.byHeader(header);
            if (Encoding.isShortTnt(header)) {
                position = at + 1;
                return true;
            }
            if (shape != 0) {
                position = at + Encoding.size(shape);
                return true;
            }
        }
        return nextWithCare();
    }

    private boolean nextWithCare() {
        if (position + Encoding.MAX_PACKET_BYTES > filled) {
            slide();
        }
        shape = position < filled ? examine(window[position] & 0xff) : Encoding.shape(PAD, 1);
        if (position + Encoding.size(shape) > filled) {
            position = filled;
            return false;
        }
        if (shape == 0) {
            badOffset = nextOffset();
            shape = Encoding.shape(BAD, 0);
            // The packet before this may have been cut short, and have taken the start of a PSB for its own.
            seek(bytes.nextPsb(Math.max(0, badOffset + 1 - TraceBytes.PSB_BYTES)));
            return true;
        }
        position += Encoding.size(shape);
        if (blockItemBytes != 0 || kind() == BBP) {
            blockItemBytes = kind() == BBP ? detail() : ALLOWED_IN_BLOCK.contains(kind()) ? blockItemBytes : 0;
        }
        plainEnd = blockItemBytes == 0 ? filled - Encoding.MAX_PACKET_BYTES : 0;
        return true;
    }

    private void slide() {
        windowOffset += position;
        position = plainEnd = 0;
        filled = bytes.read(windowOffset, window, WINDOW_BYTES);
        Arrays.fill(window, filled, filled + SLACK_BYTES, (byte) 0);
    }

    boolean isAtPsb() {
        if (position + Encoding.MAX_PACKET_BYTES > filled) {
            slide();
        }
        return word(position) == PSB_WORD && word(position + 8) == PSB_WORD;
    }

    /// Goes to a PSB.
    void seek(long offset) {
        windowOffset = offset;
        position = filled = plainEnd = blockItemBytes = 0;
    }

    private int examine(int header) {
        int second = window[position + 1] & 0xff;
        if (blockItemBytes != 0 && (header & 7) == 4) {
            return Encoding.shape(BIP, 1 + blockItemBytes);
        }
        return switch (header) {
            case 0x00 -> examinePadding();
            case Encoding.EXTENDED -> position + 1 == filled ? Encoding.shape(PAD, 2) : examineExtended(second);
            case 0x99 -> second >> 5 <= 1 ? Encoding.shape(MODE, 2) : 0;
            case 0xd9 -> Encoding.shape(TRIG, (second & 0x40) == 0 ? 3 : 5);
            default -> Encoding.isCyc(header) ? examineCyc(header) : Encoding.byHeader(header);
        };
    }

    private int examinePadding() {
        int end = position + 1;
        while (end < filled && window[end] == 0) {
            end++;
        }
        return Encoding.shape(PAD, end - position);
    }

    private int examineCyc(int header) {
        if (overflowCutsCyc && (header & 4) != 0 && word(position + 1) << 48 == 0xf302L << 48) {
            return Encoding.shape(OVF, 3);
        }
        int size = 1;
        for (int more = header & 4; more != 0 && size <= MAX_CYC_BYTES; size++) {
            more = window[position + size] & 1;
        }
        return size <= MAX_CYC_BYTES ? Encoding.shape(CYC, size) : 0;
    }

    private int examineExtended(int opcode) {
        int found = Encoding.byExtension(opcode);
        long body = word(position + 2);
        boolean valid = switch (Encoding.kind(found)) {
            case PSB -> word(position) == PSB_WORD && word(position + 8) == PSB_WORD;
            case TNT_64 -> body << 16 != 0;
            case TMA -> (body & 0xfe_00ff_0000L) == 0;
            case MNT -> (body & 0xff) == 0x88;
            default -> true;
        };
        if (valid || position + Encoding.size(found) > filled) {
            return found;
        }
        return tmaMayBeCorrupt && Encoding.kind(found) == TMA ? Encoding.shape(PAD, Encoding.size(found) + 1) : 0;
    }

    long word(int at) {
        return (long) WORD.get(window, at);
    }

    public PacketKind kind() {
        return Encoding.kind(shape);
    }

    public long offset() {
        return kind() == BAD ? badOffset : nextOffset() - Encoding.size(shape);
    }

    public long nextOffset() {
        return windowOffset + position;
    }

    /// The packet's bytes from number `first` to its end, of which there are at most eight.
    private long bytesFrom(int first) {
        int count = Encoding.size(shape) - first;
        return count == 0 ? 0 : word(position - count) & (-1L >>> (64 - 8 * count));
    }

    private int byteAt(int index) {
        return window[position - Encoding.size(shape) + index] & 0xff;
    }

    /// The outcomes of a TNT packet, below a set bit that marks where they end.
    public long outcomes() {
        return Encoding.size(shape) == 1 ? byteAt(0) >> 1 : bytesFrom(2);
    }

    /// See [PacketKind].
    public long payload() {
        return switch (kind()) {
            case TNT_8, TNT_64 -> outcomes() ^ Long.highestOneBit(outcomes());
            case TIP, TIP_PGE, TIP_PGD, FUP, TSC, MTC, BIP -> bytesFrom(1);
            case PTW, MWAIT, PWRE, PWRX -> bytesFrom(2);
            case MNT, EVD -> bytesFrom(3);
            case MODE -> byteAt(1) & 0x1f;
            case PIP -> bytesFrom(2) >> 1 << 5;
            case VMCS -> bytesFrom(2) << 12;
            case TMA -> bytesFrom(2) & 0xffff;
            case CYC -> cycles();
            case CBR, TRIG -> byteAt(2);
            case CFE -> byteAt(3);
            case BBP -> byteAt(2) & 0x1f;
            case PAD, PSB, PSBEND, OVF, STOP, EXSTOP, BEP, BAD -> 0;
        };
    }

    private long cycles() {
        long cycles = byteAt(0) >> 3;
        for (int i = 1; i < Encoding.size(shape); i++) {
            cycles |= (long) (byteAt(i) >> 1) << (7 * i - 2);
        }
        return cycles;
    }

    /// See [PacketKind].
    public int detail() {
        return switch (kind()) {
            case TNT_8, TNT_64 -> 63 - Long.numberOfLeadingZeros(outcomes());
            case TIP, TIP_PGE, TIP_PGD, FUP -> byteAt(0) >> 5;
            case MODE -> byteAt(1) >> 5;
            case PIP -> byteAt(2) & 1;
            case TMA -> (int) bytesFrom(5);
            case PTW -> Encoding.size(shape) - 2;
            case CFE, EVD -> byteAt(2) & 0x1f;
            case TRIG -> Encoding.size(shape) == 3 ? -1 : (int) bytesFrom(3);
            case BBP -> (byteAt(2) & 0x80) == 0 ? 8 : 4;
            case BIP -> byteAt(0) >> 3;
            default -> 0;
        };
    }

    /// The address that later ones are sent as differences from, given what it was before this packet.
    public long updateIp(long lastIp) {
        if (kind().hasAddress() && detail() != 0) {
            return Encoding.address(detail(), payload(), lastIp);
        }
        return kind() == PSB || kind() == OVF ? 0 : lastIp;
    }

    /// The packet's IP bit: whether the next FUP gives its address.
    public boolean expectsFup() {
        return switch (kind()) {
            case PTW, EXSTOP, BEP, TRIG -> byteAt(1) >= 0x80;
            case CFE -> byteAt(2) >= 0x80;
            default -> false;
        };
    }
}
