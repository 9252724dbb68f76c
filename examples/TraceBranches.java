import dev.cyclescope.CyclescopeException;
import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.tracing.TraceOptions;
import dev.cyclescope.tracing.Tracer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Exactly which branches does a command take? This counts them by the function that they lead into.
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/TraceBranches.java [COMMAND]
public class TraceBranches {
    public static void main(String[] arguments) throws IOException {
        Target target = Target.command(arguments.length == 0 ? List.of("true") : List.of(arguments));
        Path file = Files.createTempFile("branches", ".data");
        try (var tracer = Tracer.start(new TraceOptions(), target, file)) {
            tracer.command().orElseThrow().onExit().join();
            System.out.println("Traced with " + tracer.stop().mechanism().title());
            count(file).entrySet().stream()
                    .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                    .limit(10)
                    .forEach(function -> System.out.printf("%,10d  %s%n", function.getValue(), function.getKey()));
        } catch (CyclescopeException failure) {
            System.out.println(failure.getMessage());
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private static Map<String, Long> count(Path file) {
        var counts = new HashMap<String, Long>();
        try (var data = PerfData.open(file)) {
            Tracer.decode(data).branches(new FlowSink() {
                private TracedThread running;

                @Override
                public void thread(TracedThread thread, long instructions) {
                    running = thread;
                }

                @Override
                public void branch(BranchKind kind, long from, long to, long instructions, long time) {
                    if (kind.isNear()) {
                        counts.merge(running.code().functionAt(to).name(), 1L, Long::sum);
                    }
                }
            });
        }
        return counts;
    }
}
