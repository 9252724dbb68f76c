import dev.cyclescope.CyclescopeException;
import dev.cyclescope.experiment.Experiment;
import dev.cyclescope.prefetch.Prefetchers;
import dev.cyclescope.prefetch.SweepResult;
import java.util.List;

/// What does each prefetcher do for a command on CPU 0? It needs root. With no command, it only lists the prefetchers.
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/PrefetchersOff.java [CMD]
public class PrefetchersOff {
    public static void main(String[] command) {
        try {
            if (command.length == 0) {
                Prefetchers.here().show("0").forEach(System.out::println);
                return;
            }
            SweepResult result = Prefetchers.here().sweep("0").run(List.of(command), Experiment.DEFAULT);
            for (SweepResult.Arm arm : result.arms()) {
                System.out.printf(
                        "%s off: %+.1f%%%n", arm.off(), 100 * arm.slowdown().value());
            }
        } catch (CyclescopeException unavailable) {
            System.out.println(unavailable.getMessage());
        }
    }
}
