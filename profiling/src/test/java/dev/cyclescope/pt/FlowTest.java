package dev.cyclescope.pt;

import static dev.cyclescope.pt.Pt.pt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import java.util.HexFormat;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class FlowTest {
    /// 1000 nop; 1001 jne 1000; 1003 nop; 1004 syscall; 1006 nop; 1007 nop
    static final String LOOP = "90 75fd 90 0f05 90 90";
    /// 1000 call 1007; 1005 nop; 1006 nop; 1007 ret
    static final String CALL = "e802000000 90 90 c3";
    /// 1000 jne 1002+2; 1002 nop; 1003 nop; 1004 jmp rax; 1006 nop; 1007 nop
    static final String INDIRECT = "7502 90 90 ffe0 90 90";

    static final String NOPS = "90".repeat(8);
    /// 1000 nop; 1001 ptwrite rdi; 1006 ptwrite edi; 100a nop
    static final String PTWRITES = "90 f3480faee7 f30faee7 90";

    @Test
    void followsOutcomesAndASystemCall() {
        assertThat(pt().sync()
                        .enable(0x1000)
                        .tnt("10")
                        .disable()
                        .enable(0x1006)
                        .stopAt(0x1007)
                        .over(LOOP))
                .isEqualTo("[ 1000 1001 1000 1001 1003 1004 ] [ 1006 ]");
    }

    @Test
    void aTraceThatEndsInAPagingChangeLeadsThroughTheWriteToCr3() {
        String pip = "0243 000a00000000";
        // 1000 nop; 1001 mov cr3, rax; 1004 nop; 1005 jne 1000
        String code = "90 0f22d8 90 75f9";
        assertThat(pt().sync(0x1000).raw(pip).over(code)).contains("1000 1001").doesNotContain("1004");
        assertThat(pt().sync(0x1000).raw(pip).tnt("1").over(code)).containsOnlyOnce("1001");
    }

    @Test
    void followsALongTnt() {
        assertThat(pt().sync(0x1000).tnt("1".repeat(46) + "0").disable().over(LOOP))
                .isEqualTo("[ " + "1000 1001 ".repeat(47) + "1003 1004 ]");
    }

    @Test
    void aReturnIsCompressedOrNot() {
        String expected = "[ 1000 1007 1005 ]";
        assertThat(pt().sync(0x1000).tnt("1").stopAt(0x1006).over(CALL)).isEqualTo(expected);
        assertThat(pt().sync(0x1000).tip(0x1005).stopAt(0x1006).over(CALL)).isEqualTo(expected);
    }

    @Test
    void aCallToTheNextInstructionHasNoReturn() {
        // 1000 call 1006; 1005 nop; 1006 call 100b; 100b pop rax; 100c ret
        assertThat(pt().sync(0x1000).tnt("1").stopAt(0x1006).over("e801000000 90 e800000000 58 c3"))
                .isEqualTo("[ 1000 1006 100b 100c 1005 ]");
    }

    @Test
    void aTipMayComeAfterLaterOutcomes() {
        assertThat(pt().sync(0x1000)
                        .tnt("101")
                        .tip(0x1000)
                        .tip(0x1000)
                        .tip(0x1006)
                        .stopAt(0x1007)
                        .over(INDIRECT))
                .isEqualTo("[ 1000 1004 1000 1002 1003 1004 1000 1004 1006 ]");
    }

    @Test
    void anInterruptLeavesTheMiddleOfABlock() {
        assertThat(pt().sync(0x1000).fup(0x1002).tip(0x1005).stopAt(0x1006).over(NOPS))
                .isEqualTo("[ 1000 1001 interrupt 1005 ]");
    }

    @Test
    void aFilterEndsAtADirectBranch() {
        assertThat(pt().sync(0x1000)
                        .disable(0x1007)
                        .enable(0x1005)
                        .stopAt(0x1006)
                        .over(CALL))
                .isEqualTo("[ 1000 ] [ 1005 ]");
    }

    @Test
    void transactionsBeginCommitAndAbort() {
        Pt trace = pt().sync(0x1000)
                .transactionBegins()
                .fup(0x1001)
                .transactionCommits()
                .fup(0x1002);
        assertThat(trace.transactionAborts()
                        .fup(0x1003)
                        .tip(0x1006)
                        .stopAt(0x1007)
                        .over(NOPS))
                .isEqualTo("[ 1000 tsx_begin 1001 tsx_commit 1002 tsx_abort abort 1006 ]");
    }

    @Test
    void aFarJumpChangesTheMode() {
        // 1000 jmp far [rax]; and then 40 90, which is two instructions only in 32-bit code
        assertThat(pt().sync(0x1000).mode(32).tip(0x1002).stopAt(0x1004).over("ff28 40 90 90"))
                .isEqualTo("[ 1000 1002 1003 ]");
        assertThat(pt().sync(0x1000).tip(0x1002).stopAt(0x1004).over("ff28 40 90 90"))
                .isEqualTo("[ 1000 1002 ]");
    }

    @Test
    void powerEventsTakeTheirFup() {
        assertThat(pt().sync(0x1000)
                        .raw("02e2")
                        .fup(0x1002)
                        .raw("02a2 1601000000")
                        .stopAt(0x1003)
                        .over(NOPS))
                .isEqualTo("[ 1000 1001 exstop pwrx 1002 ]");
    }

    @Test
    void countsBlocksExactly() {
        BlockCounts counts = pt().sync(0x1000)
                .tnt("111110")
                .disable()
                .decoder(Pt.code(LOOP), PtConfig.UNKNOWN)
                .countBlocks();
        assertThat(counts.blocks())
                .map(block -> "%x-%x %d".formatted(block.first(), block.last(), block.count()))
                .containsExactly("1000-1001 6", "1003-1004 1");
        assertThat(counts.totals().instructions()).isEqualTo(14);
        assertThat(counts.totals().takenBranches()).isEqualTo(5);
    }

    @Nested
    class Values {
        @Test
        void comeFromTheirInstructionWithOrWithoutFup() {
            assertThat(pt().sync(0x1000)
                            .ptw(-2, 8, false)
                            .ptw(7, 4, true)
                            .fup(0x1006)
                            .stopAt(0x100a)
                            .over(PTWRITES))
                    .isEqualTo("[ 1000 1001 =fffffffffffffffe@1001 1006 =7@1006 ]");
        }

        @Test
        void needNeitherBranchesNorCode() {
            assertThat(pt().sync()
                            .ptw(1, 4, false)
                            .ptw(2, 8, true)
                            .fup(0x5000)
                            .ptw(3, 8, true)
                            .over(""))
                    .isEqualTo("=1@0 =2@5000 =3@0");
        }

        @Test
        void areEmulatedByBranches() {
            String marker = "eb10 0f0b" + HexFormat.of().formatHex("perf,ptwrite  ".getBytes(UTF_8));
            // shl rax, 1; jc next
            String code = marker + "48d1e0 7200".repeat(64) + "0f05";
            String bits = Long.toBinaryString(0x8123_4567_89ab_cdefL);
            Pt trace = pt().sync(0x1000)
                    .tnt(bits.substring(0, 32))
                    .sync(0x1012 + 5 * 32)
                    .tnt(bits.substring(32));
            assertThat(trace.disable().over(code)).containsOnlyOnce("=").contains("=8123456789abcdef@1000");
        }
    }

    @Nested
    class Gaps {
        @Test
        void anOverflowResumesAtItsFupOrWhenTracingDoes() {
            assertThat(pt().sync(0x1000)
                            .tnt("1")
                            .overflow()
                            .fup(0x1003)
                            .disable()
                            .over(LOOP))
                    .isEqualTo("[ 1000 1001 !overflow [ 1003 1004 ]");
            assertThat(pt().sync(0x1000)
                            .overflow()
                            .mtc(1)
                            .enable(0x1003)
                            .disable()
                            .over(LOOP))
                    .isEqualTo("[ !overflow [ 1003 1004 ]");
        }

        @Test
        void missingCodeResumesAtTheFirstTipIntoKnownCode() {
            Pt trace = pt().sync(0x1004)
                    .tip(0x9000)
                    .tnt("101")
                    .tip(0x9100)
                    .tnt("1")
                    .tip(0x1006)
                    .stopAt(0x1007);
            assertThat(trace.over(INDIRECT)).isEqualTo("[ 1004 !missing_code [ 1006 ]");
        }

        @Test
        void tellTheirPlace() {
            FlowTotals totals = pt().sync(0x1004)
                    .tip(0x9000)
                    .tnt("1")
                    .decoder(Pt.code(INDIRECT), PtConfig.UNKNOWN)
                    .branches(new FlowSink() {});
            assertThat(totals.firstGaps().values())
                    .containsExactly(new FlowEvent.Gap(FlowEvent.Cause.MISSING_CODE, 34, 0x9000));
            assertThat(totals.errors()).isEqualTo(1);
            assertThat(totals.overflows()).isZero();
        }

        @Test
        void aCorruptByteResumesAtTheNextPsb() {
            assertThat(pt().sync(0x1000)
                            .tnt("1")
                            .raw("ad")
                            .tip(0x1000)
                            .sync(0x1003)
                            .disable()
                            .over(LOOP))
                    .isEqualTo("[ 1000 1001 !corrupt [ 1003 1004 ]");
        }

        @Test
        void aPsbForgetsTheCalls() {
            assertThat(pt().sync(0x1000).sync(0x1007).tnt("1").over(CALL)).isEqualTo("[ 1000 1007 !unknown_return");
        }

        @Test
        void packetsThatDoNotFitAreNotFollowed() {
            assertThat(pt().sync(0x1000).tip(0x1006).stopAt(0x1007).over(LOOP))
                    .isEqualTo("[ 1000 1001 !mismatch [ 1006 ]");
            assertThat(pt().sync(0x1000).tnt("0").over(CALL)).isEqualTo("[ 1000 1007 !mismatch");
            assertThat(pt().sync().tnt("1").over(LOOP)).isEqualTo("!mismatch");
        }

        @Test
        void aPsbMustAgreeOnTheMode() {
            assertThat(pt().sync(0x1000)
                            .tnt("1")
                            .psb()
                            .mode(32)
                            .fup(0x1000)
                            .psbEnd()
                            .over(LOOP))
                    .isEqualTo("[ 1000 1001 !mismatch [ ]");
        }

        @Test
        void anAbortIsReportedEvenIfItsPlaceCannotBeReached() {
            assertThat(pt().sync(0x9000)
                            .transactionAborts()
                            .fup(0x1001)
                            .tip(0x1006)
                            .stopAt(0x1007)
                            .over(NOPS))
                    .isEqualTo("[ !missing_code tsx_abort [ 1006 ]");
        }

        @Test
        void anUndecodableInstructionIsOne() {
            assertThat(pt().sync(0x1000).tnt("1").over("90 06" + NOPS.repeat(2)))
                    .isEqualTo("[ 1000 !unknown_instruction");
        }

        @Test
        void codeThatLoopsWithoutPacketsEnds() {
            assertThat(pt().sync(0x1000).tnt("1").over("ebfe")).endsWith("!mismatch");
            assertThat(pt().sync(0x1000).tip(0x9000).over("e8fbffffff")).endsWith("!mismatch");
        }
    }
}
