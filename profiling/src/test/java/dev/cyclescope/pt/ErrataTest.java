package dev.cyclescope.pt;

import static dev.cyclescope.pt.FlowTest.INDIRECT;
import static dev.cyclescope.pt.FlowTest.LOOP;
import static dev.cyclescope.pt.FlowTest.NOPS;
import static dev.cyclescope.pt.Pt.pt;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/// SKL014 needs a filter, so it is in [PerfInputTest], and SKL168 is in [TimeTest].
class ErrataTest {
    private static final PtConfig BROADWELL = PtConfig.UNKNOWN.withCpu(6, 0x3d);
    private static final PtConfig SKYLAKE = PtConfig.UNKNOWN.withCpu(6, 0x5e);
    private static final PtConfig SKYLAKE_SERVER = PtConfig.UNKNOWN.withCpu(6, 0x55);

    @Test
    void bdm64AWrongTargetBeforeAnAbort() {
        Pt trace = pt().sync(0x1004)
                .tip(0x1000)
                .transactionAborts()
                .fup(0x1006)
                .tip(0x1007)
                .stopAt(0x1007);
        assertThat(trace.over(INDIRECT, BROADWELL)).isEqualTo("[ 1004 tsx_abort abort ]");
        assertThat(trace.over(INDIRECT, SKYLAKE)).contains("!mismatch");
    }

    @Test
    void bdm70AFupInAPsbBeforeTracingStarts() {
        assertThat(pt().sync(0x1003).enable(0x1003).disable().over(LOOP, BROADWELL))
                .isEqualTo("[ 1003 1004 ]");
    }

    @Test
    void skd007AnOverflowCutsACyc() {
        Pt trace = pt().sync(0x1000).tnt("1").raw("ff").overflow().fup(0x1003).disable();
        assertThat(trace.over(LOOP, SKYLAKE)).isEqualTo("[ 1000 1001 !overflow [ 1003 1004 ]");
        assertThat(trace.over(LOOP, BROADWELL)).doesNotContain("!overflow");
    }

    @Test
    void skd010NoFupAfterAnOverflow() {
        assertThat(pt().sync(0x1000).overflow().tnt("10").tip(0x1003).disable().over(LOOP, SKYLAKE))
                .isEqualTo("[ !overflow [ 1003 1004 ]");
    }

    @Test
    void skd022AFupBeforeAVmEntry() {
        Pt trace = pt().sync(0x1000).stopAt(0x1001);
        assertThat(trace.over("90 0f01c2", SKYLAKE)).isEqualTo("[ 1000 1001 ]");
        assertThat(trace.over("90 0f01c2", BROADWELL)).isEqualTo("[ 1000 ]");
    }

    @Test
    void skz84ACorruptTmaWithAnExtraByte() {
        Pt trace = pt().sync(0x1000).raw("0273 ffffffffff ad").stopAt(0x1001);
        assertThat(trace.over(NOPS, SKYLAKE_SERVER)).isEqualTo("[ 1000 ]");
        assertThat(trace.over(NOPS, BROADWELL)).isEqualTo("[ !corrupt");
    }

    @Test
    void apl11ADisableAfterAnOverflow() {
        assertThat(pt().sync(0x1000)
                        .overflow()
                        .disable()
                        .enable(0x1003)
                        .disable()
                        .over(LOOP))
                .isEqualTo("[ !overflow ] [ 1003 1004 ]");
    }

    @Test
    void apl12AFupAfterAnOverflowWhileDisabled() {
        assertThat(pt().sync(0x1000)
                        .overflow()
                        .fup(0x1000)
                        .enable(0x1003)
                        .disable()
                        .over(LOOP))
                .isEqualTo("[ !overflow [ [ 1003 1004 ]");
    }
}
