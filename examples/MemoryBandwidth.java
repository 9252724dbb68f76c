import dev.cyclescope.CyclescopeException;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.EventSet;
import dev.cyclescope.stat.Metric;
import dev.cyclescope.stat.Section;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.stat.Target;
import java.util.List;

/// How much does each socket read from memory and write to it, over one second?
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/MemoryBandwidth.java
public class MemoryBandwidth {
    public static void main(String[] arguments) {
        Stat stat = Stat.of().with(EventSet.MEMORY).on(Target.Cpus.ALL).by(Breakdown.SOCKET);
        try {
            for (Section socket : stat.run(List.of("sleep", "1")).sections()) {
                for (Metric metric : socket.metrics()) {
                    System.out.printf("%s: %.2f %s%n", socket.name(), metric.value(), metric.words());
                }
            }
        } catch (CyclescopeException unavailable) {
            System.out.println(unavailable.getMessage());
        }
    }
}
