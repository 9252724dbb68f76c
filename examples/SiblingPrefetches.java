import dev.cyclescope.CyclescopeException;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.Section;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.stat.StatResult;
import dev.cyclescope.stat.Target;
import java.util.List;

/// Why do two SMT siblings show nearly the same prefetch counts? They share the L2 prefetchers, and so the event.
/// The default name is that of Haswell and Skylake; find yours with `cyclescope events list l2 prefetch`.
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/SiblingPrefetches.java
public class SiblingPrefetches {
    public static void main(String[] arguments) {
        String event = arguments.length == 0 ? "L2_RQSTS.ALL_PF" : arguments[0];
        try {
            StatResult result =
                    Stat.of(event).on(Target.Cpus.ALL).by(Breakdown.CORE).run(List.of("sleep", "1"));
            for (Section core : result.sections()) {
                for (Section cpu : core.siblings()) {
                    System.out.println(core.name() + " " + cpu.name() + ": "
                            + cpu.rows().getFirst().count());
                }
            }
            result.notes().forEach(System.out::println);
        } catch (CyclescopeException unavailable) {
            System.out.println(unavailable.getMessage());
        }
    }
}
