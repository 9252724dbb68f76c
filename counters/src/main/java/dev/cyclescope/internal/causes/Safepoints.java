package dev.cyclescope.internal.causes;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.internal.linux.Memory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/// Sees the JVM's pauses in its own counters.
///
/// `sun.rt.safepoints` rises before the threads stop, so it often does in an earlier iteration than the slow one.
/// The sync time rises while they are stopped, and the total time just after they have been let go.
final class Safepoints {
    static final long UNFINISHED = Long.MAX_VALUE;

    private static final int MOST_COLLECTORS = 4;
    private static final int MOST_KINDS = 64;
    /// ZGC and Shenandoah pause at least this often in one cycle.
    private static final int PAUSES_IN_A_CYCLE = 3;

    private final long syncTimeAddress;
    private final long totalTimeAddress;
    private final long lastCauseAddress;
    private final long[] pauseCountAddresses = new long[MOST_COLLECTORS];
    private final long[] pauseCounts = new long[MOST_COLLECTORS];
    private final String[] collectors = new String[MOST_COLLECTORS];
    private final boolean concurrent;
    private final long[] kindHashes = new long[MOST_KINDS];
    private final List<String> kinds = new CopyOnWriteArrayList<>(List.of("a JVM pause other than GC"));
    private long syncTime;

    private Safepoints(Map<String, Long> counters) {
        syncTimeAddress = requireNonNull(counters.get("sun.rt.safepointSyncTime"));
        totalTimeAddress = requireNonNull(counters.get("sun.rt.safepointTime"));
        lastCauseAddress = requireNonNull(counters.get("sun.gc.lastCause"));
        for (int i = 0; i < MOST_COLLECTORS; i++) {
            pauseCountAddresses[i] = counters.getOrDefault("sun.gc.collector." + i + ".invocations", 0L);
            Long name = counters.get("sun.gc.collector." + i + ".name");
            collectors[i] = name == null ? "" : Memory.getString(name);
        }
        concurrent = collectors[0].startsWith("Z") || collectors[0].startsWith("Shenandoah");
    }

    static Optional<Safepoints> find() {
        Map<String, Long> counters = JvmCounters.find();
        return counters.isEmpty() ? Optional.empty() : Optional.of(new Safepoints(counters));
    }

    long syncTimeAddress() {
        return syncTimeAddress;
    }

    long totalTimeAddress() {
        return totalTimeAddress;
    }

    /// Forgets the collections between iterations.
    void catchUp() {
        if (Memory.getLong(syncTimeAddress) != syncTime) {
            countPauses(null);
        }
    }

    /// The arguments are the rises of the two times, which HotSpot keeps in nanoseconds on Linux.
    void read(long syncNanos, long totalNanos, Row row) {
        row.set(Sign.SAFEPOINT_NANOS, totalNanos < syncNanos ? UNFINISHED : totalNanos);
        countPauses(row);
    }

    private void countPauses(@Nullable Row row) {
        syncTime = Memory.getLong(syncTimeAddress);
        for (int i = 0; i < MOST_COLLECTORS; i++) {
            long count = pauseCountAddresses[i] == 0 ? 0 : Memory.getLong(pauseCountAddresses[i]);
            if (row != null && count != pauseCounts[i]) {
                row.set(Sign.SAFEPOINT_KIND, kind(i));
                row.add(Sign.GC_CYCLE, concurrent && count - pauseCounts[i] >= PAUSES_IN_A_CYCLE ? 1 : 0);
            }
            pauseCounts[i] = count;
        }
    }

    /// Allocates only the first time that it meets a collector with a cause.
    private int kind(int collector) {
        long hash = collector + 1L;
        for (long at = lastCauseAddress; Memory.getByte(at) != 0; at++) {
            hash = hash * 31 + Memory.getByte(at);
        }
        for (int kind = 1; kind < kinds.size(); kind++) {
            if (kindHashes[kind] == hash || kind == MOST_KINDS - 1) {
                return kind;
            }
        }
        String cause = Memory.getString(lastCauseAddress);
        kindHashes[kinds.size()] = hash;
        kinds.add(collectors[collector] + (cause.equals("No GC") ? "" : " (" + cause + ")"));
        return kinds.size() - 1;
    }

    /// For any thread.
    String name(long kind) {
        return kinds.get((int) kind);
    }
}
