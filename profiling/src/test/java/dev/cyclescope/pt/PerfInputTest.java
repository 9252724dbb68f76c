package dev.cyclescope.pt;

import static dev.cyclescope.pt.FlowTest.INDIRECT;
import static dev.cyclescope.pt.FlowTest.LOOP;
import static dev.cyclescope.pt.FlowTest.NOPS;
import static dev.cyclescope.pt.Pt.pt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class PerfInputTest {
    private static Path file(String machineCode) throws IOException {
        return Files.write(Scratch.folder().resolve("code"), Pt.hex(machineCode));
    }

    private static PtRecording running(String machineCode) throws IOException {
        return new PtRecording().map(1, 0, file(machineCode)).arrives(1, 0, 0);
    }

    @Test
    void piecesJoinInTheMiddleOfAPacket() throws IOException {
        byte[] trace = pt().sync(0x1000, 10).stopAt(0x1002).bytes();
        for (int cut = 1; cut < trace.length; cut++) {
            PtRecording recording = running(NOPS)
                    .piece(0, 0, Arrays.copyOf(trace, cut))
                    .piece(0, cut, Arrays.copyOfRange(trace, cut, trace.length));
            assertThat(Story.of(recording.decoder())).isEqualTo("1: [ 1000 1001 ]");
        }
    }

    @Test
    void aFullBufferIsAGapThatLosesTime() throws IOException {
        byte[] before = pt().sync(0x1000, 100).tsc(200).tnt("1").bytes();
        byte[] after = pt().tnt("1").sync(0x1003, 900).tsc(1100).disable().bytes();
        PtDecoder decoder = running(LOOP)
                .truncated(0, before.length)
                .piece(0, 0, before)
                .piece(0, before.length, after)
                .decoder();
        assertThat(Story.of(decoder)).isEqualTo("1: [ 1000 1001 ] !lost_data [ 1003 1004 ]");
        assertThat(decoder.branches(new FlowSink() {}).lostTime()).hasValue(700);
    }

    @Test
    void threadsOnTwoCpusInterleaveByTimeWithTheirOwnCode() throws IOException {
        Pt first = pt().sync(0x1000, 10)
                .tsc(20)
                .tnt("1")
                .tsc(40)
                .tnt("0")
                .disable()
                .tsc(80)
                .enable(0x1002)
                .stopAt(0x1003);
        Pt second = pt().sync(0x1000, 15)
                .tsc(30)
                .stopAt(0x1002)
                .tsc(70)
                .enable(0x1006)
                .stopAt(0x1007);
        PtRecording recording = running(LOOP)
                .map(2, 0, file(NOPS))
                .arrives(2, 1, 0)
                .leaves(1, 0, 50)
                .leaves(2, 1, 50)
                .arrives(1, 1, 75)
                .arrives(2, 0, 60)
                .piece(0, 0, first.bytes())
                .piece(1, 0, second.bytes());
        assertThat(Story.of(recording.decoder()))
                .isEqualTo("1: [ 2: [ 1: 1000 1001 2: 1000 1001 ] 1: 1000 1001 1003 1004 ] [ 1006 ] 2: [ 1002 ]");
        assertThat(recording.decoder().countBlocks().blocks())
                .as("the processes share addresses, but not code")
                .filteredOn(block -> block.first() == 0x1000)
                .map(BlockCounts.Block::count)
                .containsExactly(1L, 2L);
    }

    @Test
    void aThreadDoesNotChangeWhileItStaysInUserMode() throws IOException {
        PtRecording recording = running(INDIRECT)
                .map(2, 0, file(NOPS))
                .leaves(1, 0, 20)
                .arrives(2, 0, 21)
                .piece(
                        0,
                        0,
                        pt().sync(0x1004, 10)
                                .tsc(30)
                                .tip(0x1006)
                                .stopAt(0x1007)
                                .enable(0x1000)
                                .stopAt(0x1001)
                                .bytes());
        assertThat(Story.of(recording.decoder())).isEqualTo("1: [ 1004 1006 ] 2: [ 1000 ]");
    }

    @Test
    void codeFollowsMappingsThatAnotherThreadChanges() throws IOException {
        PtRecording recording = running(INDIRECT)
                .map(1, 20, file(NOPS))
                .piece(
                        0,
                        0,
                        pt().sync(0x1000, 10)
                                .tnt("1")
                                .tsc(30)
                                .tip(0x1000)
                                .stopAt(0x1002)
                                .bytes());
        assertThat(Story.of(recording.decoder())).isEqualTo("1: [ 1000 1004 1000 1001 ]");
    }

    @Test
    void aMissingFileIsAGapAndAWarning() {
        Path gone = Scratch.folder().resolve("gone");
        PtDecoder decoder = new PtRecording()
                .map(1, 0, gone)
                .arrives(1, 0, 0)
                .piece(0, 0, pt().sync(0x1000, 10).tnt("1").bytes())
                .decoder();
        assertThat(Story.of(decoder)).isEqualTo("1: [ !missing_code");
        assertThat(decoder.warnings()).singleElement().asString().contains(gone.toString());
    }

    /// A PSB+ and a value for each number.
    private static byte[] values(int... numbers) {
        Pt trace = pt();
        for (int number : numbers) {
            trace.psb().tsc(100L * number).psbEnd().tsc(100L * number + 10).ptw(number, 8, false);
        }
        return trace.bytes();
    }

    @Test
    void snapshotsAndSamplesDropWhatTheyRepeat() {
        var snapshots = new PtRecording(true, "").arrives(1, 0, 0);
        var samples = new PtRecording().arrives(1, 0, 0);
        for (byte[] copy : new byte[][] {values(1, 2), values(2, 3), values(7)}) {
            snapshots.piece(0, 0, copy);
            samples.sample(1, 1000, copy);
        }
        for (PtRecording recording : new PtRecording[] {snapshots, samples}) {
            assertThat(Story.of(recording.decoder())).isEqualTo("1: =1@0 =2@0 =3@0 !not_recorded =7@0");
            assertThat(recording.decoder().bufferCount()).isEqualTo(3);
            FlowTotals totals = recording.decoder().branches(new FlowSink() {});
            assertThat(totals.errors()).isZero();
            assertThat(totals.span()).hasValue(210 + 10);
        }
    }

    @Test
    void skl014TheHeaderGivesTheProcessorAndTheFilter() throws IOException {
        // 1000 jmp 1003; 1002 nop; 1003 syscall
        Path code = file("eb01 90 0f05");
        for (int model : new int[] {94, 61}) {
            PtRecording recording = new PtRecording(false, "filter 0x0/0x2@" + code)
                    .cpuId("GenuineIntel,6," + model + ",3")
                    .map(1, 0, code)
                    .arrives(1, 0, 0)
                    .piece(0, 0, pt().sync(0x1000, 10).disable().bytes());
            assertThat(Story.of(recording.decoder())).isEqualTo(model == 94 ? "1: [ 1000 ]" : "1: [ 1000 1003 ]");
        }
    }
}
