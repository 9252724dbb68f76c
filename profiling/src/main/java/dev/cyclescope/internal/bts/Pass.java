package dev.cyclescope.internal.bts;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.internal.flow.RecordedThreads;
import dev.cyclescope.internal.pt.Blocks;
import dev.cyclescope.internal.pt.Tally;
import dev.cyclescope.perfdata.AuxBuffer;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.perfdata.SideBand;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/// One pass over the branches of a recording, whether they are in AUX areas or in samples.
public final class Pass {
    /// JIT code makes a new space with every change, and old ones do not come back.
    private static final int MOST_SPACES = 16;

    private static final long GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15L;

    private final PerfData data;
    private final RecordedEvent event;
    private final RecordedThreads threads;
    private final FlowSink sink;
    private final boolean givesBlocks;
    private final Tally tally = new Tally();
    private final Map<Integer, Walker> walkers = new HashMap<>();
    private final LinkedHashMap<CodeSpace, Blocks> spaces = new LinkedHashMap<>(MOST_SPACES, 1, true);

    public Pass(PerfData data, RecordedEvent event, RecordedThreads threads, FlowSink sink, boolean givesBlocks) {
        this.data = data;
        this.event = event;
        this.threads = threads;
        this.sink = sink;
        this.givesBlocks = givesBlocks;
    }

    @SuppressWarnings("ReferenceEquality") // There is one object for each state of a thread.
    private Walker walkerOf(int tid, int cpu, long time) {
        TracedThread thread = threads.thread(tid, cpu, time);
        Blocks blocks = spaces.computeIfAbsent(thread.code(), code -> new Blocks(code, Long.SIZE, false));
        if (spaces.size() > MOST_SPACES) {
            spaces.pollFirstEntry();
        }
        if (thread != tally.thread) {
            tally.thread = thread;
            sink.thread(thread, tally.instructions);
        }
        Walker walker = walkers.computeIfAbsent(
                tid >= 0 ? tid : ~cpu, _ -> new Walker(blocks, sink, tally, givesBlocks, event.excludesKernel()));
        walker.blocks = blocks;
        return walker;
    }

    public FlowTotals ofSamples() {
        for (Records record = data.recordsByTime(); record.next(); ) {
            if (record.isSample() && record.event().equals(event)) {
                Walker walker = walkerOf(record.tid(), record.cpu(), record.time());
                walker.offsetBytes = record.offset();
                walker.record(record.sample().ip(), record.sample().get(SampleField.ADDR), 0);
            } else if (!record.isSample() && record.sideBand() instanceof SideBand.Lost) {
                walkerOf(record.tid(), record.cpu(), record.time()).gap(Cause.LOST_DATA);
            }
        }
        return tally.totals();
    }

    public FlowTotals ofAuxAreas(AuxTraceInfo info) {
        Map<Integer, NavigableSet<Long>> losses = losses();
        var previous = new HashMap<Integer, MemorySegment>();
        for (AuxBuffer piece : data.auxBuffers()) {
            long time = BtsRecords.clock(info)
                    .map(clock -> clock.toNanos(piece.reference()))
                    .orElse((long) Records.ABSENT);
            Walker walker = walkerOf(piece.tid(), piece.cpu(), time);
            MemorySegment before = previous.put(piece.index(), piece.data());
            long start = 0;
            if (before != null && BtsRecords.holdsSnapshots(info)) {
                start = overlap(before, piece.data());
                if (start == 0) {
                    walker.gap(Cause.NOT_RECORDED);
                }
            }
            play(piece, start, walker, losses.getOrDefault(piece.tid(), new TreeSet<>()));
        }
        losses.forEach((tid, left) ->
                left.forEach(_ -> walkerOf(tid, -1, Records.ABSENT).gap(Cause.LOST_DATA)));
        return tally.totals();
    }

    /// For each thread, the places in its area after which branches were lost.
    private Map<Integer, NavigableSet<Long>> losses() {
        var losses = new HashMap<Integer, NavigableSet<Long>>();
        for (Records record = data.sideBandByTime(); record.next(); ) {
            if (record.sideBand() instanceof SideBand.Aux aux && aux.truncated()) {
                losses.computeIfAbsent(record.tid(), _ -> new TreeSet<>()).add(aux.offset() + aux.size());
            }
        }
        return losses;
    }

    private static void play(AuxBuffer piece, long start, Walker walker, NavigableSet<Long> losses) {
        MemorySegment records = piece.data();
        long nextLoss = losses.isEmpty() ? Long.MAX_VALUE : losses.first();
        for (long at = start; at + BtsRecords.BYTES <= records.byteSize(); ) {
            long from = records.get(JAVA_LONG_UNALIGNED, at);
            long to = records.get(JAVA_LONG_UNALIGNED, at + Long.BYTES);
            long flags = records.get(JAVA_LONG_UNALIGNED, at + 2 * Long.BYTES);
            // The end of an area has room for no record, so what perf copies across it is out of step by some zeros.
            if (from == 0 && (flags >>> 16) != 0) {
                at += Long.BYTES;
                continue;
            }
            walker.offsetBytes = piece.offset() + at;
            if (walker.offsetBytes >= nextLoss) {
                walker.gap(Cause.LOST_DATA);
                losses.headSet(walker.offsetBytes, true).clear();
                nextLoss = losses.isEmpty() ? Long.MAX_VALUE : losses.first();
            }
            walker.record(from, to, flags);
            at += BtsRecords.BYTES;
        }
    }

    /// How many bytes at the start of a snapshot repeat the end of the one before. Both hashes are polynomials.
    private static long overlap(MemorySegment before, MemorySegment after) {
        long longest = 0;
        long end = 0;
        long beginning = 0;
        long power = 1;
        for (long bytes = Long.BYTES; bytes <= Math.min(before.byteSize(), after.byteSize()); bytes += Long.BYTES) {
            end += power * before.get(JAVA_LONG_UNALIGNED, before.byteSize() - bytes);
            beginning = beginning * GOLDEN_RATIO + after.get(JAVA_LONG_UNALIGNED, bytes - Long.BYTES);
            power *= GOLDEN_RATIO;
            longest = end == beginning && bytes >= BtsRecords.BYTES ? bytes : longest;
        }
        return before.asSlice(before.byteSize() - longest).mismatch(after.asSlice(0, longest)) < 0 ? longest : 0;
    }
}
