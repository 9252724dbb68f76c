import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.EventBits;
import dev.cyclescope.events.Events;

/// Which bits count L1 hits on a Coffee Lake? It runs on any machine.
///
///     java -cp 'target/launcher/current/*' examples/EncodeEvent.java
public class EncodeEvent {
    public static void main(String[] arguments) {
        Events coffeeLake = Events.of(CpuId.parse("GenuineIntel-6-9E-A"));
        EventBits bits = coffeeLake.encode("MEM_LOAD_RETIRED.L1_HIT:u").getFirst();
        System.out.printf(
                "config 0x%x, PERFEVTSEL 0x%x%n",
                bits.encoding().config(), bits.selector().orElseThrow());
    }
}
