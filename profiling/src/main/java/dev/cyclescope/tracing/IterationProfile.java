package dev.cyclescope.tracing;

import dev.cyclescope.flow.CallSink;
import dev.cyclescope.flow.CallWindow;
import dev.cyclescope.flow.Callee;
import dev.cyclescope.flow.CodeImages;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.profile.SampleFilter;
import dev.cyclescope.pt.PtDecoder;
import dev.cyclescope.sampling.Demangler;
import dev.cyclescope.symbols.SymbolOptions;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// The functions that ran in one stretch of a thread's trace.
final class IterationProfile implements CallSink {
    /// By name and module, so that a method that was compiled twice is one function.
    final Map<List<String>, SlowTrace.Function> functions = new HashMap<>();

    long gaps;

    private final Deque<Callee> stack = new ArrayDeque<>();

    IterationProfile(Path file, long fromNanos, long toNanos) {
        var window = new SampleFilter(Set.of(), Set.of(), Set.of(), Set.of(), Set.of(), fromNanos, toNanos);
        var names = new SymbolOptions(Optional.empty(), Optional.empty(), Demangler::demangle);
        try (var data = PerfData.open(file)) {
            PtDecoder.of(data, names, new CodeImages().build(names))
                    .calls(thread -> CallWindow.around(this, thread, window));
        }
    }

    @Override
    public void enter(Callee callee, boolean called, long time) {
        stack.push(callee);
    }

    @Override
    public void exit(Callee callee, long time) {
        stack.pop();
    }

    @Override
    public void ran(long instructions, long duration, long time) {
        if (instructions > 0 && !stack.isEmpty()) {
            String name = stack.getFirst().function().name();
            String module = stack.getFirst().function().module();
            functions.merge(
                    List.of(name, module),
                    new SlowTrace.Function(name, module, instructions, duration),
                    (sum, _) -> new SlowTrace.Function(
                            name, module, sum.instructions() + instructions, sum.nanos() + duration));
        }
    }

    @Override
    public void event(FlowEvent event, long time) {
        gaps += event instanceof FlowEvent.Gap ? 1 : 0;
    }
}
