package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.flow.FlowEvent.Gap;
import dev.cyclescope.flow.FlowEvent.Value;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.TracedThread;
import org.jspecify.annotations.Nullable;

/// Plays the logs of one stream to a sink, in order. What depends on more than one chunk is worked out here.
final class Replay {
    private static final BranchKind[] KINDS = BranchKind.values();

    private final FlowSink sink;
    private final FlowDetail detail;
    private final Tally tally;

    private TimeScale scale = TimeScale.TICKS;
    private @Nullable TracedThread thread;
    private int bitness = 64;
    private Block[] blocks = {};
    private long[] summaries = {};
    private long[] items = {};

    private long tsc = FlowSink.NO_TIME;
    private long firstTsc = FlowSink.NO_TIME;
    /// When the stream last showed something happen, which is where a gap starts.
    private long activeTsc = FlowSink.NO_TIME;

    /// The time of the last branch that made a packet, or of the last event. Like perf, we give it to what follows.
    private long provenTime = FlowSink.NO_TIME;

    private @Nullable Cause openGap;

    Replay(FlowSink sink, FlowDetail detail, Tally tally) {
        this.sink = sink;
        this.detail = detail;
        this.tally = tally;
    }

    long tsc() {
        return tsc;
    }

    void startChunk(Chunk chunk) {
        scale = chunk.buffer().scale();
    }

    /// Plays from `index` until the log ends or another stream's turn has come, and returns where it stopped.
    ///
    /// Blocks and branches take turns by time. Calls only need each thread's own order, so they take longer turns.
    int play(Log log, int index, long untilTsc) {
        announceThread();
        tally.takenBranches += log.droppedBranches;
        log.droppedBranches = 0;
        int at = index;
        while (at < log.size) {
            at = playRuns(log, at, detail == FlowDetail.CALLS ? Long.MAX_VALUE : untilTsc);
            if (at == log.size || (log.timed && !moveClock(log.times[at], untilTsc))) {
                break;
            }
            playNote(log.note(at++));
        }
        return at;
    }

    /// Stops at a note, or at a run that is after `untilTsc`.
    private int playRuns(Log log, int index, long untilTsc) {
        int[] steps = log.steps;
        long[] values = log.values;
        long instructions = tally.instructions;
        long taken = 0;
        long time = time(tsc);
        int at = index;
        for (; at < log.size && steps[at] != Log.NOTE; at++) {
            if (log.timed) {
                tsc = Math.max(tsc, log.times[at]);
                if (tsc > untilTsc) {
                    break;
                }
                activeTsc = tsc;
                time = time(tsc);
            }
            if (detail == FlowDetail.CALLS) {
                instructions += log.dropped[at];
            }
            long summary = summaries[steps[at]];
            if (Runs.itemWords(summary) != 0) {
                playItems(summary, values[at], instructions, time);
            }
            if (log.timed && Runs.madePacket(summary)) {
                provenTime = time;
            }
            instructions += Runs.instructions(summary);
            taken += Runs.takenBranches(summary);
        }
        tally.instructions = instructions;
        tally.takenBranches += taken;
        return at;
    }

    private boolean moveClock(long to, long untilTsc) {
        if (tsc == FlowSink.NO_TIME) {
            firstTsc = activeTsc = to;
        }
        tsc = Math.max(tsc, to);
        return tsc <= untilTsc;
    }

    private void playItems(long summary, long reached, long instructions, long time) {
        int first = Runs.firstItem(summary);
        int end = first + Runs.itemWords(summary);
        if (detail == FlowDetail.BLOCKS) {
            playBlocks(first, end, time);
            return;
        }
        int item = first;
        do {
            long to = items[item + 1];
            int facts = (int) items[item + 2];
            sink.branch(
                    KINDS[facts & 0xff],
                    items[item],
                    to == Runs.OPEN_END ? reached : to,
                    instructions + (facts >>> 8),
                    timeOf(items[item + 2], time));
            item += Runs.BRANCH_WORDS;
        } while (item < end);
    }

    private void playBlocks(int first, int end, long time) {
        for (int item = first; item < end; item++) {
            Block block = blocks[(int) items[item]];
            sink.block(block.first(), block.last(), block.instructions(), timeOf(items[item], time));
        }
    }

    private long timeOf(long item, long packetTime) {
        return packetTime != FlowSink.NO_TIME && (item & Runs.EARLY) != 0 ? provenTime : packetTime;
    }

    private void playNote(Object note) {
        switch (note) {
            case Log.Context(TracedThread now, Graph graph) -> {
                blocks = graph.blocks.byNumber();
                summaries = graph.runs.summaries();
                items = graph.runs.items();
                thread = now;
                bitness = graph.bitness;
                announceThread();
            }
            case Log.Transfer(BranchKind kind, long from, long to) -> {
                showActivity();
                sink.branch(kind, from, to, tally.instructions, time(tsc));
            }
            case Log.Break(Cause cause, long endTsc) -> playBreak(cause, endTsc);
            case Log.Tick tick -> activeTsc = tick == Log.Tick.ACTIVITY ? tsc : activeTsc;
            case Log.Marker(long ip) -> tally.startEmulatedValue(ip);
            case Log.Bit bit -> tally.addEmulatedBit(bit.ordinal()).ifPresent(this::playEvent);
            default -> playEvent((FlowEvent) note);
        }
    }

    private void playBreak(Cause cause, long endTsc) {
        showActivity();
        playEvent(new Gap(cause, 0, 0));
        if (endTsc != FlowSink.NO_TIME) {
            moveClock(endTsc, Long.MAX_VALUE);
        }
        showActivity();
    }

    private void playEvent(FlowEvent event) {
        if (event instanceof Gap gap) {
            openGap = openGap == null ? gap.cause() : openGap;
            tally.add(gap);
            provenTime = Math.max(provenTime, time(activeTsc));
            sink.event(gap, tally.instructions, provenTime);
            return;
        }
        if (event instanceof Value) {
            tally.values++;
            showActivity();
        }
        provenTime = time(tsc);
        sink.event(event, tally.instructions, provenTime);
    }

    private void showActivity() {
        if (openGap == Cause.NOT_RECORDED) {
            tally.span -= time(tsc) - time(activeTsc);
        } else if (openGap != null) {
            tally.lostTime += time(tsc) - time(activeTsc);
        }
        openGap = null;
        activeTsc = tsc;
        provenTime = time(tsc);
    }

    @SuppressWarnings("ReferenceEquality") // There is one object for each state of a thread.
    private void announceThread() {
        if (thread != null && thread != tally.thread) {
            tally.thread = thread;
            sink.thread(thread, tally.instructions);
        }
        if (thread != null && bitness != tally.bitness) {
            tally.bitness = bitness;
            sink.bitness(bitness);
        }
    }

    void finish() {
        showActivity();
        tally.timed |= tsc != FlowSink.NO_TIME;
        tally.span += time(tsc) - time(firstTsc);
    }

    private long time(long ticks) {
        return ticks == FlowSink.NO_TIME ? FlowSink.NO_TIME : scale.time(ticks);
    }
}
