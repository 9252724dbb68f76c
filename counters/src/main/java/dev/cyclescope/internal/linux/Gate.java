package dev.cyclescope.internal.linux;

import java.lang.foreign.Arena;
import java.nio.file.Path;

/// A FIFO in a private folder. Whoever opens it for reading waits until [#letThrough].
public final class Gate implements AutoCloseable {
    private static final int OWNER_ONLY = 0600;
    private static final int O_WRONLY_NONBLOCK_CLOEXEC = 1 | 0x800 | 0x80000;

    private final Path folder;

    public Gate() {
        // Java's own would start a SecureRandom, which is slow and leaves descriptors for the child to inherit.
        String parent = System.getProperty("java.io.tmpdir");
        try (var arena = Arena.ofConfined()) {
            long name = Libc.call(
                    "mkdtemp", arena.allocateFrom(parent + "/cyclescopeXXXXXX").address());
            if (name == 0) {
                throw new SystemCallException("cannot make a folder in " + parent, Libc.errno());
            }
            folder = Path.of(Memory.getString(name));
        }
        shut();
    }

    private void shut() {
        if (call("mkfifo", path(), OWNER_ONLY) < 0) {
            var failure = new SystemCallException("mkfifo " + path(), Libc.errno());
            close();
            throw failure;
        }
    }

    public Path path() {
        return folder.resolve("gate");
    }

    /// Lets through only those who are waiting already: whoever comes meanwhile finds a new FIFO.
    public void letThrough() {
        Path passed = folder.resolve("passed");
        path().toFile().renameTo(passed.toFile());
        shut();
        int fd = call("open", passed, O_WRONLY_NONBLOCK_CLOEXEC);
        if (fd >= 0) {
            Syscall.CLOSE.call(fd, 0, 0);
        }
        passed.toFile().delete();
    }

    private static int call(String function, Path file, int argument) {
        try (var arena = Arena.ofConfined()) {
            return (int) Libc.call(function, arena.allocateFrom(file.toString()).address(), argument);
        }
    }

    @Override
    public void close() {
        path().toFile().delete();
        folder.toFile().delete();
    }
}
