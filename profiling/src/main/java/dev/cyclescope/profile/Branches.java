package dev.cyclescope.profile;

import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.Sample;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.symbols.AddressSpace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;

/// The taken branches in the branch stacks of samples.
public final class Branches {
    private static final long MISPREDICTED = 1;
    private static final long PREDICTED = 2;

    /// @param judged how many of them the processor marked as predicted or not; some processors mark none
    public record Branch(CodeAddress from, CodeAddress to, long count, long judged, long mispredicted) {
        Branch plus(Branch other) {
            return new Branch(from, to, count + other.count, judged + other.judged, mispredicted + other.mispredicted);
        }
    }

    private final List<List<CodeAddress>> ends = new ArrayList<>();
    private final Triples numbers = new Triples();
    /// For each branch: its count, those judged, and those mispredicted.
    private long[] counts = new long[3 * 64];

    private long recording;

    Branches() {}

    static boolean concern(RecordedEvent event) {
        return event.has(SampleField.BRANCH_STACK) && !event.branchesAreCallStack();
    }

    /// Generations are numbered within a recording.
    void nextRecording() {
        recording += 1L << 32;
    }

    void add(Records record, AddressSpace space) {
        Sample sample = record.sample();
        for (int i = 0; i < sample.branchCount(); i++) {
            long from = sample.branchFrom(i);
            long to = sample.branchTo(i);
            if (from == 0 && to == 0) {
                continue;
            }
            int number = numbers.number(from, to, recording + space.generation());
            if (number == ends.size()) {
                ends.add(List.of(
                        CodeAddress.of(space.locate(from, record.time()), from),
                        CodeAddress.of(space.locate(to, record.time()), to)));
                counts = 3 * number == counts.length ? Arrays.copyOf(counts, 2 * counts.length) : counts;
            }
            long flags = sample.branchFlags(i);
            counts[3 * number]++;
            counts[3 * number + 1] += (flags & (MISPREDICTED | PREDICTED)) != 0 ? 1 : 0;
            counts[3 * number + 2] += flags & MISPREDICTED;
        }
    }

    /// The most often taken first.
    public List<Branch> hottest() {
        if (ends.isEmpty()) {
            return List.of();
        }
        var byEnds = new LinkedHashMap<List<CodeAddress>, Branch>();
        for (int i = 0; i < ends.size(); i++) {
            List<CodeAddress> pair = ends.get(i);
            byEnds.merge(
                    pair,
                    new Branch(pair.getFirst(), pair.getLast(), counts[3 * i], counts[3 * i + 1], counts[3 * i + 2]),
                    Branch::plus);
        }
        return byEnds.values().stream()
                .sorted(Comparator.comparingLong(Branch::count).reversed())
                .toList();
    }
}
