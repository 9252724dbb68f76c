package dev.cyclescope.internal.tracing;

import dev.cyclescope.perfdata.SideBand;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/// Copies the generated code of traced processes again and again, since nothing tells when it changes.
public final class CodeWatch {
    private static final long LEAST_PAUSE_NANOS = 20_000_000;
    /// Looking takes at most this part of one CPU.
    private static final int PAUSE_PER_WORK = 10;
    /// A decoder notices the time at each interrupt, and the timer's are at most this far apart. Times are
    /// rounded to it too, since a decoder starts afresh at each.
    private static final long GRAIN_NANOS = 10_000_000;

    private static final long LARGEST_AREA_BYTES = 2L << 30;

    private static final class Watched {
        List<CodeArea> areas = List.of();
        long lastLook;
    }

    private final Map<Integer, Watched> processes = new ConcurrentHashMap<>();
    private final CodeLog log = new CodeLog();
    private final ByteBuffer chunk = ByteBuffer.allocate(1 << 20);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final LongSupplier clock;
    private final boolean strict;
    private final Set<String> notes;

    /// @param clock gives the time of records now
    /// @param strict whether code counts as known only between two looks that agree. A list of branches needs
    ///     no such care, since the wrong code cannot lead it astray.
    public CodeWatch(LongSupplier clock, boolean strict, Set<String> notes) {
        this.clock = clock;
        this.strict = strict;
        this.notes = notes;
    }

    public void notice(SideBand record) {
        if (record instanceof SideBand.Mmap map && map.executable() && CodeArea.isInNoFile(map.path())) {
            processes.computeIfAbsent(map.pid(), _ -> new Watched());
        } else if (record instanceof SideBand.Fork fork && processes.containsKey(fork.parentPid())) {
            processes.computeIfAbsent(fork.pid(), _ -> new Watched());
        }
    }

    /// Takes the first look, which must come before the trace, and goes on looking on a thread of its own.
    public void start() {
        lookAtAll(() -> 0);
        Thread.ofPlatform().daemon().name("cyclescope-code").start(() -> {
            try {
                for (long work = 0;
                        !stopped.await(Math.max(LEAST_PAUSE_NANOS, PAUSE_PER_WORK * work), TimeUnit.NANOSECONDS); ) {
                    long began = System.nanoTime();
                    lookAtAll(clock);
                    work = System.nanoTime() - began;
                }
            } catch (InterruptedException _) {
                // The last look is still to come.
            }
        });
    }

    /// Once it has returned, the clock is no longer used.
    public synchronized void stop() {
        stopped.countDown();
    }

    /// Takes the last look, which must come after the trace.
    public synchronized CodeLog finish() {
        lookAtAll(clock);
        stop();
        if (log.isFull()) {
            notes.add("generated code changed so much that the later part was not saved");
        }
        return log;
    }

    private synchronized void lookAtAll(LongSupplier time) {
        if (stopped.getCount() > 0) {
            processes.entrySet().removeIf(process -> !look(process.getKey(), process.getValue(), time));
        }
    }

    /// Returns whether it is still there.
    private boolean look(int pid, Watched process, LongSupplier time) {
        long began = time.getAsLong();
        long sureUntil = strict ? Math.max(1, (process.lastLook / GRAIN_NANOS - 1) * GRAIN_NANOS) : process.lastLook;
        List<CodeArea> areas = CodeArea.of(pid).stream()
                .filter(area -> area.isInNoFile() && area.end() - area.start() <= LARGEST_AREA_BYTES)
                .toList();
        for (CodeArea old : strict ? process.areas : List.<CodeArea>of()) {
            if (areas.stream().noneMatch(area -> area.start() <= old.start() && old.end() <= area.end())) {
                log.forget(pid, old.start(), old.end(), sureUntil);
            }
        }
        try (var memory = new ProcessMemory(pid)) {
            for (CodeArea area : areas) {
                if (!copy(
                                pid,
                                memory,
                                area,
                                sureUntil,
                                () -> strict ? Math.ceilDiv(time.getAsLong(), GRAIN_NANOS) * GRAIN_NANOS : sureUntil)
                        && strict) {
                    log.forget(pid, area.start(), area.end(), sureUntil);
                }
            }
        } catch (IOException _) {
            if (!areas.isEmpty() && !CodeArea.of(pid).isEmpty()) {
                notes.add("the generated code of process " + pid + " was not saved, since this user may not debug it");
            }
            log.forget(pid, 0, strict ? Long.MAX_VALUE : 0, sureUntil);
            return false;
        }
        process.areas = areas;
        process.lastLook = began;
        return true;
    }

    /// Returns false if some of it has gone meanwhile.
    private boolean copy(int pid, ProcessMemory memory, CodeArea area, long sureUntil, LongSupplier time) {
        for (long address = area.start(); address < area.end(); address += chunk.capacity()) {
            int wanted = (int) Math.min(chunk.capacity(), area.end() - address);
            if (memory.read(address, chunk.clear().limit(wanted)) < wanted) {
                return false;
            }
            long now = time.getAsLong();
            for (int offset = 0; offset < wanted; offset += CodeLog.PAGE_BYTES) {
                log.page(pid, address + offset, chunk.array(), offset, sureUntil, now);
            }
        }
        return true;
    }
}
