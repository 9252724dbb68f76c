package dev.cyclescope.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.events.Events;
import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Runs the command under test.
public final class Cli {
    private Cli() {}

    /// The command line for a JVM of its own.
    public static List<String> command(Object... arguments) {
        return Jvm.command(Stream.concat(Stream.of("-XX:+UseSerialGC", Main.class), Stream.of(arguments))
                .toArray());
    }

    public static Outcome run(Object... arguments) {
        return Outcome.of(command(arguments));
    }

    /// Quicker than [#run], for commands that start no other program.
    public static Outcome runHere(Object... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int status = Main.run(Stream.of(arguments).map(String::valueOf).toArray(String[]::new), new Terminal(out, err));
        System.clearProperty(Events.LISTS_PROPERTY);
        return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    /// Runs a command that the test has set up, as on a fake machine.
    public static Outcome runAction(Action action, String... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        var terminal = new Terminal(out, err);
        new CommandLine(action).setStopAtPositional(action.runsAnotherProgram()).parseArgs(arguments);
        int status = Main.run(() -> action.run(terminal), terminal);
        return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    public static JsonNode json(String text) {
        try {
            return new JsonMapper().readTree(text);
        } catch (JacksonException failure) {
            throw new AssertionError("not JSON: " + text, failure);
        }
    }
}
