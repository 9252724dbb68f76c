package dev.cyclescope.internal.pt;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.FunctionCounts;
import dev.cyclescope.internal.threads.Parallel;
import dev.cyclescope.pt.BlockCounts;
import dev.cyclescope.pt.PtConfig;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/// One pass over a trace: chunks are walked ahead on worker threads, and their logs played in order on the caller's.
public final class Schedule {
    /// A worker gives up on a chunk with this many entries, and the caller walks it a little at a time instead.
    private static final int MAX_WAITING_ENTRIES = 2 << 20;

    private final PtConfig config;
    private final FlowDetail detail;
    private final int threads;
    private final @Nullable RunCounter counter;
    private final Tally tally = new Tally();
    private final List<Job> jobs = new ArrayList<>();
    private final Queue<Log> spareLogs = new ConcurrentLinkedQueue<>();
    private final Map<Thread, Graphs> graphs = new ConcurrentHashMap<>();

    private static final class Job {
        final Chunk chunk;
        long tsc;
        int number;

        @Nullable
        CompletableFuture<@Nullable Log> log;

        boolean submitted;

        Job(Chunk chunk) {
            this.chunk = chunk;
        }
    }

    private Schedule(PtConfig config, FlowDetail detail, int threads, @Nullable RunCounter counter) {
        this.config = config;
        this.detail = detail;
        this.threads = threads;
        this.counter = counter;
    }

    public static FlowTotals play(Input input, FlowDetail detail, int threads, FlowSink sink) {
        var schedule = new Schedule(input.config(), detail, threads, null);
        schedule.run(input.buffers(), sink);
        return schedule.tally.totals();
    }

    public static BlockCounts count(Input input, int threads) {
        var counter = new BlockCounter();
        var schedule = new Schedule(input.config(), FlowDetail.BLOCKS, threads, counter);
        schedule.run(input.buffers(), new FlowSink() {});
        schedule.graphs.values().forEach(Graphs::retire);
        return counter.result(schedule.tally);
    }

    public static FunctionCounts countFunctions(Input input, int threads) {
        var counter = new FunctionCounter();
        var schedule = new Schedule(input.config(), FlowDetail.FUNCTIONS, threads, counter);
        schedule.run(input.buffers(), counter);
        schedule.graphs.values().forEach(Graphs::retire);
        return counter.result(
                schedule.tally,
                input.buffers().isEmpty()
                        ? TimeScale.TICKS
                        : input.buffers().getFirst().scale());
    }

    private void run(List<TraceBuffer> buffers, FlowSink sink) {
        var ready = new PriorityQueue<>(plan(buffers, sink));
        try (var workers = Executors.newFixedThreadPool(
                workerCount(),
                Thread.ofPlatform().name("pt-decoder-", 0).daemon().factory())) {
            Executor ahead = threads > 1 && jobs.size() > 1 ? workers : null;
            for (Cursor cursor = ready.poll(); cursor != null; cursor = ready.poll()) {
                Cursor rival = ready.peek();
                if (cursor.play(rival == null ? Long.MAX_VALUE : rival.tsc(), ahead)) {
                    ready.add(cursor);
                }
            }
        }
    }

    /// The caller's thread is one of those asked for, unless it has nothing to play.
    private int workerCount() {
        return counter != null ? threads : Math.max(1, threads - 1);
    }

