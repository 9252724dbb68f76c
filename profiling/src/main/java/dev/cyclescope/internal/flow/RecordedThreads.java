package dev.cyclescope.internal.flow;

import dev.cyclescope.flow.CodeSpace;
import dev.cyclescope.flow.TracedFunction;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.internal.perfdata.Order;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.symbols.AddressSpace;
import dev.cyclescope.symbols.Mapping;
import dev.cyclescope.symbols.Symbols;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// Who ran when, and with what code, according to the other records of a perf.data file.
@SuppressWarnings("ReferenceEquality") // There is one object for each state of a thread.
public final class RecordedThreads {
    private record Task(int tid, int cpu, String command, CodeSpace code) {}

    private record Version(int generation, SavedCode.Epoch saved) {}

    /// The threads that had one CPU, each from a time on.
    private static final class Turns {
        long[] times = new long[16];
        int[] tids = new int[16];
        int count;
        /// When the CPU was last given up to a thread that is yet to be named.
        long freeSince = 0;

        void start(int tid, long time) {
            if (count == times.length) {
                times = Arrays.copyOf(times, 2 * count);
                tids = Arrays.copyOf(tids, 2 * count);
            }
            // A thread's trace can begin before the record of its arrival, but not before the last one left.
            times[count] = freeSince >= 0 ? freeSince : time;
            tids[count++] = tid;
            freeSince = -1;
        }

        int tidAt(long time) {
            return tids[Math.max(0, Order.floor(times, count, time))];
        }
    }

    private final Symbols symbols;
    private final SavedCode saved;
    private final CodeSpace extraCode;
    private final List<AddressFilter> filters;
    private final boolean sharesClock;
    private final Functions functions = new Functions();
    private final Map<Integer, Turns> turnsByCpu = new HashMap<>();
    private final Map<Version, CodeSpace> codeByVersion = new ConcurrentHashMap<>();
    private final Map<Task, TracedThread> threads = new ConcurrentHashMap<>();

    /// @param extraCode is seen in every process, before its own mappings
    /// @param sharesClock whether the trace's time can be compared with that of the records
    public RecordedThreads(
            Symbols symbols, SavedCode saved, CodeSpace extraCode, List<AddressFilter> filters, boolean sharesClock) {
        this.symbols = symbols;
        this.saved = saved;
        this.extraCode = extraCode;
        this.filters = filters;
        this.sharesClock = sharesClock;
    }

    /// Takes the records in the order of time.
    public void add(Records record, SideBand content) {
        if (record.cpu() < 0) {
            return;
        }
        long time = Math.max(0, record.time());
        if (content instanceof SideBand.ItraceStart start) {
            turns(record).start(start.tid(), time);
        } else if (content instanceof SideBand.Switch change) {
            Turns turns = turns(record);
            if (turns.count == 0 || !change.out()) {
                turns.start(record.tid(), time);
            }
            if (change.out()) {
                turns.freeSince = time;
            }
            if (change.out() && change.otherTid() >= 0) {
                turns.start(change.otherTid(), time);
            }
        } else if (content instanceof SideBand.Exit exit
                && turnsByCpu.containsKey(record.cpu())
                && exit.tid() == turns(record).tidAt(time)) {
            turns(record).freeSince = time;
        }
    }

    private Turns turns(Records record) {
        return turnsByCpu.computeIfAbsent(record.cpu(), _ -> new Turns());
    }

    /// For a buffer of one CPU, or if that is -1 of one thread.
    ///
    /// @param tid who is taken to have run, for want of records
    public Occupants of(int cpu, int tid) {
        Turns turns = turnsByCpu.get(cpu);
        boolean varies = sharesClock && (turns != null || changes(tid));
        return new Occupants() {
            @Override
            public TracedThread at(long time) {
                long known = varies ? time : Records.ABSENT;
                return thread(turns == null || (known < 0 && tid > 0) ? tid : turns.tidAt(known), cpu, known);
            }

            @Override
            public boolean dependOnTime() {
                return varies;
            }
        };
    }

    /// Whether a thread's name or code changes after its first mapping, before which it cannot have run.
    private boolean changes(int tid) {
        int pid = symbols.pidOf(tid);
        AddressSpace space = symbols.space(pid, 0);
        while (space.until() != Long.MAX_VALUE && space.mappings().isEmpty()) {
            space = symbols.space(pid, space.until());
        }
        return saved.changes(pid) || thread(tid, -1, space.since()) != thread(tid, -1, Records.ABSENT);
    }

    /// Gives the same object for as long as the answer holds.
    ///
    /// @param time [Records#ABSENT] for the last name and mappings that it had
    public TracedThread thread(int tid, int cpu, long time) {
        int pid = symbols.pidOf(tid);
        AddressSpace space = symbols.space(pid, time);
        CodeSpace code = codeByVersion.computeIfAbsent(
                new Version(space.generation(), saved.at(pid, time)),
                version -> new ProcessCode(fullest(pid, space), version.saved));
        return threads.computeIfAbsent(
                new Task(tid, cpu, symbols.threadName(tid, time).comm(), code),
                task -> new TracedThread(pid, tid, cpu, task.command, code));
    }

    /// The last space of its generation, which has every mapping of the earlier ones.
    private AddressSpace fullest(int pid, AddressSpace first) {
        AddressSpace space = first;
        while (space.until() != Long.MAX_VALUE
                && symbols.space(pid, space.until()).generation() == first.generation()) {
            space = symbols.space(pid, space.until());
        }
        return space;
    }

    private final class ProcessCode implements CodeSpace {
        private final AddressSpace space;
        private final MappedCode mapped;
        private final SavedCode.Epoch generated;

        ProcessCode(AddressSpace space, SavedCode.Epoch generated) {
            this.generated = generated;
            this.space = space;
            mapped = new MappedCode(space, functions);
        }

        @Override
        public int read(long address, byte[] destination) {
            int count = extraCode.read(address, destination);
            count = count > 0 ? count : mapped.read(address, destination);
            return count > 0 ? count : generated.read(address, destination);
        }

        @Override
        public TracedFunction functionAt(long address) {
            TracedFunction function = mapped.functionAt(address);
            return function.start() == 0 && extraCode.read(address, new byte[1]) > 0
                    ? extraCode.functionAt(address)
                    : function;
        }

        @Override
        public boolean isFilteredOut(long address) {
            Mapping mapping = space.mappingAt(address);
            return !filters.isEmpty() && filters.stream().noneMatch(filter -> filter.admits(address, mapping));
        }
    }
}
