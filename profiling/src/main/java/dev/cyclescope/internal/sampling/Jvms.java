package dev.cyclescope.internal.sampling;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/// Gets HotSpot, from JDK 17 on, to list its compiled code in `/tmp/perf-PID.map`.
public final class Jvms {
    private static final String VARIABLE = "JAVA_TOOL_OPTIONS";
    /// Without flushing, no address is used twice, so the one list at the exit is right for every sample.
    private static final String OPTIONS = "-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer "
            + "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:-MethodFlushing";

    private static final int PATIENCE_SECONDS = 15;

    private Jvms() {}

    /// For a command, which may start JVMs through any number of scripts. The user's own options come later, and win.
    public static Map<String, String> environment() {
        return Map.of(VARIABLE, (OPTIONS + " " + System.getenv().getOrDefault(VARIABLE, "")).strip());
    }

    /// Asks a running JVM, and returns why that failed if it did. `jcmd` signals only a process that handles it.
    public static Optional<String> requestMap(int pid) {
        var command = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/jcmd",
                        "-J-XX:TieredStopAtLevel=1",
                        "-J-XX:+UseSerialGC",
                        "-J-Dsun.tools.attach.attachTimeout=3000",
                        Integer.toString(pid),
                        "Compiler.perfmap")
                .redirectErrorStream(true);
        command.environment().remove(VARIABLE);
        try {
            Process jcmd = command.start();
            try (InputStream out = jcmd.getInputStream()) {
                if (!jcmd.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                    return Optional.of("it did not answer");
                }
                Optional<String> complaint = new String(out.readAllBytes(), UTF_8)
                        .lines()
                        .filter(line -> line.contains("Exception: "))
                        .findFirst();
                return complaint.map(line -> line.substring(line.indexOf(": ") + 2));
            } finally {
                jcmd.destroy();
            }
        } catch (IOException | InterruptedException failure) {
            return Optional.of(String.valueOf(failure.getMessage()));
        }
    }
}
