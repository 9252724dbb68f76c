package dev.cyclescope.cli.measure;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.Signals;
import dev.cyclescope.cli.output.Terminal;
import dev.cyclescope.process.Child;
import dev.cyclescope.process.Exit;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Starts the workload's JVM, and prints what it leaves in the folder that the two share.
///
/// Its standard output is our standard error, so that nothing the workload prints can mix with the results.
final class WorkerJvm {
    static final String JOB = "job";
    static final String RESULT = "result";
    static final String FAILURE = "failure";

    private final List<String> flags;
    private final Path folder;
    private volatile @Nullable Child child;
    private volatile int signal;

    WorkerJvm(List<String> flags, Path folder) {
        this.flags = flags;
        this.folder = folder;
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

    /// Returns the exit status.
    int run(Job job, boolean json, Terminal terminal) {
        try {
            try (var out = new ObjectOutputStream(Files.newOutputStream(folder.resolve(JOB)))) {
                out.writeObject(job);
            }
            Exit exit = start(json).waitFor();
            boolean measured = Files.exists(folder.resolve(RESULT));
            if (measured) {
                Files.copy(folder.resolve(RESULT), terminal.out());
                terminal.finish();
            }
            if (Files.exists(folder.resolve(FAILURE))) {
                throw new CyclescopeException(Files.readString(folder.resolve(FAILURE)));
            }
            if (signal == 0 && (!measured || exit.status() != 0)) {
                throw new CyclescopeException(whyEnded(exit, measured));
            }
            if (!measured) {
                terminal.error("stopped before any iteration was measured");
            }
            return signal == 0 ? 0 : 128 + signal;
        } catch (IOException failure) {
            throw new CyclescopeException(
                    "cannot use the temporary folder " + folder + ": " + failure.getMessage(), failure);
        }
    }

    private Child start(boolean json) {
        var command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(flags);
        command.addAll(List.of(Worker.class.getName(), folder.toString(), Boolean.toString(json)));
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
