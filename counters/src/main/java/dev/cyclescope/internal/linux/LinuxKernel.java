package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.cyclescope.internal.records.EventAttr;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// The running kernel.
final class LinuxKernel implements Kernel {
    private static final int PERF_FLAG_FD_CLOEXEC = 8;
    private static final Map<ByteBuffer, Long> LOADED_CODE = new ConcurrentHashMap<>();

    private final Arch arch = Arch.current();

    @Override
    public Arch arch() {
        return arch;
    }

    @Override
    public Path path(String absolute) {
        return Path.of(absolute);
    }

    @Override
    public int perfEventOpen(EventAttr attr, int pid, int cpu, int groupFd) {
        try (var arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_BYTE, attr.toBytes()).address();
            return (int) Syscall.PERF_EVENT_OPEN.call(address, pid, cpu, groupFd, PERF_FLAG_FD_CLOEXEC, 0);
        }
    }

    @Override
    public long map(int fd, long bytes) {
        return Pages.shared(fd, bytes);
    }

    @Override
    public void unmap(long address, long bytes) {
        Pages.free(address, bytes);
    }

    @Override
    public long read(int fd, long address, long bytes) {
        return Syscall.READ.call(fd, address, bytes);
    }

    @Override
    public void ioctl(int fd, long request, long argument) {
        Syscall.IOCTL.call(fd, request, argument);
    }

    @Override
    public void close(int fd) {
        Syscall.CLOSE.call(fd, 0, 0);
    }

    @Override
    public long loadCode(byte[] code) {
        return LOADED_CODE.computeIfAbsent(ByteBuffer.wrap(code.clone()), _ -> Pages.executable(code));
    }
}
