package dev.cyclescope.bts;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.flow.CodeImages;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.Trace;
import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.bts.Pass;
import dev.cyclescope.internal.flow.RecordedThreads;
import dev.cyclescope.internal.flow.SavedCode;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.symbols.SymbolOptions;
import dev.cyclescope.symbols.Symbols;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// Reads a recording of every taken branch: from the `intel_bts` PMU, from sampling each branch, or from stepping.
///
/// ```java
/// try (var data = PerfData.open(Path.of("perf.data"))) {
///     long taken = BtsDecoder.of(data).branches(new FlowSink() {}).takenBranches();
/// }
/// ```
/// Such a recording has no times. Each thread's branches are in order, but threads take turns in long stretches.
public final class BtsDecoder implements Trace {
    private final PerfData data;
    private final RecordedEvent event;
    private final Symbols symbols;
    private final CodeSpace extraCode;
    private final RecordedThreads threads;

    private BtsDecoder(PerfData data, RecordedEvent event, SymbolOptions options, CodeSpace extraCode) {
        this.data = data;
        this.event = event;
        this.extraCode = extraCode;
        symbols = Symbols.of(data, options);
        threads = new RecordedThreads(symbols, new SavedCode(data), extraCode, List.of(), true);
    }

    public static boolean holdsTrace(PerfData data) {
        return eventOf(data).isPresent();
    }

    private static Optional<AuxTraceInfo> infoOf(PerfData data) {
        return data.auxTraceInfo()
                .filter(info ->
                        info.type() == AuxTraceInfo.INTEL_BTS && !info.words().isEmpty());
    }

    private static Optional<RecordedEvent> eventOf(PerfData data) {
        Optional<AuxTraceInfo> info = infoOf(data);
        return data.events().stream()
                .filter(event ->
                        info.isPresent() ? event.type() == info.get().words().getFirst() : isEveryBranch(event))
                .findFirst();
    }

    /// The kernel serves such an event from the Branch Trace Store.
    private static boolean isEveryBranch(RecordedEvent event) {
        return event.type() == EventAttr.TYPE_HARDWARE
                && (int) event.config() == BtsRecords.BRANCH_EVENT
                && event.samplePeriod() == 1
                && !event.usesFrequency()
                && event.has(SampleField.ADDR);
    }

    /// The recording must stay open while the decoder is used.
    public static BtsDecoder of(PerfData data) {
        return of(data, SymbolOptions.DEFAULT, new CodeImages().build(SymbolOptions.DEFAULT));
    }

    /// @param extraCode is seen in every process, before its own mappings: a copy of the kernel's code, say
    public static BtsDecoder of(PerfData data, SymbolOptions options, CodeSpace extraCode) {
        RecordedEvent event =
                eventOf(data).orElseThrow(() -> new CyclescopeException(data.name() + " holds no list of branches"));
        return new BtsDecoder(data, event, options, extraCode);
    }

    @Override
    public String mechanism() {
        return event.type() == BtsRecords.STEPPING_TYPE ? "stepping" : "Intel BTS";
    }

    @Override
    public Clock clock() {
        return Clock.NONE;
    }

    @Override
    public FlowTotals blocks(FlowSink sink) {
        return play(new Pass(data, event, threads, sink, true));
    }

    @Override
    public FlowTotals branches(FlowSink sink) {
        return play(new Pass(data, event, threads, sink, false));
    }

    private FlowTotals play(Pass pass) {
        return infoOf(data).map(pass::ofAuxAreas).orElseGet(pass::ofSamples);
    }

    @Override
    public List<String> warnings() {
        return Stream.concat(symbols.warnings().stream(), extraCode.warnings().stream())
                .toList();
    }
}
