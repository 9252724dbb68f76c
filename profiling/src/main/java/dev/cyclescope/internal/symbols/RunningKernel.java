package dev.cyclescope.internal.symbols;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/// What plain files tell about the kernel that runs this process. On other systems they tell nothing.
public final class RunningKernel {
    private RunningKernel() {}

    public static byte[] read(String file) {
        try (var in = new FileInputStream(file);
                var content = new ByteArrayOutputStream()) {
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = in.read(buffer)) > 0; ) {
                content.write(buffer, 0, length);
            }
            return content.toByteArray();
        } catch (IOException _) {
            return new byte[0];
        }
    }

    public static String buildId() {
        return Elf.buildIdIn(MemorySegment.ofArray(read("/sys/kernel/notes")));
    }

    /// The vDSO, which every 64-bit process has the same copy of.
    public static Optional<MemorySegment> vdso() {
        try (var memory = new RandomAccessFile("/proc/self/mem", "r")) {
            for (String line : new String(read("/proc/self/maps"), UTF_8).split("\n", -1)) {
                if (line.endsWith(" [vdso]")) {
                    String[] range = line.split("[- ]", 3);
                    long start = Long.parseUnsignedLong(range[0], 16);
                    byte[] image = new byte[(int) (Long.parseUnsignedLong(range[1], 16) - start)];
                    memory.seek(start);
                    memory.readFully(image);
                    return Optional.of(MemorySegment.ofArray(image));
                }
            }
            return Optional.empty();
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
