package dev.cyclescope.symbols;

import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SideBand;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/// The processes of a recording as they changed: their mappings, their threads' names, and the names in their code.
///
/// ```java
/// Symbols symbols = Symbols.of(data, SymbolOptions.DEFAULT);
/// String name = symbols.space(record.pid(), record.time()).locate(ip, record.time()).symbolName();
/// ```
/// Once it is built, any thread may use it, while its recording is open.
public final class Symbols {
    private record Layout(@Nullable Ranges<Mapping> mappings, int generation) {}

    private record Task(int pid, History<String> names) {}

    private final Images images;
    private final Int2ObjectHashMap<History<Layout>> processes = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<Task> tasks = new Int2ObjectHashMap<>();
    private @Nullable Ranges<Mapping> kernel;
    private int generations;

    /// With nothing mapped yet: see [#map].
    public Symbols(SymbolOptions options) {
        this(new Images(options, null));
    }

    private Symbols(Images images) {
        this.images = images;
        task(0, 0).names.set(0, "swapper");
    }

    public static Symbols of(PerfData data, SymbolOptions options) {
        var symbols = new Symbols(new Images(options, data));
        for (Records record = data.sideBandByTime(); record.next(); ) {
            symbols.apply(record, Math.max(0, record.time()));
        }
        return symbols;
    }

    private void apply(Records record, long time) {
        switch (record.sideBand()) {
            case SideBand.Mmap mmap when !record.outsideHost() -> map(mmap, time);
            case SideBand.Comm comm -> {
                task(comm.pid(), comm.tid()).names.set(time, comm.name());
                if (comm.exec()) {
                    process(comm.pid()).set(time, new Layout(null, ++generations));
                }
            }
            case SideBand.Fork fork -> fork(fork, time);
            case SideBand.ItraceStart start -> task(start.pid(), start.tid());
            case SideBand.KernelSymbol symbol
            when !symbol.removed() && symbol.length() > 0 -> {
                long end = Ranges.end(symbol.address(), symbol.length());
                var mapping =
                        new Mapping(symbol.address(), end, symbol.address(), images.kernelSymbol(symbol, time), 0);
                kernel = Ranges.with(kernel, symbol.address(), end, mapping);
            }
            default -> {}
        }
    }

    private void fork(SideBand.Fork fork, long time) {
        Task parent = tasks.get(fork.parentTid());
        if (parent != null && !fork.existing()) {
            task(fork.pid(), fork.tid()).names.set(time, parent.names.latest());
        }
        if (fork.pid() != fork.parentPid() && !fork.existing()) {
            process(fork.pid()).set(time, new Layout(process(fork.parentPid()).latest().mappings, ++generations));
        }
    }

    /// Adds a mapping, in place of what it overlaps. Those of a process must come in the order of time.
    public void map(SideBand.Mmap mmap, long time) {
        long start = mmap.start();
        long end = Ranges.end(start, mmap.length());
        if (mmap.pid() == SideBand.Mmap.KERNEL_PID) {
            mapKernel(mmap, end);
        } else if (start != end) {
            Image image = images.user(mmap);
            var mapping = new Mapping(start, end, image instanceof JitImage ? start : mmap.fileOffset(), image, time);
            History<Layout> process = process(mmap.pid());
            Layout before = process.latest();
            var replaced = new ArrayList<Mapping>();
            Ranges.visit(before.mappings, start, end, range -> replaced.add(range.value()));
            boolean agrees = true;
            for (Mapping old : replaced) {
                agrees &= old.image() == image && old.offsetOf(start) == mapping.fileOffset();
            }
            process.set(
                    time,
                    new Layout(
                            Ranges.with(before.mappings, start, end, mapping),
                            agrees ? before.generation : ++generations));
        }
    }

    private void mapKernel(SideBand.Mmap mmap, long end) {
        // Old versions of perf map the kernel from 0, as do all when its address is hidden from them.
        long start = mmap.start() != 0 ? mmap.start() : mmap.fileOffset() != 0 ? mmap.fileOffset() : Long.MIN_VALUE;
        long limit = mmap.start() != 0 && start != end ? end : -1;
        if (start != limit) {
            kernel = Ranges.with(kernel, start, limit, new Mapping(start, limit, start, images.kernel(mmap), 0));
        }
    }

    private History<Layout> process(int pid) {
        return processes.computeIfAbsent(pid, (int _) -> new History<>(new Layout(null, ++generations)));
    }

    private Task task(int pid, int tid) {
        return tasks.computeIfAbsent(tid, (int _) -> new Task(pid, new History<>(":" + tid)));
    }

    /// @param time [Records#ABSENT] for the last mappings that the process had
    public AddressSpace space(int pid, long time) {
        History<Layout> process = processes.get(pid);
        if (process == null) {
            return new AddressSpace(null, kernel, 0, 0, Long.MAX_VALUE);
        }
        int version = process.version(time);
        Layout layout = process.get(version);
        return new AddressSpace(
                layout.mappings, kernel, layout.generation, process.since(version), process.until(version));
    }

    /// A thread's name, which holds from `since` up to `until`. One that was never named is a colon and its tid.
    public record ThreadName(String comm, long since, long until) {}

    public ThreadName threadName(int tid, long time) {
        Task task = tasks.get(tid);
        History<String> names = task != null ? task.names : new History<>(":" + tid);
        int version = names.version(time);
        return new ThreadName(names.get(version), names.since(version), names.until(version));
    }

    /// The process of a thread; the tid itself if no record tells.
    public int pidOf(int tid) {
        Task task = tasks.get(tid);
        return task == null ? tid : task.pid;
    }

    /// Reads the kernel's names ahead of need. The kernel takes a while to list them, and that time goes to reading
    /// the names of other images.
    public void preload() {
        images.preload();
    }

    /// Why the images that were asked about so far have no names.
    public List<String> warnings() {
        return images.warnings();
    }
}
