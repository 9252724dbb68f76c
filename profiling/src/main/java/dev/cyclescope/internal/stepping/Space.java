package dev.cyclescope.internal.stepping;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.TracedFunction;
import dev.cyclescope.internal.tracing.CodeArea;
import dev.cyclescope.internal.tracing.ProcessMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/// The code of one stepped process, from one exec to the next.
final class Space implements CodeSpace, AutoCloseable {
    final int pid;
    /// Where the chosen function begins.
    long[] entries = {};

    int threads;
    /// A thread that is stopped now. The main thread's files in `/proc` are empty if it has ended first.
    int stoppedTid;

    private final Journal journal;
    private final ProcessMemory memory;
    private final Long2ObjectHashMap<Stretch> stretches = new Long2ObjectHashMap<>();
    private final ByteBuffer word = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private List<CodeArea> areas = List.of();

    Space(int pid, int tid, Journal journal) {
        this.pid = pid;
        this.journal = journal;
        stoppedTid = tid;
        try {
            memory = new ProcessMemory(tid);
        } catch (IOException failure) {
            throw new CyclescopeException("may not read the memory of process " + pid, failure);
        }
    }

    List<CodeArea> areas() {
        return areas;
    }

    /// Looks at the mappings again, and returns whether they have changed.
    boolean refresh() {
        List<CodeArea> now = CodeArea.of(stoppedTid);
        if (now.equals(areas) || now.isEmpty()) {
            return false;
        }
        var before = new HashSet<>(areas);
        now.stream().filter(area -> !before.remove(area)).forEach(area -> journal.mapped(pid, stoppedTid, area));
        stretches
                .values()
                .removeIf(stretch ->
                        !stretch.end.isCode() || before.stream().anyMatch(area -> area.contains(stretch.first)));
        areas = now;
        return true;
    }

    /// The code that is about to run at `ip`.
    Stretch current(long ip) {
        Stretch known = stretches.get(ip);
        if (known != null && isIntact(known)) {
            return known;
        }
        if (areaAt(ip) == null) {
            refresh();
        }
        return decode(ip, areaAt(ip));
    }

    /// Null unless the code at `ip` will be the same when it is reached.
    @Nullable
    Stretch ahead(long ip) {
        Stretch known = stretches.get(ip);
        if (known != null) {
            return known.watched.length == 0 ? known : null;
        }
        CodeArea area = areaAt(ip);
        return area == null || area.mayChange() ? null : decode(ip, area);
    }

    private Stretch decode(long ip, @Nullable CodeArea area) {
        var stretch = new Stretch(this, ip);
        if (area != null && stretch.sizeBytes() > 0) {
            byte[] bytes = area.mayChange() || area.isInNoFile() ? bytesOf(stretch) : stretch.watched;
            if (area.isInNoFile()) {
                journal.running(pid, ip, bytes);
            }
            stretch.watched = area.mayChange() ? bytes : stretch.watched;
            stretches.put(ip, stretch);
        }
        return stretch;
    }

    boolean isIntact(Stretch stretch) {
        return stretch.watched.length == 0 || Arrays.equals(stretch.watched, bytesOf(stretch));
    }

    private byte[] bytesOf(Stretch stretch) {
        byte[] bytes = new byte[stretch.sizeBytes()];
        read(stretch.first, bytes);
        return bytes;
    }

    private @Nullable CodeArea areaAt(long address) {
        for (CodeArea area : areas) {
            if (area.contains(address)) {
                return area;
            }
        }
        return null;
    }

    /// 0 if nothing is mapped there.
    long wordAt(long address) {
        return memory.read(address, word.clear()) == Long.BYTES ? word.getLong(0) : 0;
    }

    @Override
    public int read(long address, byte[] destination) {
        return memory.read(address, ByteBuffer.wrap(destination));
    }

    @Override
    public TracedFunction functionAt(long address) {
        return new TracedFunction("[unknown]", "[unknown]", 0, 0);
    }

    @Override
    public void close() {
        memory.close();
    }
}
