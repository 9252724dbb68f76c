package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.FlowEvent.Cause;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;

/// Samples and snapshots are copies of a ring, so one can begin with what the last ended with. This joins such pairs.
final class Overlaps {
    /// perf pads a copy with up to this many zeros, which the next copy does not repeat.
    private static final int MAX_PADDING = 7;

    private static final int COMPARED_BYTES = 4096;
    /// A trace without timestamps can be nearly periodic, and trying every PSB would then take quadratic time.
    private static final int MAX_PASSES = 16;

    private Overlaps() {}

    static List<TraceBuffer> removeFrom(List<TraceBuffer> recorded) {
        var byStream = new LinkedHashMap<Integer, List<TraceBuffer>>();
        recorded.forEach(buffer -> byStream.computeIfAbsent(buffer.stream(), _ -> new ArrayList<>())
                .add(buffer));
        var joined = new ArrayList<TraceBuffer>();
        byStream.values().forEach(stream -> join(stream, joined));
        return joined;
    }

    private static void join(List<TraceBuffer> stream, List<TraceBuffer> joined) {
        TraceBuffer head = stream.getFirst();
        var parts = new ArrayList<MemorySegment>();
        TraceBytes tail = head.bytes();
        for (TraceBuffer next : stream.subList(1, stream.size())) {
            TraceBytes fresh = next.gapBefore() == Cause.NOT_RECORDED
                    ? next.bytes().from(next.bytes().nextPsb(0))
                    : null;
            long repeatedFrom = fresh == null ? -1 : find(tail, fresh);
            if (fresh == null || repeatedFrom < 0) {
                parts.addAll(tail.pieces(0, tail.size()));
                joined.add(head.with(new TraceBytes(parts)));
                parts.clear();
                head = next;
                tail = next.bytes();
            } else if (fresh.size() > tail.size() - repeatedFrom - MAX_PADDING) {
                parts.addAll(tail.pieces(0, repeatedFrom));
                tail = fresh;
            }
        }
        parts.addAll(tail.pieces(0, tail.size()));
        joined.add(head.with(new TraceBytes(parts)));
    }

    /// The first PSB of `earlier` from which it agrees with `later` until one of them ends, or -1.
    private static long find(TraceBytes earlier, TraceBytes later) {
        var one = new byte[COMPARED_BYTES];
        var other = new byte[COMPARED_BYTES];
        long budget = MAX_PASSES * earlier.size();
        for (long psb = earlier.nextPsb(0);
                psb < earlier.size() && budget > 0;
                psb = earlier.nextPsb(psb + TraceBytes.PSB_BYTES)) {
            long length = Math.min(earlier.size() - psb, later.size()) - MAX_PADDING;
            // A bare PSB would match any other.
            boolean agrees = length > TraceBytes.PSB_BYTES;
            for (long done = 0; agrees && done < length; done += COMPARED_BYTES) {
                int count = (int) Math.min(COMPARED_BYTES, length - done);
                earlier.read(psb + done, one, count);
                later.read(done, other, count);
                agrees = Arrays.equals(one, 0, count, other, 0, count);
                budget -= agrees ? count : 0;
            }
            if (agrees) {
                return psb;
            }
        }
        return -1;
    }
}