    /// Splits the buffers, and numbers the chunks in the order that they will be needed.
    private List<Cursor> plan(List<TraceBuffer> buffers, FlowSink sink) {
        var cursors = new LinkedHashMap<Integer, Cursor>();
        boolean several = buffers.stream().anyMatch(buffer -> buffer.stream() != buffers.getFirst().stream());
        for (TraceBuffer buffer : buffers) {
            Cursor cursor = cursors.computeIfAbsent(buffer.stream(), _ -> new Cursor(cursors.size(), sink));
            for (Chunk chunk : Chunk.split(buffer, config)) {
                var job = new Job(chunk);
                Job before = cursor.waiting.peekLast();
                job.tsc = Math.max(
                        several ? chunk.firstTsc(config) : FlowSink.NO_TIME,
                        before == null ? FlowSink.NO_TIME : before.tsc);
                cursor.waiting.add(job);
            }
        }
        cursors.values().forEach(cursor -> jobs.addAll(cursor.waiting));
        jobs.sort(Comparator.comparingLong(job -> job.tsc));
        for (int number = 0; number < jobs.size(); number++) {
            jobs.get(number).number = number;
        }
        return List.copyOf(cursors.values());
    }

    /// Returns null if the chunk's log is too long to keep whole.
    private @Nullable Log awaitLog(Job job, Executor workers) {
        for (Job coming : jobs.subList(job.number, Math.min(jobs.size(), job.number + 4 * threads))) {
            if (!coming.submitted) {
                coming.submitted = true;
                coming.log = CompletableFuture.supplyAsync(() -> walkWhole(coming.chunk), workers);
            }
        }
        try {
            return Parallel.<@Nullable Log>join(requireNonNull(job.log));
        } finally {
            job.log = null;
        }
    }

    private @Nullable Log walkWhole(Chunk chunk) {
        Log log = emptyLog();
        Walker walker = walker(chunk, log);
        while (advance(walker, log)) {
            if (log.size > MAX_WAITING_ENTRIES && counter == null) {
                return null;
            }
        }
        return log;
    }

    private Log emptyLog() {
        Log log = Objects.requireNonNullElseGet(spareLogs.poll(), Log::new);
        log.clear();
        return log;
    }

    private Walker walker(Chunk chunk, Log log) {
        Graphs own = graphs.computeIfAbsent(
                Thread.currentThread(),
                _ -> new Graphs(
                        detail,
                        Runtime.getRuntime().maxMemory() / 2 / threads,
                        counter == null ? _ -> {} : counter::harvest));
        return new Walker(chunk, config, !(counter instanceof BlockCounter), own, log);
    }

    private boolean advance(Walker walker, Log log) {
        int start = log.size;
        boolean more = walker.advance();
        if (counter != null) {
            counter.absorb(log, start);
        } else if (detail == FlowDetail.CALLS) {
            CallSieve.sift(log, start);
        }
        return more;
    }

    /// A place in one stream.
    private final class Cursor implements Comparable<Cursor> {
        final Deque<Job> waiting = new ArrayDeque<>();
        private final int number;
        private final Replay replay;
        private @Nullable Log log;
        private @Nullable Walker walker;
        private int index;

        Cursor(int number, FlowSink sink) {
            this.number = number;
            replay = new Replay(sink, detail, tally);
        }

        long tsc() {
            return log == null ? Math.max(replay.tsc(), waiting.element().tsc) : replay.tsc();
        }

        /// Returns false at the end of the stream.
        boolean play(long untilTsc, @Nullable Executor workers) {
            Log current = log == null ? open(waiting.remove(), workers) : log;
            log = current;
            while ((index = replay.play(current, index, untilTsc)) == current.size && walker != null) {
                current.clear();
                index = 0;
                walker = advance(walker, current) ? walker : null;
            }
            if (index == current.size) {
                spareLogs.add(current);
                log = null;
            }
            if (log == null && waiting.isEmpty()) {
                replay.finish();
                return false;
            }
            return true;
        }

        private Log open(Job job, @Nullable Executor workers) {
            replay.startChunk(job.chunk);
            index = 0;
            Log opened = workers == null ? null : awaitLog(job, workers);
            if (opened == null) {
                opened = emptyLog();
                walker = walker(job.chunk, opened);
            }
            return opened;
        }

        @Override
        public int compareTo(Cursor other) {
            return tsc() != other.tsc() ? Long.compare(tsc(), other.tsc()) : Integer.compare(number, other.number);
        }
    }
}
