package dev.cyclescope.tracing;

import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/// Another JVM, in a loop of compiled methods that logs values.
final class Looping implements AutoCloseable {
    static final long FACTOR = 0x9e37_79b9_7f4a_7c15L;

    static volatile long sink;

    final int pid;
    final int tid;
    final PtWrite.Form form;

    private final Process process;

    Looping(String... options) throws IOException {
        Object[] words = Stream.concat(
                        Stream.of(options),
                        Stream.of(
                                "-Xbatch",
                                "-XX:-TieredCompilation",
                                "-XX:+UseSerialGC",
                                "-XX:CompileCommand=quiet",
                                "-XX:CompileCommand=dontinline,*Looping::*",
                                Looping.class))
                .toArray();
        process = new ProcessBuilder(Jvm.command(words))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String[] ready = process.inputReader().readLine().split(" ", -1);
        pid = (int) process.pid();
        tid = Integer.parseInt(ready[0]);
        form = PtWrite.Form.valueOf(ready[1]);
    }

    public static void main(String[] arguments) {
        String ready = Proc.ownTid() + " " + PtWrite.form();
        for (int turn = 0; ; turn++) {
            outer(turn & 0xFF);
            if (turn == 2_000_000) {
                // Another thread tells, once this one is back in compiled code.
                new Thread(() -> announce(ready)).start();
            }
        }
    }

    private static void announce(String ready) {
        LockSupport.parkNanos(300_000_000);
        System.out.println(ready);
    }

    private static void outer(int turn) {
        sink = turn % 2 == 0 ? even(turn) : odd(turn);
        PtWrite.write(turn * FACTOR);
        PtWrite.write(-turn);
    }

    private static long even(int turn) {
        return turn / 2;
    }

    private static long odd(int turn) {
        return 3L * turn + 1;
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.deleteIfExists(Path.of("/tmp/perf-" + pid + ".map"));
        Files.deleteIfExists(Path.of("/tmp/.java_pid" + pid));
    }
}
