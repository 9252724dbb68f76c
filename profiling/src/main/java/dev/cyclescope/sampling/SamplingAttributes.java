package dev.cyclescope.sampling;

import static dev.cyclescope.internal.records.EventAttr.Field.BRANCH_SAMPLE_TYPE;
import static dev.cyclescope.internal.records.EventAttr.Field.READ_FORMAT;
import static dev.cyclescope.internal.records.EventAttr.Field.SAMPLE_PERIOD;
import static dev.cyclescope.internal.records.EventAttr.Field.SAMPLE_TYPE;

import dev.cyclescope.events.Event;
import dev.cyclescope.events.Modifiers;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.EventAttr.Flag;
import dev.cyclescope.internal.records.SampleFormat;
import dev.cyclescope.internal.records.SampleLayout;
import java.util.List;
import java.util.Set;

/// Turns the attribute that counts an event into one that samples it, with the bits that perf sets.
final class SamplingAttributes {
    private static final long DEFAULT_HERTZ = 4000;
    private static final int CLOCK_MONOTONIC = 1;
    private static final long BRANCH_NO_FLAGS_OR_CYCLES = 3 << 14;

    private final SamplingOptions options;
    private final Target target;
    private final long greatestHertz;
    private final Set<String> notes;

    SamplingAttributes(Kernel kernel, SamplingOptions options, Target target, Set<String> notes) {
        this.options = options;
        this.target = target;
        this.greatestHertz =
                kernel.number("/proc/sys/kernel/perf_event_max_sample_rate").orElse(Long.MAX_VALUE);
        this.notes = notes;
    }

    /// What every event that shares the rings needs.
    EventAttr common(EventAttr attr, boolean leader) {
        long fields = SampleLayout.IP | SampleLayout.TID | SampleLayout.TIME;
        return clocked(attr)
                .set(SAMPLE_TYPE, fields | (target.wholeCpus() || options.sampleCpu ? SampleLayout.CPU : 0))
                .set(READ_FORMAT, SampleFormat.READ_ID | SampleFormat.READ_LOST)
                .set(Flag.SAMPLE_ID_ALL, true)
                .set(Flag.INHERIT, !target.wholeCpus())
                .set(Flag.DISABLED, leader)
                .set(Flag.ENABLE_ON_EXEC, leader && target.isCommand())
                .set(Flag.PINNED, leader && attr.has(Flag.PINNED))
                .set(Flag.EXCLUSIVE, leader && attr.has(Flag.EXCLUSIVE));
    }

    EventAttr clocked(EventAttr attr) {
        return options.monotonicClock ? attr.clock(CLOCK_MONOTONIC) : attr;
    }

    /// @param groupRead whether only the leader samples, and reads the others
    EventAttr sampling(Event event, Event.Encoding encoding, EventAttr attr, boolean leader, boolean groupRead) {
        common(attr, leader);
        attr.set(
                Flag.EXCLUDE_GUEST,
                attr.has(Flag.EXCLUDE_GUEST)
                        || (encoding.core() && !event.modifiers().has(Modifiers.Flag.GUEST)));
        if (groupRead) {
            add(attr, SampleLayout.READ).set(READ_FORMAT, attr.get(READ_FORMAT) | SampleFormat.READ_GROUP);
        }
        if (leader || !groupRead) {
            setRate(event.modifiers(), attr);
        }
        add(attr, attr.type() == EventAttr.TYPE_TRACEPOINT ? SampleLayout.RAW | SampleLayout.CPU : 0);
        add(attr, options.dataAddresses ? SampleLayout.ADDR | SampleLayout.DATA_SRC : 0);
        add(attr, options.memory ? SampleLayout.WEIGHT_STRUCT : 0);
        if (options.callGraph != SamplingOptions.CallGraph.NONE) {
            // Recent kernels refuse call chains to an ordinary user unless the kernel's frames are excluded too.
            add(attr, SampleLayout.CALLCHAIN).set(Flag.EXCLUDE_CALLCHAIN_KERNEL, attr.has(Flag.EXCLUDE_KERNEL));
        }
        boolean lbrCalls = options.callGraph == SamplingOptions.CallGraph.LBR;
        long branchTypes = !lbrCalls
                ? options.branchTypes
                : SamplingOptions.BranchFilter.U.mask
                        | SampleFormat.BRANCH_CALL_STACK
                        | SampleFormat.BRANCH_HW_INDEX
                        | BRANCH_NO_FLAGS_OR_CYCLES;
        return add(attr, branchTypes == 0 ? 0 : SampleLayout.BRANCH_STACK)
                .set(BRANCH_SAMPLE_TYPE, branchTypes)
                .set(Flag.EXCLUDE_CALLCHAIN_USER, lbrCalls);
    }

    /// The event's own terms come first. Tracepoints and breakpoints sample every hit unless told otherwise.
    private void setRate(Modifiers terms, EventAttr attr) {
        boolean ownRate = terms.period() != 0 || terms.frequency() != 0;
        long period = ownRate ? terms.period() : options.period;
        long hertz = ownRate ? terms.frequency() : options.frequency;
        boolean everyHit = attr.type() == EventAttr.TYPE_TRACEPOINT || attr.type() == EventAttr.TYPE_BREAKPOINT;
        if (period != 0 || (hertz == 0 && everyHit)) {
            attr.set(SAMPLE_PERIOD, Math.max(period, 1));
            return;
        }
        hertz = hertz == 0 ? DEFAULT_HERTZ : hertz;
        if (hertz > greatestHertz) {
            notes.add(
                    "sampling at " + greatestHertz + " Hz, which is all that kernel.perf_event_max_sample_rate allows");
        }
        add(attr, SampleLayout.PERIOD).set(Flag.FREQ, true).set(SAMPLE_PERIOD, Math.min(hertz, greatestHertz));
    }

    /// Makes an event report the mappings, names and forks that give samples their meaning.
    void track(EventAttr attr) {
        for (Flag flag :
                List.of(Flag.MMAP, Flag.MMAP2, Flag.BUILD_ID, Flag.COMM, Flag.COMM_EXEC, Flag.TASK, Flag.KSYMBOL)) {
            attr.set(flag, true);
        }
        attr.set(Flag.MMAP_DATA, options.dataAddresses);
    }

    static EventAttr add(EventAttr attr, long fields) {
        return attr.set(SAMPLE_TYPE, attr.get(SAMPLE_TYPE) | fields);
    }

    /// Gives up one more thing that older kernels refuse, newest first. Returns false if there is no more to give up.
    boolean retreat(EventAttr attr, int step) {
        switch (step) {
            case 0 ->
                attr.set(Flag.INHERIT, attr.has(Flag.INHERIT) && (attr.get(SAMPLE_TYPE) & SampleLayout.READ) == 0);
            case 1 -> attr.set(READ_FORMAT, attr.get(READ_FORMAT) & ~SampleFormat.READ_LOST);
            case 2 -> {
                boolean weighted = (attr.get(SAMPLE_TYPE) & SampleLayout.WEIGHT_STRUCT) != 0;
                attr.set(
                        SAMPLE_TYPE,
                        attr.get(SAMPLE_TYPE) ^ (weighted ? SampleLayout.WEIGHT_STRUCT | SampleLayout.WEIGHT : 0));
                attr.set(Flag.BUILD_ID, false);
            }
            case 3 ->
                attr.set(BRANCH_SAMPLE_TYPE, attr.get(BRANCH_SAMPLE_TYPE) & ~SampleFormat.BRANCH_HW_INDEX)
                        .set(Flag.KSYMBOL, false);
            default -> {
                return false;
            }
        }
        return true;
    }
}
