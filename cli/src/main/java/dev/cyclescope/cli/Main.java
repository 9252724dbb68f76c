package dev.cyclescope.cli;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.process.CannotRunException;
import dev.cyclescope.process.Child;
import dev.cyclescope.sampling.Demangler;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntSupplier;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/// Runs the subcommand that the arguments name. Building the others would double the time to start.
public final class Main {
    private static final int FAILURE = 1;
    private static final int BAD_USAGE = 2;

    private Main() {}

    public static void main(String[] arguments) {
        Child.passOnOpenFiles();
        int status = run(arguments, Terminal.system());
        // System.exit first looks for a logger, which takes 10 ms.
        if (status != 0) {
            System.exit(status);
        }
    }

    static int run(String[] arguments, Terminal terminal) {
        return run(() -> dispatch(arguments, terminal), terminal);
    }

    /// Turns each expected failure into its message and exit status.
    static int run(IntSupplier action, Terminal terminal) {
        try {
            int status = action.getAsInt();
            terminal.finish();
            return status;
        } catch (Terminal.ClosedPipe _) {
            return 0;
        } catch (ParameterException usage) {
            terminal.error(String.valueOf(usage.getMessage()));
            terminal.error("see: " + usage.getCommandLine().getCommandSpec().qualifiedName() + " --help");
            return BAD_USAGE;
        } catch (CyclescopeException failure) {
            terminal.error(String.valueOf(failure.getMessage()));
            return failure instanceof CannotRunException command ? command.status() : FAILURE;
        }
    }

    private static int dispatch(String[] arguments, Terminal terminal) {
        String first = arguments.length == 0 ? "--help" : arguments[0].toLowerCase(Locale.ROOT);
        if (first.equals("help") && arguments.length > 1) {
            return dispatch(new String[] {arguments[1], "--help"}, terminal);
        }
        if (List.of("help", "-h", "--help").contains(first)) {
            terminal.print(Subcommand.overview());
            return 0;
        }
        if (first.equals("--version")) {
            terminal.print("cyclescope " + Main.class.getPackage().getImplementationVersion() + "\n");
            return 0;
        }
        Optional<Subcommand> subcommand = Subcommand.named(first);
        if (subcommand.isEmpty()) {
            terminal.error("there is no command '" + arguments[0] + "'; see: cyclescope --help");
            return BAD_USAGE;
        }
        return execute(subcommand.get(), Arrays.copyOfRange(arguments, 1, arguments.length), terminal);
    }

    private static int execute(Subcommand subcommand, String[] arguments, Terminal terminal) {
        Action action = subcommand.create();
        if (action.runsAnotherProgram()) {
            Thread.ofPlatform().daemon().start(Main::warmUp);
        }
        var parser = new CommandLine(action)
                .setCommandName("cyclescope " + subcommand.word())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setStopAtPositional(action.runsAnotherProgram())
                .setUsageHelpWidth(100);
        parser.getCommandSpec()
                .addOption(CommandLine.Model.OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("Show this help.")
                        .build())
                .usageMessage()
                .header(subcommand.summary() + "%n")
                .abbreviateSynopsis(true)
                .sortOptions(false);
        if (parser.parseArgs(arguments).isUsageHelpRequested()) {
            terminal.print(parser.getUsageMessage(CommandLine.Help.Ansi.OFF));
            return 0;
        }
        try {
            return action.run(terminal);
        } catch (UsageException usage) {
            throw new ParameterException(parser, usage.getMessage(), usage);
        }
    }

    /// The first native call and the first decimal take 30 ms, which can pass while the arguments are being parsed.
    private static void warmUp() {
        var _ = Demangler.demangle("_Z4warmIiEvv");
        var _ = Units.decimal(0.5, 1);
    }
}
