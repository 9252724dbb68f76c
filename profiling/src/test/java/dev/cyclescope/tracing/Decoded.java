package dev.cyclescope.tracing;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.FlowTotals;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.testing.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/// All that a small recording holds.
public record Decoded(List<Branch> branches, List<FlowEvent> events, FlowTotals totals) {
    /// @param function the one that it leads into
    public record Branch(int tid, BranchKind kind, long from, long to, long instructions, String function) {
        public String addresses() {
            return Long.toHexString(from) + " " + Long.toHexString(to);
        }
    }

    public static Decoded of(Path file) {
        var branches = new ArrayList<Branch>();
        var events = new ArrayList<FlowEvent>();
        try (var data = PerfData.open(file)) {
            FlowTotals totals = Tracer.decode(data).branches(new FlowSink() {
                private TracedThread now;

                @Override
                public void thread(TracedThread thread, long instructions) {
                    now = thread;
                }

                @Override
                public void branch(BranchKind kind, long from, long to, long instructions, long time) {
                    branches.add(new Branch(
                            now.tid(),
                            kind,
                            from,
                            to,
                            instructions,
                            now.code().functionAt(to).name()));
                }

                @Override
                public void event(FlowEvent event, long instructions, long time) {
                    events.add(event);
                }
            });
            return new Decoded(branches, events, totals);
        }
    }

    /// The source and target of each jump, call and return.
    public List<String> taken() {
        return branches.stream()
                .filter(branch -> branch.kind.isNear())
                .map(Branch::addresses)
                .toList();
    }

    /// The same, according to perf.
    public static List<String> takenByPerf(Path file) {
        return Pattern.compile("(?m)^ *([1-9a-f]\\p{XDigit}*) => +([1-9a-f]\\p{XDigit}*)")
                .matcher(Outcome.of("perf", "script", "-f", "-i", file, "--itrace=b", "-F", "ip,addr", "-G")
                        .output())
                .results()
                .map(branch -> branch.group(1) + " " + branch.group(2))
                .toList();
    }

    public List<Branch> callsOf(String function) {
        return branches.stream()
                .filter(branch -> branch.kind == BranchKind.CALL && branch.function.equals(function))
                .toList();
    }

    public List<Long> values() {
        return events.stream()
                .filter(FlowEvent.Value.class::isInstance)
                .map(event -> ((FlowEvent.Value) event).payload())
                .toList();
    }
}
