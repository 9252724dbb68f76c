import dev.cyclescope.overhead.Cost;
import dev.cyclescope.overhead.Instrument;
import dev.cyclescope.overhead.Overhead;
import java.time.Duration;
import java.util.List;

/// What does PEBS cost here, beside counter interrupts and the timer?
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/SamplingCost.java
public class SamplingCost {
    public static void main(String[] arguments) {
        Cost cost = new Overhead()
                .periods(List.of(100_003L))
                .timeLimit(Duration.ofSeconds(2))
                .measure(List.of(Instrument.SAMPLING))
                .costs()
                .getFirst();
        cost.obstacle().ifPresent(why -> System.out.println("cannot sample: " + why));
        cost.missing().forEach((what, why) -> System.out.println("no " + what + ": " + why));
        cost.series()
                .forEach(series ->
                        System.out.println(series.variant() + ", " + series.workload() + " loop: " + series.advice()));
    }
}
