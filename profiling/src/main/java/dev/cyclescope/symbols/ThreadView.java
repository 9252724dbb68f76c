package dev.cyclescope.symbols;

import dev.cyclescope.perfdata.Records;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/// A recorded thread at the time of a record. It asks [Symbols] again only when the time has passed a change.
public final class ThreadView {
    /// The views of all threads, for one reader of records.
    public static final class All {
        private final Symbols symbols;
        private final Int2ObjectHashMap<ThreadView> byTid = new Int2ObjectHashMap<>();
        private @Nullable ThreadView last;

        public All(Symbols symbols) {
            this.symbols = symbols;
        }

        public ThreadView of(Records record) {
            int tid = record.tid();
            int pid = record.pid();
            long time = record.time();
            ThreadView view = last;
            if (view == null || view.tid != tid) {
                view = byTid.get(tid);
            }
            if (view == null || view.pid != pid || (time >= 0 && (time < view.since || time >= view.until))) {
                view = new ThreadView(symbols, pid, tid, time, view == null ? byTid.size() : view.index);
                byTid.put(tid, view);
            }
            last = view;
            return view;
        }
    }

    private final int pid;
    private final int tid;
    private final int index;
    private final AddressSpace space;
    private final String comm;
    private final long since;
    private final long until;

    private ThreadView(Symbols symbols, int pid, int tid, long time, int index) {
        Symbols.ThreadName name = symbols.threadName(tid, time);
        this.pid = pid;
        this.tid = tid;
        this.index = index;
        this.space = symbols.space(pid, time);
        this.comm = name.comm();
        this.since = Math.max(space.since(), name.since());
        this.until = Math.min(space.until(), name.until());
    }

    /// Counts the tids from 0, in the order in which they were first seen.
    public int index() {
        return index;
    }

    public AddressSpace space() {
        return space;
    }

    public String comm() {
        return comm;
    }
}
