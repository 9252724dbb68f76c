import dev.cyclescope.counters.Counters;
import dev.cyclescope.counters.Reading;
import java.util.Arrays;
import java.util.SplittableRandom;

/// How many cycles and instructions does this code take?
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/CountRegion.java
public class CountRegion {
    public static void main(String[] arguments) {
        // Counters.open would fail where one of these is missing; this leaves it out, and says why.
        try (var counters = Counters.openAvailable("cycles", "instructions", "page-faults")) {
            for (int round = 0; round < 5; round++) {
                long[] keys = new SplittableRandom(round).longs(100_000).toArray();
                Reading reading = counters.measure(() -> Arrays.sort(keys));
                System.out.println(reading);
            }
            counters.notes().forEach(System.out::println);
        }
    }
}
