package dev.cyclescope.pt;

import java.util.Locale;

/// The packets of the Intel SDM, volume 3, "Intel Processor Trace". Each comment says what [Packets#payload] and
/// [Packets#detail] hold.
public enum PacketKind {
    /// A run of padding bytes.
    PAD,
    /// The outcomes, the oldest in the highest place; how many there are.
    TNT_8,
    /// As [#TNT_8].
    TNT_64,
    /// The address bytes as sent; the IPBytes field.
    TIP,
    /// As [#TIP].
    TIP_PGE,
    /// As [#TIP].
    TIP_PGD,
    /// As [#TIP].
    FUP,
    /// The mode bits; the leaf, 0 for Exec and 1 for TSX.
    MODE,
    /// CR3; the non-root bit.
    PIP,
    /// The base address.
    VMCS,
    /// The low 56 bits of the counter.
    TSC,
    /// The crystal clock; the fast counter.
    TMA,
    /// Eight bits of the crystal clock.
    MTC,
    /// Cycles since the last one.
    CYC,
    /// The ratio of the core's clock to the bus's.
    CBR,
    PSB,
    PSBEND,
    OVF,
    STOP,
    /// The eight bytes.
    MNT,
    /// The value; its size in bytes.
    PTW,
    EXSTOP,
    /// The hints, with the extensions in the upper half.
    MWAIT,
    /// The two bytes.
    PWRE,
    /// The five bytes.
    PWRX,
    /// The vector; the event's type.
    CFE,
    /// The data; its type.
    EVD,
    /// The triggers that fired; the instruction count, or -1.
    TRIG,
    /// The block's type; the size of its items in bytes.
    BBP,
    /// The value; the item's id.
    BIP,
    BEP,
    /// Bytes that are no packet, up to the next PSB.
    BAD;

    private final String word = name().toLowerCase(Locale.ROOT);

    /// The name in lower case, such as `tip_pge`.
    public String word() {
        return word;
    }

    public boolean hasAddress() {
        return this == TIP || this == TIP_PGE || this == TIP_PGD || this == FUP;
    }
}
