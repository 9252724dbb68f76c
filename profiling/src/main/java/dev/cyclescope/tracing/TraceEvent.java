package dev.cyclescope.tracing;

import static dev.cyclescope.internal.records.EventAttr.Field.READ_FORMAT;
import static dev.cyclescope.internal.records.EventAttr.Field.SAMPLE_PERIOD;
import static dev.cyclescope.internal.records.EventAttr.Field.SAMPLE_TYPE;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.EventAttr.Flag;
import dev.cyclescope.internal.records.SampleFormat;
import dev.cyclescope.internal.records.SampleLayout;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.TimeConversion;
import java.util.List;
import java.util.Optional;

/// The event that makes the hardware trace, with the bits that perf sets, and as the kernel has accepted it in
/// a trial.
final class TraceEvent {
    enum Route {
        PT,
        BTS,
        /// Sampling every branch, which the kernel does with the Branch Trace Store.
        SAMPLES
    }

    final Route route;
    /// Whether there is a buffer for each CPU, which new threads share. If not, each present thread has one.
    final boolean perCpu;

    final Kernel kernel;
    final TraceOptions options;
    final EventAttr attr;
    final EventAttr tracking;
    String filter = "";

    private final Optional<PtTerms> terms;

    private TraceEvent(Route route, Recording.Request request, int type, Optional<PtTerms> terms) {
        this.route = route;
        this.terms = terms;
        kernel = request.kernel();
        options = request.options();
        boolean followsChildren =
                request.tracesCommand() || !request.target().pids().isEmpty();
        perCpu = followsChildren && route != Route.BTS && !options.timing.equals(Optional.of(TraceOptions.Timing.NONE));
        long config = terms.map(PtTerms::config).orElse(route == Route.SAMPLES ? BtsRecords.BRANCH_EVENT : 0L);
        attr = common(new EventAttr(type, config), request)
                .userOnly(!options.kernel)
                .set(Flag.EXCLUDE_GUEST, route != Route.PT);
        attr.set(SAMPLE_TYPE, attr.get(SAMPLE_TYPE) | (route == Route.SAMPLES ? SampleLayout.ADDR : 0));
        tracking = common(new EventAttr(EventAttr.TYPE_SOFTWARE, EventAttr.SW_DUMMY), request)
                .userOnly(true)
                .set(Flag.CONTEXT_SWITCH, perCpu && route == Route.PT);
        for (Flag flag : List.of(Flag.MMAP, Flag.MMAP2, Flag.BUILD_ID, Flag.COMM, Flag.COMM_EXEC, Flag.TASK)) {
            tracking.set(flag, true);
        }
        tryOut();
    }

    /// @throws Unavailable if the machine lacks it or one of the options, or this user may not use it
    static TraceEvent of(TraceMechanism mechanism, Recording.Request request) {
        return mechanism == TraceMechanism.PT ? pt(request) : bts(request);
    }

    private static TraceEvent pt(Recording.Request request) {
        Pmu pmu = Pmu.named(request.kernel(), "intel_pt").orElseThrow(() -> absent(request.kernel()));
        var terms = new PtTerms(pmu, request.options());
        var event = new TraceEvent(Route.PT, request, pmu.type(), Optional.of(terms));
        List<String> ranges = AddressFilters.ranges(request);
        long most = terms.capability("ip_filtering") == 0 ? 0 : terms.capability("num_address_ranges");
        if (ranges.size() > most) {
            throw new Unavailable("this processor's PT can filter by " + most
                    + " ranges of addresses, and the filters need " + ranges.size());
        }
        event.filter = String.join(",", ranges);
        return event;
    }

    private static TraceEvent bts(Recording.Request request) {
        boolean hasStore = new CpuInfo(request.kernel()).has("bts");
        Optional<Pmu> pmu = Pmu.named(request.kernel(), "intel_bts");
        try {
            int type = pmu.orElseThrow(() -> hasStore
                            ? new Unavailable(
                                    "the kernel offers it only for user mode while page-table isolation is on")
                            : absent(request.kernel()))
                    .type();
            return new TraceEvent(Route.BTS, request, type, Optional.empty());
        } catch (Unavailable obstacle) {
            if (!hasStore || request.options().kernel) {
                throw obstacle;
            }
            return new TraceEvent(Route.SAMPLES, request, EventAttr.TYPE_HARDWARE, Optional.empty());
        }
    }

    private static Unavailable absent(Kernel kernel) {
        var cpu = new CpuInfo(kernel);
        if (cpu.id().map(CpuId::vendor).filter("GenuineIntel"::equals).isEmpty()) {
            return new Unavailable("only Intel's processors have it");
        }
        return new Unavailable(
                cpu.has("hypervisor")
                        ? "this virtual machine's host does not pass it on"
                        : "this processor or kernel lacks it");
    }

    private EventAttr common(EventAttr base, Recording.Request request) {
        long fields = SampleLayout.IP | SampleLayout.TID | SampleLayout.TIME | SampleLayout.IDENTIFIER;
        return base.set(SAMPLE_PERIOD, 1)
                .set(SAMPLE_TYPE, fields | (perCpu ? SampleLayout.CPU : 0))
                .set(READ_FORMAT, SampleFormat.READ_ID | SampleFormat.READ_LOST)
                .set(Flag.DISABLED, true)
                .set(Flag.INHERIT, perCpu)
                .set(Flag.ENABLE_ON_EXEC, request.tracesCommand())
                .set(Flag.SAMPLE_ID_ALL, true);
    }

    /// Kernels before 6.0 cannot count lost records, and those before 5.12 have no build ids.
    private void tryOut() {
        for (boolean isLastTry = false; ; isLastTry = true) {
            try {
                PerfEvent.onThisThread(kernel, attr, null).close();
                return;
            } catch (SystemCallException refusal) {
                if (isLastTry || refusal.errno() != Errno.EINVAL) {
                    // The BTS PMU shows kernel addresses in any case, so it takes the right to see the kernel.
                    EventAttr asked = route == Route.BTS ? attr.copy().userOnly(false) : attr;
                    throw new Unavailable(Refusal.ofOpen(kernel, asked, refusal).text());
                }
            }
            attr.set(READ_FORMAT, SampleFormat.READ_ID);
            tracking.set(READ_FORMAT, SampleFormat.READ_ID).set(Flag.BUILD_ID, false);
        }
    }

    TraceMechanism mechanism() {
        return route == Route.PT ? TraceMechanism.PT : TraceMechanism.BTS;
    }

    String name() {
        String modifier = options.kernel ? "" : "u";
        return switch (route) {
            case PT -> "intel_pt//" + modifier;
            case BTS -> "intel_bts//" + modifier;
            case SAMPLES -> "branches:" + modifier;
        };
    }

    /// Empty if the trace is in samples.
    Optional<AuxTraceInfo> info(Optional<TimeConversion> clock) {
        return route == Route.BTS
                ? Optional.of(BtsRecords.info(attr.type(), clock))
                : terms.map(pt -> pt.info(clock, perCpu, filter));
    }
}
