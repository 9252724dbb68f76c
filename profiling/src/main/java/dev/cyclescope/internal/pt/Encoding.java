package dev.cyclescope.internal.pt;

import static dev.cyclescope.pt.PacketKind.*;

import dev.cyclescope.pt.PacketKind;

/// How packets are laid out. A *shape* is a packet's kind and size in one number, or 0 for no packet.
final class Encoding {
    static final int EXTENDED = 0x02;
    static final int MTC_HEADER = 0x59;
    static final int OVF_OPCODE = 0xf3;
    static final int MAX_PACKET_BYTES = 16;

    private static final int TIP_OPCODE = 0x0d;
    private static final int[] ADDRESS_BYTES = {0, 2, 4, 6, 6, -1, 8, -1};
    private static final PacketKind[] KINDS = PacketKind.values();
    private static final short[] BY_HEADER = new short[256];
    private static final short[] BY_EXTENSION = new short[256];

    static {
        for (int header = 0; header < 256; header++) {
            BY_HEADER[header] = (short) fixedShape(header);
            BY_EXTENSION[header] = (short) extendedShape(header);
        }
    }

    private Encoding() {}

    static int shape(PacketKind kind, int size) {
        return size << 8 | kind.ordinal();
    }

    static PacketKind kind(int shape) {
        return KINDS[shape & 0xff];
    }

    static int size(int shape) {
        return shape >>> 8;
    }

    /// The shape of a packet whose first byte alone decides it.
    static int byHeader(int header) {
        return BY_HEADER[header];
    }

    static int byExtension(int opcode) {
        return BY_EXTENSION[opcode];
    }

    static boolean isShortTnt(int header) {
        return (header & 1) == 0 && header > EXTENDED;
    }

    static boolean isCyc(int header) {
        return (header & 3) == 3;
    }

    /// A TIP with 2, 4 or 6 bytes of an address whose top bits repeat, which is nearly every TIP.
    static boolean isNearTip(int header) {
        return (header & 0x9f) == TIP_OPCODE && header != TIP_OPCODE;
    }

    static int nearTipBytes(int header) {
        return 1 + (header >> 5) * 2;
    }

    /// As [#address] for such a TIP, but quicker.
    static long nearAddress(int header, long sent, long lastIp) {
        if (header >> 5 == 3) {
            return sent << 16 >> 16;
        }
        long kept = -1L << (header >> 5 << 4);
        return (lastIp & kept) | (sent & ~kept);
    }

    /// Expands an address, which is sent as its difference from the last one.
    ///
    /// @param form the IPBytes field, other than 0
    /// @param sent may hold anything beyond the bytes that were sent
    static long address(int form, long sent, long lastIp) {
        return switch (form) {
            case 1 -> (lastIp & ~0xffffL) | (sent & 0xffffL);
            case 2 -> (lastIp & ~0xffff_ffffL) | (sent & 0xffff_ffffL);
            case 3 -> sent << 16 >> 16;
            case 4 -> (lastIp & ~0xffff_ffff_ffffL) | (sent & 0xffff_ffff_ffffL);
            default -> sent;
        };
    }

    private static int fixedShape(int header) {
        if (isShortTnt(header)) {
            return shape(TNT_8, 1);
        }
        if (isCyc(header)) {
            return (header & 4) == 0 ? shape(CYC, 1) : 0;
        }
        return switch (header & 0x1f) {
            case TIP_OPCODE -> addressShape(TIP, header);
            case 0x11 -> addressShape(TIP_PGE, header);
            case 0x01 -> addressShape(TIP_PGD, header);
            case 0x1d -> addressShape(FUP, header);
            default -> header == MTC_HEADER ? shape(MTC, 2) : header == 0x19 ? shape(TSC, 8) : 0;
        };
    }

    private static int addressShape(PacketKind kind, int header) {
        int bytes = ADDRESS_BYTES[header >> 5];
        return bytes < 0 ? 0 : shape(kind, 1 + bytes);
    }

    private static int extendedShape(int opcode) {
        return switch (opcode) {
            case 0x03 -> shape(CBR, 4);
            case 0x12, 0x92 -> shape(PTW, 6);
            case 0x32, 0xb2 -> shape(PTW, 10);
            case 0x13 -> shape(CFE, 4);
            case 0x22 -> shape(PWRE, 4);
            case 0x23 -> shape(PSBEND, 2);
            case 0x33, 0xb3 -> shape(BEP, 2);
            case 0x43 -> shape(PIP, 8);
            case 0x53 -> shape(EVD, 11);
            case 0x62, 0xe2 -> shape(EXSTOP, 2);
            case 0x63 -> shape(BBP, 3);
            case 0x73 -> shape(TMA, 7);
            case 0x82 -> shape(PSB, TraceBytes.PSB_BYTES);
            case 0x83 -> shape(STOP, 2);
            case 0xa2 -> shape(PWRX, 7);
            case 0xa3 -> shape(TNT_64, 8);
            case 0xc2 -> shape(MWAIT, 10);
            case 0xc3 -> shape(MNT, 11);
            case 0xc8 -> shape(VMCS, 7);
            case OVF_OPCODE -> shape(OVF, 2);
            default -> 0;
        };
    }
}
