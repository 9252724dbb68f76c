package dev.cyclescope.pt;

import dev.cyclescope.flow.CodeImages;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.symbols.SymbolOptions;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;

/// Packets that a test describes. Addresses are sent whole, so each packet stands alone.
public final class Pt {
    public static final long START = 0x1000;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    public static Pt pt() {
        return new Pt();
    }

    public static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }

    /// One function at [#START].
    public static CodeSpace code(String machineCode) {
        return new CodeImages()
                .addMemory(START, MemorySegment.ofArray(hex(machineCode)), "f")
                .build(SymbolOptions.DEFAULT);
    }

    public Pt raw(String bytes) {
        out.writeBytes(hex(bytes));
        return this;
    }

    private Pt put(long value, int bytes) {
        for (int i = 0; i < bytes; i++) {
            out.write((int) (value >>> (8 * i)));
        }
        return this;
    }

    public Pt psb() {
        return raw("0282".repeat(8));
    }

    public Pt psbEnd() {
        return raw("0223");
    }

    /// A PSB+ while tracing is off.
    public Pt sync() {
        return psb().psbEnd();
    }

    /// A PSB+ in 64-bit code.
    public Pt sync(long ip) {
        return psb().mode(64).fup(ip).psbEnd();
    }

    public Pt sync(long ip, long tsc) {
        return psb().tsc(tsc).mode(64).fup(ip).psbEnd();
    }

    /// @param outcomes 1 for taken and 0, the oldest first
    public Pt tnt(String outcomes) {
        long bits = Long.parseLong("1" + outcomes, 2);
        return outcomes.length() <= 6 ? put(bits << 1, 1) : raw("02a3").put(bits, 6);
    }

    public Pt tip(long ip) {
        return raw("6d").put(ip, 6);
    }

    public Pt fup(long ip) {
        return raw("7d").put(ip, 6);
    }

    public Pt enable(long ip) {
        return raw("71").put(ip, 6);
    }

    public Pt disable() {
        return raw("01");
    }

    public Pt disable(long target) {
        return raw("61").put(target, 6);
    }

    /// The kernel, which is not traced, takes over before the instruction at `ip`.
    public Pt stopAt(long ip) {
        return fup(ip).disable();
    }

    public Pt mode(int bitness) {
        return raw(bitness == 64 ? "9901" : bitness == 32 ? "9902" : "9900");
    }

    public Pt transactionBegins() {
        return raw("9921");
    }

    public Pt transactionCommits() {
        return raw("9920");
    }

    public Pt transactionAborts() {
        return raw("9922");
    }

    public Pt overflow() {
        return raw("02f3");
    }

    public Pt ptw(long payload, int bytes, boolean withFup) {
        return raw("02")
                .put(0x12 | (bytes == 8 ? 0x20 : 0) | (withFup ? 0x80 : 0), 1)
                .put(payload, bytes);
    }

    public Pt tsc(long ticks) {
        return raw("19").put(ticks, 7);
    }

    public Pt tma(int crystal, int fastCounter) {
        return raw("0273").put(crystal, 3).put(fastCounter, 2);
    }

    public Pt mtc(int crystal) {
        return raw("59").put(crystal, 1);
    }

    public Pt cbr(int ratio) {
        return raw("0203").put(ratio, 2);
    }

    public Pt cyc(long cycles) {
        put(((cycles & 0x1f) << 3) | (cycles > 0x1f ? 7 : 3), 1);
        for (long rest = cycles >> 5; rest > 0; rest >>= 7) {
            put(((rest & 0x7f) << 1) | (rest > 0x7f ? 1 : 0), 1);
        }
        return this;
    }

    public byte[] bytes() {
        return out.toByteArray();
    }

    public PtDecoder decoder(CodeSpace code, PtConfig config) {
        return PtDecoder.ofRaw(MemorySegment.ofArray(bytes()), code, config);
    }

    /// The [Story] of these packets over some machine code at [#START].
    String over(String machineCode) {
        return over(machineCode, PtConfig.UNKNOWN);
    }

    String over(String machineCode, PtConfig config) {
        return Story.of(decoder(code(machineCode), config));
    }
}
