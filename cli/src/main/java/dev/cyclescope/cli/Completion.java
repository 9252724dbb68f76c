package dev.cyclescope.cli;

import picocli.AutoComplete;
import picocli.CommandLine;

/// Prints the completion script for bash and zsh that the package holds.
final class Completion {
    private Completion() {}

    public static void main(String[] arguments) {
        var all = new CommandLine(CommandLine.Model.CommandSpec.create());
        for (Subcommand command : Subcommand.values()) {
            all.addSubcommand(command.word(), command.create());
        }
        System.out.print(AutoComplete.bash("cyclescope", all));
    }
}
