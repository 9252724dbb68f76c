package dev.cyclescope.pt;

import static dev.cyclescope.pt.Pt.pt;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacketsTest {
    private static List<String> packets(Pt trace) {
        return packets(trace.decoder(Pt.code(""), PtConfig.UNKNOWN));
    }

    private static List<String> packets(PtDecoder decoder) {
        var lines = new ArrayList<String>();
        for (Packets packets = decoder.packets(0); packets.next(); ) {
            lines.add((packets.kind().word() + " " + packets.describe()).strip());
        }
        return lines;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            000000                   | pad
            04                       | tnt_8 0
            d6                       | tnt_8 101011
            02a3 0500 0000 0000      | tnt_64 01
            02a3 0100 0000 0080      | tnt_64 00000000000000000000000000000000000000000000001
            0d                       | tip 0 0
            2d 3412                  | tip 1 1234
            51 78563412              | tip_pge 2 12345678
            61 0000 0000 0080        | tip_pgd 3 800000000000
            9d 0100 0000 0080        | fup 4 800000000001
            cd 0807 0605 0403 0201   | tip 6 102030405060708
            99 05                    | mode exec 5
            99 22                    | mode tsx 2
            0243 0301 0000 0000      | pip 1020 1
            02c8 2143 0000 00        | vmcs 4321000
            19 0706 0504 0302 01     | tsc 1020304050607
            0273 3412 00 ff01        | tma 1234 1ff
            59 c1                    | mtc c1
            fb                       | cyc 1f
            0f 03 02                 | cyc 1021
            0203 1e00                | cbr 1e
            0223                     | psbend
            02f3                     | ovf
            0283                     | stop
            02c3 88 0100000000000080 | mnt 8000000000000001
            0292 78563412            | ptw 4 1 12345678
            0232 0100000000000080    | ptw 8 0 8000000000000001
            02e2                     | exstop 1
            02c2 21000000 01000000   | mwait 100000021
            0222 8021                | pwre 2180
            02a2 1601 000000         | pwrx 116
            0213 810e                | cfe 1 1 e
            0253 02 aa0b000000000000 | evd 2 baa
            d9 00 a1                 | trig a1 0
            d9 c0 01 1700            | trig 1 1 23
            0233                     | bep 0
            """)
    void readsEachPacket(String bytes, String expected) {
        assertThat(packets(pt().psb().raw(bytes).psbEnd())).containsExactly("psb", expected, "psbend");
    }

    @Test
    void aBlockItemLooksLikeATntOutsideItsBlock() {
        assertThat(packets(pt().psb().raw("0263 81  0c 78563412  0233  0c")))
                .containsExactly("psb", "bbp 1 4", "bip 1 12345678", "bep 0", "tnt_8 10");
    }

    @Test
    void expandsAddressesFromTheLastOne() {
        Packets packets = pt().psb()
                .raw("6d 00100000 0080  2d 3412  4d 78563412  8d 010000000000  0d  2d 0200")
                .psb()
                .raw("2d 0300")
                .decoder(Pt.code(""), PtConfig.UNKNOWN)
                .packets(0)
                .tracking();
        var addresses = new ArrayList<String>();
        while (packets.next()) {
            addresses.add(Long.toHexString(packets.ip()));
        }
        assertThat(String.join(" ", addresses))
                .isEqualTo(
                        "0 ffff800000001000 ffff800000001234 ffff800012345678 ffff000000000001 0 ffff000000000002 0 3");
    }

    @Test
    void startsAtTheLastSixteenBytesOfARunLikeAPsb() {
        assertThat(packets(pt().raw("ff 0282 0282").sync())).containsExactly("psb", "psbend");
    }

    @ParameterizedTest
    @CsvSource({"ad", "0204", "02a3 000000000000", "0273 000001 0000", "99 40", "02c3 00 0000000000000000"})
    void resumesAtTheNextPsbAfterGarbage(String garbage) {
        assertThat(packets(pt().psb().raw(garbage).tnt("1").sync())).containsExactly("psb", "bad", "psb", "psbend");
    }

    @Test
    void findsAPsbThatACutPacketHasReachedInto() {
        assertThat(packets(pt().psb().raw("19").sync().mtc(1).mtc(2).mtc(3).mtc(4)))
                .startsWith("psb", "tsc 2820282028202", "tnt_8 000001", "bad", "psb", "psbend");
    }

    @Test
    void leavesOutAPacketThatTheEndCutsShort() {
        assertThat(packets(pt().psb().mtc(1).raw("19 0102"))).containsExactly("psb", "mtc 1");
    }

    @Test
    void aRingMayWrapAnywhere() {
        Pt trace = pt().sync(0x1000, 77).tnt("10").tip(0x1234).ptw(5, 8, false);
        byte[] bytes = trace.bytes();
        for (int wrap = 0; wrap <= bytes.length; wrap++) {
            var ring = new byte[bytes.length];
            for (int i = 0; i < bytes.length; i++) {
                ring[(i + wrap) % bytes.length] = bytes[i];
            }
            assertThat(packets(PtDecoder.ofCircular(MemorySegment.ofArray(ring), wrap, Pt.code(""), PtConfig.UNKNOWN)))
                    .isEqualTo(packets(trace));
        }
    }
}
