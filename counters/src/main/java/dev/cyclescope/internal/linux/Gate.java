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
        if (withName("mkfifo", OWNER_ONLY) < 0) {
            var failure = new SystemCallException("mkfifo " + path(), Libc.errno());
            close();
            throw failure;
        }
    }

    public Path path() {
        return folder.resolve("gate");
    }

    /// Returns false if nobody was waiting.
    public boolean letThrough() {
        int fd = withName("open", O_WRONLY_NONBLOCK_CLOEXEC);
        if (fd >= 0) {
            Syscall.CLOSE.call(fd, 0, 0);
        }
        return fd >= 0;
    }

    private int withName(String function, int argument) {
        try (var arena = Arena.ofConfined()) {
            return (int)
                    Libc.call(function, arena.allocateFrom(path().toString()).address(), argument);
        }
    }

    @Override
    public void close() {
        path().toFile().delete();
        folder.toFile().delete();
    }
}
