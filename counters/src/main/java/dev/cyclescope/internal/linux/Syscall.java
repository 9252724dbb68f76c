package dev.cyclescope.internal.linux;

import java.lang.foreign.MemorySegment;
import java.util.Locale;

/// System calls, by their numbers on x86-64 and on arm64.
enum Syscall {
    READ(0, 63),
    CLOSE(3, 57),
    MMAP(9, 222),
    MPROTECT(10, 226),
    MUNMAP(11, 215),
    IOCTL(16, 29),
    PREAD64(17, 67),
    PWRITE64(18, 68),
    MADVISE(28, 233),
    WAIT4(61, 260),
    KILL(62, 129),
    FLOCK(73, 32),
    GETRUSAGE(98, 165),
    PTRACE(101, 117),
    PRCTL(157, 167),
    TKILL(200, 130),
    SCHED_SETAFFINITY(203, 122),
    SCHED_GETAFFINITY(204, 123),
    OPENAT(257, 56),
    PERF_EVENT_OPEN(298, 241),
    SCHED_SETATTR(314, 274),
    SCHED_GETATTR(315, 275),
    FSOPEN(430, 430),
    FSCONFIG(431, 431),
    FSMOUNT(432, 432);

    // long syscall(long number, ...)
    private static final MemorySegment SYSCALL = Libc.function("syscall");

    private final int number;

    Syscall(int x86, int arm64) {
        number = Arch.current() == Arch.X86_64 ? x86 : arm64;
    }

    long call(long a, long b, long c) {
        return call(a, b, c, 0, 0, 0);
    }

    /// Repeats a call that a signal interrupted, and throws [SystemCallException] for any other error.
    long call(long a, long b, long c, long d, long e, long f) {
        while (true) {
            long result = Libc.call(SYSCALL, number, a, b, c, d, e, f);
            if (result != -1) {
                return result;
            }
            int errno = Libc.errno();
            if (errno != Errno.EINTR) {
                throw new SystemCallException(name().toLowerCase(Locale.ROOT), errno);
            }
        }
    }
}
