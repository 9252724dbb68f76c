package dev.cyclescope.internal.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.records.EventAttr;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/// The one way to the machine's counters and its description, so that a test can present another machine.
///
/// A call that fails throws [SystemCallException].
public interface Kernel {
    int THIS_THREAD = 0;
    int ANY_CPU = -1;
    int NO_GROUP = -1;

    long IOC_ENABLE = 0x2400;
    long IOC_DISABLE = 0x2401;
    long IOC_SET_OUTPUT = 0x2405;
    long IOC_SET_FILTER = 0x40082406;
    long IOC_ID = 0x80082407L;

    static Kernel real() {
        return new LinuxKernel();
    }

    Arch arch();

    /// Where a file such as `/proc/stat` is found.
    Path path(String absolute);

    /// Returns a descriptor that closes on exec.
    int perfEventOpen(EventAttr attr, int pid, int cpu, int groupFd);

    /// Maps an event's pages, shared and writable, and returns their address.
    long map(int fd, long bytes);

    /// Maps an event's AUX area, where the hardware writes a trace. It wraps round unless it is writable.
    default long mapAux(int fd, long offset, long bytes, boolean writable) {
        return Pages.shared(fd, offset, bytes, writable);
    }

    void unmap(long address, long bytes);

    long read(int fd, long address, long bytes);

    void ioctl(int fd, long request, long argument);

    void close(int fd);

    /// Returns the address of an executable copy of `code`, which is never unmapped.
    long loadCode(byte[] code);

    /// EAX, EBX, ECX and EDX after the x86 CPUID instruction, on one CPU or on [#ANY_CPU].
    default int[] cpuid(int cpu, int leaf, int subleaf) {
        return CpuidInstruction.run(this, cpu, leaf, subleaf);
    }

    /// Opens a file of registers, such as `/dev/cpu/0/msr`.
    default Device openDevice(String absolute, boolean writable) {
        return Descriptor.open(path(absolute), writable);
    }

    /// Maps whole pages of a file such as `/dev/mem` for reading. Offsets count from `start`.
    default Device mapDevice(String absolute, long start, long bytes) {
        return Descriptor.map(path(absolute), start, bytes);
    }

    /// The trimmed content of a file under `/sys` or `/proc`; empty if it is absent or may not be read.
    default Optional<String> text(String absolute) {
        // Not Files.readString: a sysctl answers only its first read, and that method's first is of one byte.
        try (var in = new FileInputStream(path(absolute).toFile());
                var content = new ByteArrayOutputStream()) {
            byte[] buffer = new byte[8192];
            for (int length; (length = in.read(buffer)) > 0; ) {
                content.write(buffer, 0, length);
            }
            return Optional.of(content.toString(UTF_8).strip());
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    default OptionalLong number(String absolute) {
        return text(absolute).map(text -> OptionalLong.of(Long.parseLong(text))).orElse(OptionalLong.empty());
    }

    /// The sorted names in a directory; empty if it is absent or may not be read.
    default List<String> list(String absolute) {
        String[] names = path(absolute).toFile().list();
        return names == null ? List.of() : Arrays.stream(names).sorted().toList();
    }
}
