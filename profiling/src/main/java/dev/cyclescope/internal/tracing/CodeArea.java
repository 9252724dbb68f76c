package dev.cyclescope.internal.tracing;

import dev.cyclescope.internal.linux.Kernel;
import java.util.ArrayList;
import java.util.List;

/// An executable mapping of a running process.
///
/// @param mayChange whether its bytes can change with no system call
/// @param path as perf names it
public record CodeArea(long start, long end, long fileOffset, boolean mayChange, String path) {
    private static final String ANONYMOUS = "//anon";

    /// Empty once the thread has ended.
    public static List<CodeArea> of(int tid) {
        var areas = new ArrayList<CodeArea>();
        for (String line :
                Kernel.real().text("/proc/" + tid + "/maps").orElse("").split("\n", -1)) {
            int rights = line.indexOf(' ') + 1;
            if (line.startsWith("x", rights + 2)) {
                String[] fields = line.split("[- ]", 3);
                String[] rest = fields[2].split(" +", 5);
                areas.add(new CodeArea(
                        Long.parseUnsignedLong(fields[0], 16),
                        Long.parseUnsignedLong(fields[1], 16),
                        Long.parseUnsignedLong(rest[1], 16),
                        rest[0].contains("w") || rest[0].contains("s"),
                        rest.length < 5 || rest[4].isEmpty() ? ANONYMOUS : rest[4]));
            }
        }
        return areas;
    }

    /// Whether a reader of the recording will find no file with the code of a mapping of this name.
    public static boolean isInNoFile(String path) {
        return path.startsWith("/")
                ? path.startsWith(ANONYMOUS) || path.endsWith(" (deleted)")
                : !path.equals("[vdso]") && !path.equals("[vsyscall]");
    }

    public boolean isInNoFile() {
        return isInNoFile(path);
    }

    public boolean contains(long address) {
        return Long.compareUnsigned(address - start, end - start) < 0;
    }
}
