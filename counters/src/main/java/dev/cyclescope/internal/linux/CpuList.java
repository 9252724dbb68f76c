package dev.cyclescope.internal.linux;

import dev.cyclescope.CyclescopeException;
import java.util.BitSet;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The kernel's notation for a set of CPUs, such as `0-3,8`.
public final class CpuList {
    /// Above the largest `NR_CPUS` that the kernel can be built with.
    public static final int MAX_CPUS = 16384;

    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

    private CpuList() {}

    public static BitSet online(Kernel kernel) {
        return parse(kernel.text("/sys/devices/system/cpu/online").orElse(""));
    }

    public static BitSet only(int cpu) {
        var cpus = new BitSet();
        cpus.set(cpu);
        return cpus;
    }

    public static BitSet parse(String text) {
        var cpus = new BitSet();
        for (String part : text.isBlank() ? new String[0] : text.split(",", -1)) {
            Matcher range = RANGE.matcher(part.strip());
            int first = range.matches() ? Integer.parseInt(range.group(1)) : -1;
            int last = first < 0 || range.group(2) == null ? first : Integer.parseInt(range.group(2));
            if (first < 0 || last < first || last >= MAX_CPUS) {
                throw new CyclescopeException("'" + text + "' is not a list of CPUs; write one like 0-3,8");
            }
            cpus.set(first, last + 1);
        }
        return cpus;
    }

    public static String format(BitSet cpus) {
        var text = new StringJoiner(",");
        for (int first = cpus.nextSetBit(0); first >= 0; ) {
            int end = cpus.nextClearBit(first);
            text.add(end == first + 1 ? Integer.toString(first) : first + "-" + (end - 1));
            first = cpus.nextSetBit(end);
        }
        return text.toString();
    }
}
