package dev.cyclescope.cli.measure;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.EventListsOption;
import dev.cyclescope.cli.Signals;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Exit;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Starts the workload's JVMs one after another, and prints what each leaves in the folder that it shares with us.
///
/// Their standard output is our standard error, so that nothing the workload prints can mix with the results.
final class WorkerJvm {
    static final String JOB = "job";
    static final String TEXT = "text";
    static final String JSON = "json";
    static final String FAILURE = "failure";

    private final List<String> flags;
    private final Path scratch;
    private final List<Path> measured = new ArrayList<>();
    private volatile @Nullable Child child;
    private volatile int signal;

    WorkerJvm(List<String> flags, Path scratch) {
        this.flags = flags;
        this.scratch = scratch;
        Signals.onTermination(number -> {
            signal = number;
            stopChild();
        });
    }

    private void stopChild() {
        Child running = child;
        if (running != null && signal != 0) {
            running.signal(Child.SIGTERM);
        }
    }

    /// Returns the exit status. What was measured is printed even if a later JVM fails.
    int run(Job job, Terminal terminal) {
        try {
            Optional<String> failure = Optional.empty();
            for (int fork = 1; fork <= Math.max(1, job.forks()) && signal == 0 && failure.isEmpty(); fork++) {
                if (job.forks() > 1) {
                    terminal.progress("Fork " + fork + " of " + job.forks());
                }
                failure = runOne(job, Files.createDirectory(scratch.resolve("fork-" + fork)));
            }
            terminal.clearProgress();
            if (!measured.isEmpty()) {
                print(job, terminal);
            }
            if (failure.isPresent()) {
                throw new CyclescopeException(failure.get());
            }
            if (measured.isEmpty()) {
                terminal.error("stopped before any iteration was measured");
            }
            return signal == 0 ? 0 : 128 + signal;
        } catch (IOException | UncheckedIOException failure) {
            throw new CyclescopeException(
                    "cannot use the temporary folder " + scratch + ": " + failure.getMessage(), failure);
        }
    }

    /// Returns why it failed, if it did.
    private Optional<String> runOne(Job job, Path folder) throws IOException {
        try (var out = new ObjectOutputStream(Files.newOutputStream(folder.resolve(JOB)))) {
            out.writeObject(job);
        }
        Exit exit = start(folder).waitFor();
        boolean hasResult = Files.exists(folder.resolve(job.json() ? JSON : TEXT));
        if (hasResult) {
            measured.add(folder);
        }
        if (Files.exists(folder.resolve(FAILURE))) {
            return Optional.of(Files.readString(folder.resolve(FAILURE)));
        }
        return signal == 0 && (!hasResult || exit.status() != 0)
                ? Optional.of(whyEnded(exit, hasResult))
                : Optional.empty();
    }

    private void print(Job job, Terminal terminal) throws IOException {
        if (job.forks() == 0) {
            Files.copy(measured.getFirst().resolve(job.json() ? JSON : TEXT), terminal.out());
        } else if (job.json()) {
            Forks.printJson(job.name(), measured, terminal.out());
        } else {
            Forks.printText(measured, terminal);
        }
        terminal.finish();
    }

    private Child start(Path folder) {
        var command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(EventListsOption.jvmFlags());
        command.addAll(flags);
        command.addAll(List.of(Worker.class.getName(), folder.toString()));
        Child started = Child.startWithOutputOnStderr(command);
        child = started;
        stopChild();
        return started;
    }

    private static String whyEnded(Exit exit, boolean measured) {
        String how = exit.signal() == 0 ? "exited with status " + exit.code() : "was killed by signal " + exit.signal();
        return "the workload's JVM " + how + (measured ? " after" : " before") + " the last iteration; "
                + (exit.signal() == 0
                        ? "check the -J flags, and that the workload does not call exit"
                        : "the workload crashed or ran out of memory");
    }
}
