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

/// Looks over the records on their way to the file, for the totals and for what must be kept with them.
final class Observer {
    final JitCapture jit;
    /// The mapped files for which the kernel gave no build id, as none before 5.12 does.
    final Set<String> filesWithoutBuildId = new TreeSet<>();

    long samples;
    Losses losses = Losses.NONE;

    private final int timeOffset;
    private int lastSample;
    private volatile long latestTime;

    Observer(Plan plan, Proc proc, boolean mayAskJvms) {
        this.timeOffset = new SampleFormat(plan.items.getFirst().attr).inSample(SampleLayout.TIME);
        this.jit = new JitCapture(proc, mayAskJvms, this::latestTime);
    }

    long latestTime() {
        return latestTime;
    }

    /// Looks at the whole records before `end`, and returns where they end.
    int look(byte[] records, int end) {
        lastSample = -1;
        int at = 0;
        for (int size; (size = lookAt(records, at, end)) != 0; ) {
            at += size;
        }
        if (lastSample >= 0) {
            long time = RecordCursor.flat(MemorySegment.ofArray(records)).i64(lastSample + timeOffset);
            latestTime = Math.max(latestTime(), time);
        }
        return at;
    }

    /// Returns the record's size, or 0 if it is not all there. Being called often, it is compiled long before the loop.
    private int lookAt(byte[] records, int at, int end) {
        int size = end - at < RecordCursor.HEADER_BYTES ? Integer.MAX_VALUE : RecordCursor.sizeAt(records, at);
        if (size > end - at) {
            return 0;
        }
        // The kernel's types fit in the low byte.
        int type = records[at];
        if (type == RecordType.SAMPLE) {
            samples++;
            lastSample = at;
        } else if (type == RecordType.MMAP2 || Losses.areToldBy(type)) {
            MemorySegment record = MemorySegment.ofArray(records).asSlice(at, size);
            note(SideBandCodec.decode(type, RecordCursor.flat(record).misc(), record));
        }
        return size;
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
