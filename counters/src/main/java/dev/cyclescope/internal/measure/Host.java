package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.linux.Kernel;
import java.util.OptionalInt;
import java.util.OptionalLong;

/// What the kernel says of the machine as a whole.
public final class Host {
    /// `/proc/stat` counts in hundredths of a second on both architectures.
    private static final long NANOS_PER_JIFFY = 10_000_000;

    private static final int STEAL_FIELD = 8;

    private Host() {}

    /// The time so far for which a hypervisor kept the CPU, or all of them together, waiting.
    public static OptionalLong stealNanos(Kernel kernel, OptionalInt cpu) {
        String[] fields = line(kernel, "/proc/stat", cpu.isPresent() ? "cpu" + cpu.getAsInt() + " " : "cpu ");
        return fields.length > STEAL_FIELD
                ? OptionalLong.of(Long.parseLong(fields[STEAL_FIELD]) * NANOS_PER_JIFFY)
                : OptionalLong.empty();
    }

    static long availableBytes(Kernel kernel) {
        String[] fields = line(kernel, "/proc/meminfo", "MemAvailable:");
        return fields.length > 1 ? Long.parseLong(fields[1]) * 1024 : Long.MAX_VALUE;
    }

    private static String[] line(Kernel kernel, String file, String start) {
        return kernel.text(file)
                .orElse("")
                .lines()
                .filter(line -> line.startsWith(start))
                .findFirst()
                .orElse("")
                .split(" +", -1);
    }
}
