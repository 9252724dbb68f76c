package dev.cyclescope.cli;

import dev.cyclescope.cli.output.Terminal;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/// The training run for the launcher's AOT cache. A run that this machine refuses still trains its way to the refusal.
///
/// The arguments are a scratch folder and the cache's name. `measure` has its own, since it holds the Java compiler,
/// which would double every other command's time to start.
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] arguments) {
        Main.run(new String[] {"--help"}, Terminal.system());
        for (Subcommand command : Subcommand.values()) {
            if ((command == Subcommand.MEASURE) != arguments[1].equals("measure")) {
                continue;
            }
            for (List<String> options : command.create().rehearsals(Path.of(arguments[0]))) {
                String[] line = Stream.concat(Stream.of(command.word()), options.stream())
                        .toArray(String[]::new);
                Main.run(line, Terminal.system());
            }
        }
        System.exit(0);
    }
}
