package dev.cyclescope.perfdata;

import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleFormat;
import java.util.List;

/// An event of a recording: its name, its `perf_event_attr`, and the ids that its records carry.
public final class RecordedEvent {
    private static final List<String> HARDWARE_NAMES =
            List.of("cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses");
    private static final List<String> SOFTWARE_NAMES = List.of(
            "cpu-clock",
            "task-clock",
            "page-faults",
            "context-switches",
            "cpu-migrations",
            "minor-faults",
            "major-faults",
            "alignment-faults",
            "emulation-faults",
            "dummy");

    final SampleFormat format;
    final long[] ids;
    // Where in a sample the fields are that nearly every reader wants; 0 if they are absent.
    final int ipOffset;
    final int tidOffset;
    final int timeOffset;
    final int periodOffset;
    final int fixedBytes;

    private final EventAttr attr;
    private final long sampleType;
    private final long samplePeriod;
    private String name;

    /// @param attr a `perf_event_attr` of any version
    public RecordedEvent(String name, byte[] attr, long... ids) {
        this.name = name;
        this.attr = EventAttr.of(attr);
        this.ids = ids.clone();
        this.format = new SampleFormat(this.attr);
        this.ipOffset = format.inSample(SampleField.IP.mask());
        this.tidOffset = format.inSample(SampleField.TID.mask());
        this.timeOffset = format.inSample(SampleField.TIME.mask());
        this.periodOffset = format.inSample(SampleField.PERIOD.mask());
        this.fixedBytes = format.fixedBytes();
        this.sampleType = this.attr.get(EventAttr.Field.SAMPLE_TYPE);
        this.samplePeriod = this.attr.get(EventAttr.Field.SAMPLE_PERIOD);
    }

    void rename(String name) {
        this.name = name;
    }

    /// The name that the recorder stored, or else one made from the attribute.
    public String name() {
        if (!name.isEmpty()) {
            return name;
        }
        List<String> names = switch (type()) {
            case EventAttr.TYPE_HARDWARE -> HARDWARE_NAMES;
            case EventAttr.TYPE_SOFTWARE -> SOFTWARE_NAMES;
            default -> List.of();
        };
        return config() >= 0 && config() < names.size()
                ? names.get((int) config())
                : "type=" + type() + ",config=0x" + Long.toHexString(config());
    }

    /// The number of its PMU.
    public int type() {
        return attr.type();
    }

    public long config() {
        return attr.get(EventAttr.Field.CONFIG);
    }

    public boolean has(SampleField field) {
        return (sampleType & field.mask()) != 0;
    }

    /// Events for each sample, or samples a second if [#usesFrequency].
    public long samplePeriod() {
        return samplePeriod;
    }

    public boolean usesFrequency() {
        return attr.has(EventAttr.Flag.FREQ);
    }

    public int preciseLevel() {
        return attr.preciseIp();
    }

    /// Whether new threads got counters of their own, under the same id.
    public boolean isInherited() {
        return attr.has(EventAttr.Flag.INHERIT);
    }

    public boolean excludesKernel() {
        return attr.has(EventAttr.Flag.EXCLUDE_KERNEL);
    }

    /// Whether times come from a POSIX clock, and not from the kernel's own.
    public boolean usesClockId() {
        return attr.has(EventAttr.Flag.USE_CLOCKID);
    }

    /// Whether its branch stacks hold the open calls (`--call-graph lbr`), and not the latest branches.
    public boolean branchesAreCallStack() {
        return has(SampleField.BRANCH_STACK) && format.branchesHave(SampleFormat.BRANCH_CALL_STACK);
    }

    public byte[] attr() {
        return attr.toBytes();
    }

    @Override
    public String toString() {
        return name();
    }
}
