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
    private volatile long latestTime;

    Observer(Plan plan, Proc proc, boolean mayAskJvms) {
        this.timeOffset = new SampleFormat(plan.items.getFirst().attr).inSample(SampleLayout.TIME);
        this.jit = new JitCapture(proc, mayAskJvms, this::latestTime);
    }

    long latestTime() {
        return latestTime;
    }

    /// Has the loop over samples compiled while the recording is being set up, and not on the program's time.
    static void rehearse() {
        RecordCursor empty = RecordCursor.flat(MemorySegment.ofArray(new long[1]));
        // The compiler inlines only a kind of read that has been made before.
        var _ = empty.i64(0);
        for (int i = 0; i < Recorder.REHEARSALS; i++) {
            empty.advanceOverSamples();
        }
    }

    /// Looks at the rest of the cursor's span.
    void look(RecordCursor record) {
        while (true) {
            int inARow = record.advanceOverSamples();
            if (inARow > 0) {
                samples += inARow;
                latestTime = Math.max(latestTime(), record.i64(timeOffset));
            }
            if (!record.advance()) {
                return;
            }
            int type = record.type();
            if (type == RecordType.MMAP2 || Losses.areToldBy(type)) {
                note(SideBandCodec.decode(type, record.misc(), MemorySegment.ofArray(record.bytes(0, record.size()))));
            }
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
