package dev.cyclescope.sampling;

import java.util.Collection;
import java.util.List;

/// What to sample, and what each sample holds. Each setter returns this object.
///
/// By default: cycles at the highest precise level that opens, or cpu-clock without a PMU, 4000 times a second.
public final class SamplingOptions implements Cloneable {
    /// How callers are found.
    public enum CallGraph {
        NONE,
        /// By the kernel, along frame pointers.
        FP,
        /// From the processor's record of the open calls, which needs no frame pointers.
        LBR
    }

    /// Which branches a branch stack keeps, by perf's names. `U` and `K` restrict them to user or kernel mode.
    public enum BranchFilter {
        U(0),
        K(1),
        ANY(3),
        ANY_CALL(4),
        ANY_RET(5),
        IND_CALL(6),
        COND(10),
        IND_JMP(12),
        CALL(13);

        final long mask;

        BranchFilter(int bit) {
            this.mask = 1L << bit;
        }
    }

    List<String> events = List.of();
    long frequency;
    long period;
    CallGraph callGraph = CallGraph.NONE;
    long branchTypes;
    boolean memory;
    int loadLatency = 30;
    boolean dataAddresses;
    boolean sampleCpu;
    boolean monotonicClock;
    long ringBytes;
    boolean jvmNames = true;

    /// Names as for [dev.cyclescope.events.Events#parse].
    public SamplingOptions events(String... names) {
        events = List.of(names);
        return this;
    }

    /// Samples a second. It takes the place of a period.
    public SamplingOptions frequency(long hertz) {
        frequency = positive(hertz, "frequency");
        period = 0;
        return this;
    }

    /// Events for each sample. It takes the place of a frequency.
    public SamplingOptions period(long events) {
        period = positive(events, "period");
        frequency = 0;
        return this;
    }

    public SamplingOptions callGraph(CallGraph how) {
        callGraph = how;
        return this;
    }

    /// Adds the latest taken branches to each sample. With no kind among the filters, they are of any kind.
    public SamplingOptions branches(Collection<BranchFilter> filters) {
        long chosen = filters.stream().mapToLong(filter -> filter.mask).reduce(0, (all, one) -> all | one);
        branchTypes = chosen < BranchFilter.ANY.mask ? chosen | BranchFilter.ANY.mask : chosen;
        return this;
    }

    /// Adds address, latency and data source. Unless events are named, they are this processor's loads and stores.
    public SamplingOptions memory() {
        memory = true;
        return dataAddresses();
    }

    /// For [#memory] on Intel processors: only loads that take at least this many cycles. The default is 30.
    public SamplingOptions loadLatency(int cycles) {
        loadLatency = (int) positive(cycles, "load latency");
        return this;
    }

    /// Adds the address of the data, for page faults, breakpoints and precise events.
    public SamplingOptions dataAddresses() {
        dataAddresses = true;
        return this;
    }

    /// Adds the CPU, which samples of whole CPUs always have.
    public SamplingOptions sampleCpu() {
        sampleCpu = true;
        return this;
    }

    /// Takes times from the clock of `System.nanoTime` and of jitdump files. It prevents the batching of PEBS records.
    public SamplingOptions monotonicClock() {
        monotonicClock = true;
        return this;
    }

    /// The size of each CPU's ring, rounded up to a power of two. The locked-memory limit can make it smaller.
    public SamplingOptions ringBytes(long bytes) {
        ringBytes = positive(bytes, "ring size");
        return this;
    }

    /// Passes no options to JVMs, and asks none for the names of its compiled code.
    public SamplingOptions leaveJvmsAlone() {
        jvmNames = false;
        return this;
    }

    public SamplingOptions copy() {
        try {
            return (SamplingOptions) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /// Empty for the default.
    public List<String> eventNames() {
        return events;
    }

    public boolean hasPeriod() {
        return period != 0;
    }

    public boolean samplesMemory() {
        return memory;
    }

    /// All that decides what a sample is, and how often it comes.
    @Override
    public String toString() {
        return events + " frequency=" + frequency + " period=" + period + " callGraph=" + callGraph + " branches="
                + branchTypes + " memory=" + (memory ? loadLatency : 0) + " addresses=" + dataAddresses + " cpu="
                + sampleCpu + " monotonic=" + monotonicClock;
    }

    private static long positive(long value, String what) {
        if (value <= 0) {
            throw new IllegalArgumentException("the " + what + " must be above 0, and is " + value);
        }
        return value;
    }
}
