import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.registers.Changes;
import dev.cyclescope.registers.DirectCounters;
import dev.cyclescope.registers.Msr;

/// How do I program the counters through their MSRs? Alone, it shows the writes for a Haswell and makes none. Given
/// CPUs, and run as root, it counts on them for a second.
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/ProgramCounters.java [CPUS]
public class ProgramCounters {
    public static void main(String[] cpus) throws InterruptedException {
        if (cpus.length == 0) {
            Changes plan = Msr.of(CpuId.parse("GenuineIntel-6-3C-3")).program("0", "UOPS_DISPATCHED_PORT.PORT_0");
            plan.writes().forEach(write -> System.out.printf("%s = 0x%x%n", write.name(), write.value()));
            return;
        }
        try (var counters = DirectCounters.open(cpus[0], "cycles", "instructions")) {
            Thread.sleep(1000);
            counters.read()
                    .forEach((where, count) -> System.out.println(
                            where.place() + " " + where.event().name() + ": " + count));
        } catch (CyclescopeException unavailable) {
            System.out.println(unavailable.getMessage());
        }
    }
}
