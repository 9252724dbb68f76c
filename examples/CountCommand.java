import dev.cyclescope.stat.Row;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.stat.StatResult;
import java.util.List;

/// What does a whole command count? The default events are those that this machine offers.
///
///     java --enable-native-access=ALL-UNNAMED -cp 'target/launcher/current/*' examples/CountCommand.java ls
public class CountCommand {
    public static void main(String[] command) {
        StatResult result = Stat.of().run(command.length == 0 ? List.of("true") : List.of(command));
        for (Row row : result.sections().getFirst().rows()) {
            System.out.println(row.event().name() + ": " + row.count());
        }
        result.notes().forEach(System.out::println);
    }
}
