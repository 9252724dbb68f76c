package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.linux.Kernel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    /// The interrupts that the CPU has taken so far, by the kernel's description of each kind.
    static Map<String, Long> interrupts(Kernel kernel, int cpu) {
        List<String[]> lines = kernel.text("/proc/interrupts")
                .orElse("")
                .lines()
                .map(line -> line.strip().split(" +", -1))
                .toList();
        List<String> cpus = lines.isEmpty() ? List.of() : List.of(lines.getFirst());
        int column = 1 + cpus.indexOf("CPU" + cpu);
        var counts = new HashMap<String, Long>();
        for (String[] fields : lines) {
            if (column > 0 && fields.length > 1 + cpus.size()) {
                // A device's line has its controller and trigger before its name.
                String kind = Character.isDigit(fields[0].charAt(0))
                        ? fields[fields.length - 1]
                        : String.join(" ", Arrays.copyOfRange(fields, 1 + cpus.size(), fields.length));
                counts.merge(kind, Long.parseLong(fields[column]), Long::sum);
            }
        }
        return counts;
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
