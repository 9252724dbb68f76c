package dev.cyclescope.sampling;

import dev.cyclescope.internal.perfdata.SideBandCodec;
import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.records.SampleFormat;
import dev.cyclescope.internal.records.SampleLayout;
import dev.cyclescope.internal.sampling.JitCapture;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.perfdata.Losses;
import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.SideBand;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/// Looks over the records on their way to the file, for the totals and for what must be kept with them.
final class Observer implements Consumer<RecordCursor> {
    final JitCapture jit;
    /// The mapped files for which the kernel gave no build id, as none before 5.12 does.
    final Set<String> filesWithoutBuildId = new TreeSet<>();

    long samples;
    Losses losses = Losses.NONE;

    private final int timeOffset;
    private volatile long latestTime;

    Observer(Plan plan, Proc proc, boolean mayAskJvms) {
        this.timeOffset = new SampleFormat(plan.items.getFirst().attr).inSample(SampleLayout.TIME);
        this.jit = new JitCapture(proc, mayAskJvms, this::latestTime);
    }

    long latestTime() {
        return latestTime;
    }

    @Override
    public void accept(RecordCursor record) {
        long lastSample = -1;
        while (record.advance()) {
            int type = record.type();
            if (type == RecordType.SAMPLE) {
                samples++;
                lastSample = record.position();
            } else if (type == RecordType.MMAP2 || Losses.areToldBy(type)) {
                note(SideBandCodec.decode(type, record.misc(), MemorySegment.ofArray(record.bytes(0, record.size()))));
            }
        }
        if (lastSample >= 0) {
            record.moveTo(lastSample);
            latestTime = Math.max(latestTime(), record.i64(timeOffset));
        }
    }

    private void note(SideBand content) {
        if (content instanceof SideBand.Mmap map) {
            jit.notice(map, false);
            if (map.executable() && map.buildId().isEmpty() && map.path().startsWith("/")) {
                filesWithoutBuildId.add(map.path());
            }
        } else {
            losses = losses.plus(content);
        }
    }
}
