package dev.cyclescope.internal.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/// This process's open files.
public final class Descriptors {
    private static final int F_SETFD = 2;
    private static final int FD_CLOEXEC = 1;

    private Descriptors() {}

    /// Keeps a file that Java has just created from the programs that we start. Java does not tell its descriptor.
    public static void closeOnExec(Path file) {
        for (String fd : Kernel.real().list("/proc/self/fd")) {
            try {
                if (Integer.parseInt(fd) > 2
                        && Files.isRegularFile(file)
                        && Files.isSameFile(Path.of("/proc/self/fd", fd), file)) {
                    Libc.call("fcntl", Integer.parseInt(fd), F_SETFD, FD_CLOEXEC);
                }
            } catch (IOException _) {
                // Closed since it was listed, as the listing's own descriptor is.
            }
        }
    }
}
