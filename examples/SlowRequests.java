import dev.cyclescope.measure.Measurement;
import dev.cyclescope.measure.Options;
import dev.cyclescope.measure.Report;
import dev.cyclescope.measure.SlowIteration;
import java.util.HashMap;

/// Why were some of an application's own requests slow?
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/SlowRequests.java
public class SlowRequests {
    public static void main(String[] arguments) {
        var cache = new HashMap<Integer, byte[]>();
        try (var measurement = Measurement.open(Options.DEFAULT.withKeepSlowest(5))) {
            for (int request = 0; request < 1_000_000; request++) {
                measurement.begin();
                cache.put(request % 50_000, new byte[1024]);
                measurement.end(request);
            }
            Report report = measurement.snapshot();
            System.out.println(
                    "The median was " + report.nanos().orElseThrow().p50() + " ns, with " + cache.size() + " entries");
            for (SlowIteration slow : report.slowest()) {
                System.out.println("Request " + slow.tag() + " took " + slow.nanos() + " ns: " + slow.explanation());
            }
        }
    }
}
