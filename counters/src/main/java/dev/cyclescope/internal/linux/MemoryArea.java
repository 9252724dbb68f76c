package dev.cyclescope.internal.linux;

import java.util.ArrayList;
import java.util.List;

/// A line of `/proc/PID/maps`.
///
/// @param rights such as `r-xp`
/// @param path empty for anonymous memory
public record MemoryArea(long start, long end, String rights, long fileOffset, String path) {
    private static final int RIGHTS_LENGTH = 4;

    /// A process's areas that have all of these rights, such as `x`. Empty once it has ended.
    ///
    /// @param process a number, or `self`
    public static List<MemoryArea> of(Kernel kernel, String process, String wanted) {
        var areas = new ArrayList<MemoryArea>();
        for (String line :
                kernel.text("/proc/" + process + "/maps").orElse("").lines().toList()) {
            int afterRange = line.indexOf(' ') + 1;
            String rights = line.substring(afterRange, afterRange + RIGHTS_LENGTH);
            if (wanted.chars().allMatch(right -> rights.indexOf(right) >= 0)) {
                String[] range = line.split("[- ]", 3);
                String[] rest = range[2].split(" +", 5);
                areas.add(new MemoryArea(
                        Long.parseUnsignedLong(range[0], 16),
                        Long.parseUnsignedLong(range[1], 16),
                        rights,
                        Long.parseUnsignedLong(rest[1], 16),
                        rest.length < 5 ? "" : rest[4]));
            }
        }
        return areas;
    }

    /// As perf names it.
    public String name() {
        return path.isEmpty() ? "//anon" : path;
    }
}
