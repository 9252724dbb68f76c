package dev.cyclescope.internal.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.counters.Reader;
import dev.cyclescope.doctor.Doctor;
import dev.cyclescope.doctor.SelfTest;
import dev.cyclescope.testing.FakeRegisters;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelfTestsTest {
    @Test
    void whatThisMachineHasCountsKnownWorkRightly() {
        List<SelfTest> tests = Doctor.selfTest();
        assertThat(tests).noneMatch(test -> test.verdict() == SelfTest.Verdict.FAILED);
        assertThat(tests).contains(new SelfTest("page faults", SelfTest.Verdict.PASSED, "counted 100 of 100"));
    }

    @Test
    void aTimeStampRegisterThatStandsStillFails() {
        assertThat(MsrSelfTest.run(FakeRegisters.haswell(4)).verdict()).isEqualTo(SelfTest.Verdict.FAILED);
    }

    @ParameterizedTest
    @CsvSource({"1000000, PASSED", "1000900, PASSED", "1002000, FAILED", "0, FAILED"})
    void aWrongCountFails(long counted, SelfTest.Verdict verdict) {
        assertThat(SelfTests.judge("loop", 1_000_000, counted, Reader.USER).verdict())
                .isEqualTo(verdict);
    }
}
