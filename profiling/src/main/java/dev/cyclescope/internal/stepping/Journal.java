package dev.cyclescope.internal.stepping;

import dev.cyclescope.internal.bts.BtsRecords;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.perfdata.Saving;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleLayout;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.internal.tracing.CodeArea;
import dev.cyclescope.internal.tracing.CodeLog;
import dev.cyclescope.internal.tracing.TraceWriter;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.SideBand;
import dev.cyclescope.perfdata.TimeConversion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/// Writes what stepping sees as a BTS recording. Branches have no times, so all that are pending go to the file
/// before anything that changes their meaning.
public final class Journal implements AutoCloseable {
    private static final TimeConversion NANOS = new TimeConversion(0, 1, 0);

    public final TraceWriter file;
    public final CodeLog code = new CodeLog();

    long branches;
    long gaps;

    private final Proc proc;
    private final long mostBranches;
    private final Consumer<SideBand.Mmap> onMapping;
    private final List<BranchLog> pending = new ArrayList<>();
    private int streams;
    private long time;
    private long savedAt = System.nanoTime();

    public Journal(Path path, Proc proc, long mostBranches, Consumer<SideBand.Mmap> onMapping) {
        this.proc = proc;
        this.mostBranches = mostBranches;
        this.onMapping = onMapping;
        var attr = new EventAttr(BtsRecords.STEPPING_TYPE, 0)
                .userOnly(true)
                .set(EventAttr.Field.SAMPLE_PERIOD, 1)
                .set(
                        EventAttr.Field.SAMPLE_TYPE,
                        SampleLayout.IP | SampleLayout.TID | SampleLayout.TIME | SampleLayout.IDENTIFIER)
                .set(EventAttr.Flag.SAMPLE_ID_ALL, true);
        file = new TraceWriter(path, List.of(new RecordedEvent("stepping", attr.toBytes(), 1)));
        file.describe(BtsRecords.info(BtsRecords.STEPPING_TYPE, Optional.of(NANOS)), NANOS);
    }

    public long branches() {
        return branches;
    }

    public long gaps() {
        return gaps;
    }

    public boolean isFull() {
        return branches >= mostBranches;
    }

    BranchLog logOf(int tid) {
        return new BranchLog(this, new TraceWriter.Stream(streams++, tid, -1));
    }

    void hasPending(BranchLog log) {
        pending.add(log);
    }

    /// Returns a time after all branches so far.
    private long flush() {
        long now = Math.max(System.nanoTime(), time + 1);
        List<BranchLog> logs = List.copyOf(pending);
        pending.clear();
        logs.forEach(log -> log.writeTo(file, now));
        time = now + 1;
        return time;
    }

    void named(int pid, int tid, boolean isNewProgram) {
        String name = Kernel.real().text("/proc/" + tid + "/comm").orElse("");
        file.writer.write(new SideBand.Comm(pid, tid, name, isNewProgram), flush());
    }

    void mapped(int pid, int tid, CodeArea area) {
        boolean hasFile = area.path().startsWith("/") && !area.isInNoFile();
        String buildId = hasFile ? proc.buildId("/proc/" + tid + "/root" + area.path()) : "";
        var map = new SideBand.Mmap(
                pid, pid, area.start(), area.end() - area.start(), area.fileOffset(), true, buildId, area.path());
        file.writer.write(map, flush());
        onMapping.accept(map);
    }

    void running(int pid, long address, byte[] bytes) {
        code.running(pid, address, bytes, this::flush);
    }

    void saveNowAndThen() {
        if (!pending.isEmpty() && System.nanoTime() - savedAt > Saving.EVERY_MILLIS * 1_000_000L) {
            save();
        }
    }

    void save() {
        savedAt = flush();
        file.writer.endRound();
    }

    @Override
    public void close() {
        file.close();
    }
}
