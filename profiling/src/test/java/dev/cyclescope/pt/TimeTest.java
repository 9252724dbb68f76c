package dev.cyclescope.pt;

import static dev.cyclescope.pt.FlowTest.LOOP;
import static dev.cyclescope.pt.Pt.pt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.Trace;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimeTest {
    /// An MTC every 4 crystal ticks, which is 40 of the TSC's.
    private static final PtConfig TICKS = PtConfig.UNKNOWN.withClocks(2, 10, 1, 0);
    /// The same at 1 GHz, so that a tick is a nanosecond.
    private static final PtConfig NANOS = TICKS.withClocks(2, 10, 1, 10);

    /// After each MTC and CYC.
    private static List<Long> times(Pt trace, PtConfig config) {
        var times = new ArrayList<Long>();
        for (Packets packets = trace.decoder(Pt.code(""), config).packets(0).tracking(); packets.next(); ) {
            if (packets.kind() == PacketKind.MTC || packets.kind() == PacketKind.CYC) {
                times.add(packets.time());
            }
        }
        return times;
    }

    /// The crystal last ticked at 1000, when it read 9.
    private static Pt aligned() {
        return pt().psb().tsc(1003).tma(9, 3).psbEnd();
    }

    @Test
    void mtcCountsFromTheTmaAndWraps() {
        assertThat(times(aligned().mtc(3).mtc(4).mtc(255).mtc(1), TICKS)).containsExactly(1030L, 1070L, 11110L, 11190L);
    }

    @Test
    void anMtcBetweenTscAndTmaIsOlderThanBoth() {
        assertThat(times(aligned().mtc(3).tsc(5000).mtc(9).tma(40, 0).mtc(11), TICKS))
                .containsExactly(1030L, 5000L, 5040L);
    }

    @Test
    void cyclesRunAtTheCoreRatio() {
        assertThat(times(aligned().cbr(20).cyc(10).cbr(5).cyc(10), NANOS)).containsExactly(1008L, 1028L);
    }

    @Test
    void cyclesAreCalibratedBetweenMtcs() {
        assertThat(times(aligned().mtc(3).cyc(80).mtc(4).cyc(20), TICKS)).containsExactly(1030L, 1030L, 1070L, 1080L);
    }

    @Test
    void anOverflowEndsACalibrationButNotTheCoreRatio() {
        assertThat(times(aligned().mtc(3).cyc(80).mtc(4).overflow().cyc(20), TICKS))
                .endsWith(1070L, 1070L);
        assertThat(times(aligned().cbr(10).mtc(3).cyc(20).mtc(4).overflow().cyc(20), NANOS))
                .endsWith(1070L, 1090L);
    }

    @Test
    void cyclesAreNotCalibratedAcrossAPauseInTracing() {
        Pt paused = aligned().cbr(10).mtc(3).cyc(40).mtc(4).disable();
        Pt resumed = paused.psb().tsc(5000).tma(400, 0).cbr(10).psbEnd().enable(0x1000);
        assertThat(times(resumed.cyc(40).mtc(101).cyc(10), NANOS)).endsWith(5040L, 5050L);
    }

    @Test
    void cyclesThatMtcsHaveCountedAreNotAddedAgain() {
        assertThat(times(aligned().cbr(10).mtc(3).cyc(40).mtc(4).mtc(5).cyc(45), NANOS))
                .endsWith(1110L, 1115L);
    }

    @Test
    void skl168CyclesLostAtAPsbDoNotCalibrate() {
        Pt trace = aligned().mtc(3).cyc(80).mtc(4).cyc(40).sync().mtc(6).cyc(20);
        assertThat(times(trace, TICKS.withCpu(6, 0x5e))).endsWith(1160L);
        assertThat(times(trace, TICKS)).endsWith(1190L);
    }

    @Test
    void anEstimateThatOvershootsDoesNotComeBack() {
        assertThat(times(aligned().cbr(10).cyc(100).mtc(3).mtc(9), NANOS)).containsExactly(1103L, 1103L, 1270L);
    }

    @Test
    void withoutATscPacketsCountFromTheStart() {
        assertThat(times(pt().sync().mtc(7).mtc(8).mtc(10), TICKS)).containsExactly(FlowSink.NO_TIME, 40L, 120L);
    }

    @Test
    void branchesHaveTimesThatNeverGoBackAndOverflowsLoseSome() {
        PtDecoder decoder = pt().sync(0x1000, 100)
                .tsc(200)
                .tnt("1")
                .tsc(150)
                .tnt("1")
                .tsc(500)
                .overflow()
                .fup(0x1000)
                .tsc(1100)
                .tnt("1")
                .decoder(Pt.code(LOOP), NANOS);
        var times = new ArrayList<Long>();
        FlowTotals totals = decoder.branches(new FlowSink() {
            @Override
            public void branch(BranchKind kind, long from, long to, long instructions, long time) {
                times.add(time);
            }
        });
        assertThat(times).containsExactly(100L, 200L, 200L, 500L, 1100L, 1100L);
        assertThat(totals.span()).hasValue(1000);
        assertThat(totals.lostTime()).hasValue(300);
    }

    @Test
    void theClockIsWhatTheTraceAndTheConfigAllow() {
        assertThat(pt().sync().decoder(Pt.code(""), NANOS).clock()).isEqualTo(Trace.Clock.NONE);
        assertThat(aligned().decoder(Pt.code(""), TICKS).clock()).isEqualTo(Trace.Clock.TICKS);
        assertThat(aligned().decoder(Pt.code(""), NANOS).clock()).isEqualTo(Trace.Clock.NANOSECONDS);
    }
}
