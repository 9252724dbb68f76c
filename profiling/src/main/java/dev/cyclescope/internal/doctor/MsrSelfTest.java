package dev.cyclescope.internal.doctor;

import dev.cyclescope.Units;
import dev.cyclescope.doctor.SelfTest;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Device;
import dev.cyclescope.internal.linux.DeviceRefusals;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.SystemCallException;
import java.util.concurrent.locks.LockSupport;

/// Reads the time-stamp counter through the MSR device, and checks that it keeps time. It writes no register.
final class MsrSelfTest {
    private static final String NAME = "MSR reads";
    private static final long TSC = 0x10;
    private static final long PAUSE_NANOS = 20_000_000;
    private static final double TOLERANCE = 0.01;

    private MsrSelfTest() {}

    static SelfTest run(Kernel kernel) {
        String file = "/dev/cpu/" + Math.max(0, CpuList.online(kernel).nextSetBit(0)) + "/msr";
        try (Device device = kernel.openDevice(file, false)) {
            long beforeFirst = System.nanoTime();
            long first = device.read(TSC, Long.BYTES);
            long afterFirst = System.nanoTime();
            LockSupport.parkNanos(PAUSE_NANOS);
            long beforeSecond = System.nanoTime();
            long ticks = device.read(TSC, Long.BYTES) - first;
            double most = (double) (System.nanoTime() - beforeFirst);
            double least = (double) (beforeSecond - afterFirst);
            double nanos = (double) ticks * Clock.nanosPerTick();
            boolean right = nanos >= (1 - TOLERANCE) * least && nanos <= (1 + TOLERANCE) * most;
            return new SelfTest(
                    NAME,
                    right ? SelfTest.Verdict.PASSED : SelfTest.Verdict.FAILED,
                    "the time-stamp counter rose by " + Units.duration(nanos) + " in " + Units.duration(least));
        } catch (SystemCallException failure) {
            String why = kernel.arch() == Arch.X86_64
                    ? DeviceRefusals.of(kernel, file, false, failure).cause()
                    : "MSRs are x86's";
            return new SelfTest(NAME, SelfTest.Verdict.SKIPPED, why);
        }
    }
}
