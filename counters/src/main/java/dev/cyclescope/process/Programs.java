package dev.cyclescope.process;

import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// Looks for programs as [Child#start] will.
public final class Programs {
    private Programs() {}

    /// For those who must replace a file before they start a command, so that a typing error costs nothing.
    ///
    /// @throws CannotRunException if there is no such program, or it may not be run
    public static void requireRunnable(List<String> command) {
        String name = command.getFirst();
        // A name that the locale cannot spell is beyond Java's own file names, but not beyond a child.
        if (name.indexOf('\uFFFD') < 0 && find(name).isEmpty()) {
            int errno = places(name).stream().anyMatch(File::exists) ? Errno.EACCES : Errno.ENOENT;
            throw new CannotRunException(new SystemCallException("cannot run " + name, errno));
        }
    }

    /// The file that a command with this first word runs.
    public static Optional<File> find(String name) {
        return places(name).stream()
                .filter(file -> file.isFile() && file.canExecute())
                .findFirst();
    }

    private static List<File> places(String name) {
        return name.contains("/")
                ? List.of(new File(name))
                : Stream.of(System.getenv()
                                .getOrDefault("PATH", "/bin:/usr/bin")
                                .split(":", -1))
                        .map(folder -> new File(folder.isEmpty() ? "." : folder, name))
                        .toList();
    }
}
