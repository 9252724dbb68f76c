package dev.cyclescope.testing;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.records.EventAttr;

/// Real processors as their kernels describe them, laid over a [FakeKernel].
public final class Presented {
    public static final int ATOM_TYPE = 10;
    public static final int FIRST_BOX_TYPE = 20;

    private static final String[] INTEL_FORMATS = {
        "format/event",
        "config:0-7",
        "format/umask",
        "config:8-15",
        "format/edge",
        "config:18",
        "format/pc",
        "config:19",
        "format/inv",
        "config:23",
        "format/cmask",
        "config:24-31",
        "format/offcore_rsp",
        "config1:0-63",
        "format/ldlat",
        "config1:0-15",
        "format/frontend",
        "config1:0-23"
    };

    private Presented() {}

    /// A machine with no PMU yet. With `n` cores in all, CPU `i + n` is the SMT sibling of CPU `i`.
    public static FakeKernel machine(
            FakeKernel kernel, String cpuId, String flags, int sockets, int cores, int threads) {
        CpuId id = CpuId.parse(cpuId);
        kernel.file(
                "/proc/cpuinfo",
                "processor\t: 0\nvendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nmodel name\t: Presented\nstepping\t: %d\nflags\t\t: fpu %s\n"
                        .formatted(id.vendor(), id.family(), id.model(), id.stepping(), flags));
        kernel.file("/sys/devices/system/cpu/online", "0-" + (cores * threads - 1));
        for (int cpu = 0; cpu < cores * threads; cpu++) {
            int core = cpu % cores;
            place(kernel, cpu, core * sockets / cores, threads == 1 ? "" + core : core + "," + (core + cores));
        }
        return kernel.pmu("software", EventAttr.TYPE_SOFTWARE);
    }

    private static void place(FakeKernel kernel, int cpu, int socket, String siblings) {
        String folder = "/sys/devices/system/cpu/cpu" + cpu + "/topology/";
        kernel.file(folder + "physical_package_id", "" + socket).file(folder + "thread_siblings_list", siblings);
    }

    /// An Intel processor from before Ice Lake, with two cores and SMT.
    public static FakeKernel intel(FakeKernel kernel, String cpuId) {
        return machine(kernel, cpuId, "", 1, 2, 2)
                .pmu("cpu", EventAttr.TYPE_RAW, INTEL_FORMATS)
                .pmu("cpu", EventAttr.TYPE_RAW, "format/any", "config:21");
    }

    /// Socket 0 has the cores 0,4 and 1,5, and socket 1 has 2,6 and 3,7. Each has two memory channels.
    public static FakeKernel skylakeServer() {
        return skylakeServer(new FakeKernel());
    }

    static FakeKernel skylakeServer(FakeKernel kernel) {
        machine(intel(kernel, "GenuineIntel-6-55-4"), "GenuineIntel-6-55-4", "", 2, 4, 2);
        kernel.pmu(
                "cpu",
                EventAttr.TYPE_RAW,
                "events/topdown-total-slots",
                "event=0x3c,umask=0x0,any=1",
                "events/topdown-total-slots.scale",
                "2",
                "events/topdown-slots-issued",
                "event=0xe,umask=0x1",
                "events/topdown-slots-retired",
                "event=0xc2,umask=0x2",
                "events/topdown-fetch-bubbles",
                "event=0x9c,umask=0x1",
                "events/topdown-recovery-bubbles",
                "event=0xd,umask=0x3,cmask=1,any=1",
                "events/topdown-recovery-bubbles.scale",
                "2");
        for (int box = 0; box < 2; box++) {
            kernel.pmu(
                    "uncore_imc_" + box,
                    FIRST_BOX_TYPE + box,
                    "cpumask",
                    "0,2",
                    "format/event",
                    "config:0-7",
                    "format/umask",
                    "config:8-15");
            for (String[] alias :
                    new String[][] {{"events/cas_count_read", "0x03"}, {"events/cas_count_write", "0x0c"}}) {
                kernel.pmu(
                        "uncore_imc_" + box,
                        FIRST_BOX_TYPE + box,
                        alias[0],
                        "event=0x04,umask=" + alias[1],
                        alias[0] + ".scale",
                        "6.103515625e-5",
                        alias[0] + ".unit",
                        "MiB");
            }
        }
        return kernel;
    }

    /// The P-cores are 0,1 and 2,3, and the E-cores are 4 and 5.
    public static FakeKernel alderLake() {
        return alderLake(new FakeKernel());
    }

    static FakeKernel alderLake(FakeKernel kernel) {
        machine(kernel, "GenuineIntel-6-97-2", "", 1, 6, 1);
        for (int cpu = 0; cpu < 4; cpu++) {
            place(kernel, cpu, 0, cpu < 2 ? "0-1" : "2-3");
        }
        return kernel.pmu("cpu_core", EventAttr.TYPE_RAW, INTEL_FORMATS)
                .pmu(
                        "cpu_core",
                        EventAttr.TYPE_RAW,
                        "cpus",
                        "0-3",
                        "events/slots",
                        "event=0x00,umask=0x4",
                        "events/topdown-retiring",
                        "event=0x00,umask=0x80",
                        "events/topdown-bad-spec",
                        "event=0x00,umask=0x81",
                        "events/topdown-fe-bound",
                        "event=0x00,umask=0x82",
                        "events/topdown-be-bound",
                        "event=0x00,umask=0x83")
                .pmu("cpu_atom", ATOM_TYPE, INTEL_FORMATS)
                .pmu(
                        "cpu_atom",
                        ATOM_TYPE,
                        "cpus",
                        "4-5",
                        "events/topdown-retiring",
                        "event=0xc2,umask=0x0",
                        "events/topdown-bad-spec",
                        "event=0x73,umask=0x0",
                        "events/topdown-fe-bound",
                        "event=0x71,umask=0x0",
                        "events/topdown-be-bound",
                        "event=0x74,umask=0x0");
    }

    /// Two cores with SMT, and one memory channel.
    public static FakeKernel zen4() {
        return zen4(new FakeKernel());
    }

    static FakeKernel zen4(FakeKernel kernel) {
        return machine(kernel, "AuthenticAMD-25-11-1", "", 1, 2, 2)
                .pmu("cpu", EventAttr.TYPE_RAW, "format/event", "config:0-7,32-35", "format/umask", "config:8-15")
                .pmu(
                        "amd_umc_0",
                        FIRST_BOX_TYPE,
                        "cpumask",
                        "0",
                        "format/event",
                        "config:0-7",
                        "format/rdwrmask",
                        "config:8-9");
    }
}
