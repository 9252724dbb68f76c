package dev.cyclescope.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/// What a program printed, and its exit status.
public record Outcome(int status, String out, String err) {
    private static final long PATIENCE_SECONDS = 600;

    public static Outcome of(Object... command) {
        return of(Arrays.stream(command).map(String::valueOf).toList());
    }

    public static Outcome of(List<String> command) {
        return of(new ProcessBuilder(command), _ -> {});
    }

    /// @param meanwhile is given the running process
    public static Outcome of(ProcessBuilder command, Consumer<Process> meanwhile) {
        try {
            Path folder = Scratch.folder();
            Path out = folder.resolve("out");
            Path err = folder.resolve("err");
            Process process = command.redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            try {
                meanwhile.accept(process);
                process.getOutputStream().close();
                if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                    throw new AssertionError(command.command() + " did not end");
                }
            } finally {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
            return new Outcome(
                    process.exitValue(),
                    new String(Files.readAllBytes(out), UTF_8),
                    new String(Files.readAllBytes(err), UTF_8));
        } catch (IOException | InterruptedException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /// The standard output of a program that must have succeeded.
    public String output() {
        if (status != 0) {
            throw new AssertionError("exit status " + status + "\n" + out + err);
        }
        return out;
    }
}
