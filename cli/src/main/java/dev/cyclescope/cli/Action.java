package dev.cyclescope.cli;

import dev.cyclescope.cli.output.Terminal;
import java.nio.file.Path;
import java.util.List;

/// A subcommand, whose options picocli fills in. It reports a failure by throwing [CyclescopeException], or
/// [UsageException] for bad usage.
public interface Action {
    /// Returns the exit status.
    int run(Terminal terminal);

    /// Whether everything from the first operand on is another program's command line.
    default boolean runsAnotherProgram() {
        return false;
    }

    /// Arguments for short runs that load what this command usually needs, so that the AOT cache holds it.
    ///
    /// @param scratch a folder for their files
    List<List<String>> rehearsals(Path scratch);
}
