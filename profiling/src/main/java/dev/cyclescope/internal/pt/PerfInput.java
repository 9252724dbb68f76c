package dev.cyclescope.internal.pt;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.internal.flow.RecordedThreads;
import dev.cyclescope.internal.flow.SavedCode;
import dev.cyclescope.perfdata.AuxBuffer;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.perfdata.TimeConversion;
import dev.cyclescope.symbols.SymbolOptions;
import dev.cyclescope.symbols.Symbols;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Finds the buffers in a perf.data file.
public final class PerfInput {
    /// perf pads each piece to a multiple of 8 bytes.
    private static final int MAX_PADDING = 7;

    private final PerfSetup setup;
    private final TimeScale scale;
    private final RecordedThreads threads;
    /// By CPU, or by the complement of a tid: the places in the AUX area after which trace was lost.
    private final Map<Integer, NavigableSet<Long>> losses = new HashMap<>();

    private final List<TraceBuffer> recorded = new ArrayList<>();

    private PerfInput(PerfSetup setup, RecordedThreads threads) {
        this.setup = setup;
        this.threads = threads;
        scale = setup.scale();
    }

    public static Input of(PerfData data, AuxTraceInfo info, SymbolOptions options, CodeSpace extraCode) {
        var setup = new PerfSetup(data, info);
        Symbols symbols = Symbols.of(data, options);
        var input = new PerfInput(
                setup,
                new RecordedThreads(symbols, new SavedCode(data), extraCode, setup.filters(), setup.sharesClock()));
        input.readSideBand(data);
        input.readPieces(data);
        input.readSamples(data);
        return new Input(
                setup.config(),
                input.recorded,
                Overlaps.removeFrom(input.recorded),
                () -> Stream.concat(symbols.warnings().stream(), extraCode.warnings().stream())
                        .toList());
    }

    private static int owner(int cpu, int tid) {
        return cpu >= 0 ? cpu : ~tid;
    }

    private void readSideBand(PerfData data) {
        for (Records record = data.sideBandByTime(); record.next(); ) {
            SideBand content = record.sideBand();
            threads.add(record, content);
            if (content instanceof SideBand.Aux aux && aux.truncated()) {
                for (int owner : new int[] {owner(record.cpu(), record.tid()), owner(-1, record.tid())}) {
                    losses.computeIfAbsent(owner, _ -> new TreeSet<>()).add(aux.offset() + aux.size());
                }
            }
        }
    }

    private void readPieces(PerfData data) {
        var areas = new LinkedHashMap<Integer, List<AuxBuffer>>();
        for (AuxBuffer piece : data.auxBuffers()) {
            areas.computeIfAbsent(piece.index(), _ -> new ArrayList<>()).add(piece);
        }
        for (List<AuxBuffer> pieces : areas.values()) {
            if (setup.holdsSnapshots()) {
                pieces.forEach(piece ->
                        add(piece, List.of(piece.data()), piece.equals(pieces.getFirst()) ? null : Cause.NOT_RECORDED));
            } else {
                join(pieces);
            }
        }
    }

    /// Pieces can end anywhere, even within a packet, so they are joined wherever nothing was lost between them.
    private void join(List<AuxBuffer> pieces) {
        AuxBuffer first = pieces.getFirst();
        NavigableSet<Long> lost = losses.getOrDefault(owner(first.cpu(), first.tid()), new TreeSet<>());
        var parts = new ArrayList<MemorySegment>();
        Cause gap = null;
        for (int i = 0; i < pieces.size(); i++) {
            AuxBuffer piece = pieces.get(i);
            long size = piece.data().byteSize();
            long distance = i + 1 < pieces.size() ? pieces.get(i + 1).offset() - piece.offset() : size;
            size = distance > 0 && distance < size && distance >= size - MAX_PADDING ? distance : size;
            long from = 0;
            for (long loss : lost.tailSet(piece.offset(), false)) {
                long to = loss - piece.offset();
                if (to < 0 || to > size) {
                    break;
                }
                parts.add(piece.data().asSlice(from, to - from));
                gap = cut(first, parts, gap);
                from = to;
            }
            parts.add(piece.data().asSlice(from, size - from));
            if (distance > size && from < size) {
                gap = cut(first, parts, gap);
            }
        }
        add(first, parts, gap);
    }

    private Cause cut(AuxBuffer origin, List<MemorySegment> parts, @Nullable Cause gapBefore) {
        add(origin, parts, gapBefore);
        parts.clear();
        return Cause.LOST_DATA;
    }

    private void add(AuxBuffer origin, List<MemorySegment> parts, @Nullable Cause gapBefore) {
        recorded.add(new TraceBuffer(
                origin.index(),
                new TraceBytes(parts),
                scale.near(origin.reference()),
                threads.of(origin.cpu(), origin.tid()),
                gapBefore));
    }

    private void readSamples(PerfData data) {
        if (data.events().stream().noneMatch(event -> event.has(SampleField.AUX))) {
            return;
        }
        var streams = new HashMap<Integer, Integer>();
        for (Records record = data.records(); record.next(); ) {
            if (record.isSample()
                    && record.event().has(SampleField.AUX)
                    && record.sample().aux().byteSize() > 0) {
                int owner = owner(record.cpu(), record.tid());
                Cause gap = streams.putIfAbsent(owner, ~streams.size()) == null ? null : Cause.NOT_RECORDED;
                MemorySegment bytes = record.sample().aux();
                add(
                        new AuxBuffer(
                                0,
                                tscNear(record.time()),
                                requireNonNull(streams.get(owner)),
                                record.tid(),
                                record.cpu(),
                                bytes),
                        List.of(bytes),
                        gap);
            }
        }
    }

    private long tscNear(long time) {
        TimeConversion conversion = scale.conversion();
        return time < 0 || !setup.sharesClock()
                ? 0
                : (long) Math.scalb(
                        (double) (time - conversion.zero()) / (double) conversion.multiplier(), conversion.shift());
    }
}
