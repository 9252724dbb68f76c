package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/// An open file. A `FileChannel` would lose the error number, close when its thread is interrupted, and leak into
/// the programs that we start.
public final class Descriptor implements Device {
    private static final int AT_FDCWD = -100;
    private static final int O_RDONLY = 0;
    private static final int O_RDWR = 2;
    private static final int O_CREAT = 0x40;
    private static final int O_SYNC = 0x101000;
    private static final int O_CLOEXEC = 0x80000;
    private static final int OWNER_ONLY = 0600;
    private static final int LOCK_SH = 1;
    private static final int LOCK_EX = 2;
    private static final int LOCK_NB = 4;
    private static final int PROT_READ = 1;
    private static final int MAP_SHARED = 1;

    private final int fd;

    private Descriptor(Path path, int flags) {
        try (var arena = Arena.ofConfined()) {
            long name = arena.allocateFrom(path.toString()).address();
            fd = (int) Syscall.OPENAT.call(AT_FDCWD, name, flags | O_CLOEXEC, OWNER_ONLY, 0, 0);
        }
    }

    public static Descriptor open(Path path, boolean writable) {
        return new Descriptor(path, writable ? O_RDWR : O_RDONLY);
    }

    public static Descriptor create(Path path) {
        return new Descriptor(path, O_RDWR | O_CREAT);
    }

    /// Maps a part of a file such as `/dev/mem`, uncached and for reads of 4 bytes.
    static Device map(Path path, long start, long length) {
        long address;
        try (var file = new Descriptor(path, O_RDONLY | O_SYNC)) {
            address = Syscall.MMAP.call(0, length, PROT_READ, MAP_SHARED, file.fd, start);
        }
        return new Device() {
            @Override
            public long read(long offset, int bytes) {
                // Volatile, so that it is one load and is never reused.
                return Integer.toUnsignedLong(
                        (int) JAVA_INT.varHandle().getVolatile(Memory.slice(address, length), offset));
            }

            @Override
            public void write(long offset, int bytes, long value) {
                throw new SystemCallException("write", Errno.EACCES);
            }

            @Override
            public void close() {
                Pages.free(address, length);
            }
        };
    }

    @Override
    public long read(long offset, int bytes) {
        return transfer(Syscall.PREAD64, offset, bytes, 0);
    }

    @Override
    public void write(long offset, int bytes, long value) {
        transfer(Syscall.PWRITE64, offset, bytes, value);
    }

    private long transfer(Syscall call, long offset, int bytes, long value) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocateFrom(JAVA_LONG, value);
            // Without CAP_SYS_ADMIN, PCI configuration space ends after 64 bytes, with no error.
            if (call.call(fd, buffer.address(), bytes, offset, 0, 0) != bytes) {
                throw new SystemCallException("a short transfer", Errno.EACCES);
            }
            return buffer.get(JAVA_LONG, 0);
        }
    }

    /// The lock lasts until this is closed or the process dies, and also excludes this process's other descriptors.
    public boolean tryLock(boolean exclusive) {
        try {
            Syscall.FLOCK.call(fd, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB, 0);
            return true;
        } catch (SystemCallException failure) {
            if (failure.errno() != Errno.EAGAIN) {
                throw failure;
            }
            return false;
        }
    }

    @Override
    public void close() {
        Syscall.CLOSE.call(fd, 0, 0);
    }
}
