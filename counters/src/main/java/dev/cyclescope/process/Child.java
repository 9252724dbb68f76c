package dev.cyclescope.process;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Spawn;
import dev.cyclescope.internal.linux.SystemCallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// A program started as a shell would start it: with this process's environment and inherited descriptors.
///
/// ```java
/// Exit exit = Child.start(List.of("make", "test")).waitFor();
/// ```
public final class Child {
    public static final int SIGINT = 2;
    public static final int SIGKILL = 9;
    public static final int SIGTERM = 15;

    private static final int STDOUT = 1;
    private static final int STDERR = 2;

    private final int pid;
    private volatile boolean ended;

    private Child(List<String> command, Map<Integer, Integer> redirects) {
        pid = Spawn.start(command, redirects, descriptorsOfTheJvm());
    }

    public static Child start(List<String> command) {
        return new Child(command, Map.of());
    }

    /// Starts a program whose standard output goes to our standard error, so that it cannot mix with results.
    public static Child startWithOutputOnStderr(List<String> command) {
        return new Child(command, Map.of(STDOUT, STDERR));
    }

    /// For a program that is itself a child: has the kernel kill this process if its parent dies first.
    public static void dieWithParent() {
        Spawn.signalOnParentDeath(SIGKILL);
    }

    /// The JVM keeps its modules and jars open without close-on-exec.
    private static List<Integer> descriptorsOfTheJvm() {
        var descriptors = new ArrayList<Integer>();
        for (String name : Kernel.real().list("/proc/self/fd")) {
            try {
                String target =
                        Files.readSymbolicLink(Path.of("/proc/self/fd", name)).toString();
                int fd = Integer.parseInt(name);
                if (fd > STDERR && (target.endsWith(".jar") || target.startsWith(System.getProperty("java.home")))) {
                    descriptors.add(fd);
                }
            } catch (IOException _) {
                // Closed since it was listed, as the listing's own descriptor is.
            }
        }
        return descriptors;
    }

    public int pid() {
        return pid;
    }

    /// Does nothing once the child has been waited for, since its pid may then be another's.
    public void signal(int signal) {
        try {
            if (!ended) {
                Spawn.signal(pid, signal);
            }
        } catch (SystemCallException _) {
            // It ended just now.
        }
    }

    /// May be called once.
    public Exit waitFor() {
        Exit exit = Exit.ofWaitStatus(Spawn.waitFor(pid));
        ended = true;
        return exit;
    }
}
