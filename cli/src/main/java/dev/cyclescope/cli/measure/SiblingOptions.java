package dev.cyclescope.cli.measure;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.cli.UsageException;
import dev.cyclescope.measure.Siblings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/// The options of `measure` that run a second workload beside the first.
final class SiblingOptions {
    private static final List<String> FOR_ONE_WORKLOAD =
            List.of("--iterations", "--warmup", "--slow", "--csv", "--html", "--trace-slow", "--forks");

    @Option(
            names = "--sibling",
            paramLabel = "WORKLOAD",
            description = "Compare running alone and with this on the core's other SMT thread.")
    private @Nullable String sibling;

    @Option(
            names = "--sibling-cpu",
            paramLabel = "N",
            description = "Put the second workload on this CPU, sibling or not.")
    private @Nullable Integer cpu;

    @Option(names = "--attribution", description = "Find out whether each event is counted per thread or per core.")
    private boolean attribution;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.@Nullable CommandSpec command;

    /// Whatever can be refused before anything is compiled.
    void check(@Nullable Integer firstCpu) {
        if (sibling == null && !attribution) {
            if (cpu != null) {
                throw new UsageException("--sibling-cpu needs --sibling or --attribution");
            }
            return;
        }
        CommandLine.ParseResult given = requireNonNull(command).commandLine().getParseResult();
        FOR_ONE_WORKLOAD.stream().filter(given::hasMatchedOption).findFirst().ifPresent(option -> {
            throw new UsageException(
                    option + " is about single iterations, and cannot be used with --sibling or --attribution");
        });
        Siblings.cpusFor(SiblingJob.optional(firstCpu), SiblingJob.optional(cpu));
    }

    /// Null for one workload. Without `--sibling`, the second is another instance of the first.
    @Nullable
    SiblingJob job(String workload, Target first, String classPath, Path scratch) {
        if (sibling == null && !attribution) {
            return null;
        }
        String name = sibling == null ? workload : sibling;
        Target second = Target.of(name, classPath, "", "", scratch.resolve("sibling"));
        if (first instanceof JavaTarget one
                && second instanceof JavaTarget other
                && areDifferentFiles(workload, name)
                && !Collections.disjoint(one.candidates(), other.candidates())) {
            throw new UsageException(workload + " and " + name
                    + " declare classes of the same name; rename one, since both are loaded together");
        }
        return new SiblingJob(name, second, cpu, attribution);
    }

    private static boolean areDifferentFiles(String one, String other) {
        try {
            return Files.mismatch(Path.of(one), Path.of(other)) >= 0;
        } catch (IOException _) {
            // One of them is a class's name.
            return false;
        }
    }
}
