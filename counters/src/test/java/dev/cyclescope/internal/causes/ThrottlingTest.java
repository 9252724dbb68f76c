package dev.cyclescope.internal.causes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.testing.FakeKernel;
import org.junit.jupiter.api.Test;

class ThrottlingTest {
    @Test
    void readsAQuotaOnAnAncestorInVersion2() {
        var kernel = new FakeKernel()
                .file("/proc/thread-self/cgroup", "0::/pod/app")
                .file("/sys/fs/cgroup/pod/app/cpu.max", "max 100000")
                .file("/sys/fs/cgroup/pod/cpu.max", "50000 100000")
                .file("/sys/fs/cgroup/pod/cpu.stat", "usage_usec 9\nnr_throttled 2\nthrottled_usec 700\nnr_bursts 0");
        try (Throttling throttling = Throttling.find(kernel).orElseThrow()) {
            assertThat(throttling.newNanos()).isEqualTo(700_000);
            kernel.file("/sys/fs/cgroup/pod/cpu.stat", "usage_usec 9\nnr_throttled 3\nthrottled_usec 1900");
            assertThat(throttling.newNanos()).isEqualTo(1_200_000);
        }
    }

    @Test
    void readsAContainersOwnQuotaInVersion1() {
        var kernel = new FakeKernel()
                .file("/proc/thread-self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/1f")
                .file("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "20000")
                .file("/sys/fs/cgroup/cpu,cpuacct/cpu.stat", "nr_periods 5\nnr_throttled 2\nthrottled_time 1234");
        try (Throttling throttling = Throttling.find(kernel).orElseThrow()) {
            assertThat(throttling.newNanos()).isEqualTo(1234);
        }
    }

    @Test
    void withNoQuotaThereIsNothingToWatch() {
        var kernel = new FakeKernel().file("/proc/thread-self/cgroup", "0::/").file("/sys/fs/cgroup/cpu.stat", "");
        assertThat(Throttling.find(kernel)).isEmpty();
    }
}
