package dev.cyclescope.internal.linux;

import java.lang.foreign.MemorySegment;

/// Memory mappings.
public final class Pages {
    private static final int PROT_READ = 1;
    private static final int PROT_READ_WRITE = 1 | 2;
    private static final int PROT_READ_EXEC = 1 | 4;
    private static final int MAP_SHARED = 1;
    private static final int MAP_PRIVATE_ANONYMOUS = 2 | 0x20;
    private static final int MAP_POPULATE = 0x8000;
    private static final int MADV_NOHUGEPAGE = 15;

    private Pages() {}

    /// Zeroed memory outside the Java heap, already touched, so that using it causes no page fault.
    public static long allocate(long bytes) {
        return Syscall.MMAP.call(0, bytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS | MAP_POPULATE, -1, 0);
    }

    /// Zeroed memory whose every page faults when it is first used.
    public static long untouched(long bytes) {
        long address = Syscall.MMAP.call(0, bytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
        try {
            Syscall.MADVISE.call(address, bytes, MADV_NOHUGEPAGE);
        } catch (SystemCallException _) {
            // The kernel has no huge pages, which would have taken one fault for many.
        }
        return address;
    }

    public static void free(long address, long bytes) {
        Syscall.MUNMAP.call(address, bytes, 0);
    }

    static long shared(int fd, long bytes) {
        return shared(fd, 0, bytes, true);
    }

    static long shared(int fd, long offset, long bytes, boolean writable) {
        return Syscall.MMAP.call(0, bytes, writable ? PROT_READ_WRITE : PROT_READ, MAP_SHARED, fd, offset);
    }

    /// On arm64 the kernel syncs the instruction cache when a page first becomes executable.
    static long executable(byte[] code) {
        long address = allocate(code.length);
        Memory.slice(address, code.length).copyFrom(MemorySegment.ofArray(code));
        Syscall.MPROTECT.call(address, code.length, PROT_READ_EXEC);
        return address;
    }
}
