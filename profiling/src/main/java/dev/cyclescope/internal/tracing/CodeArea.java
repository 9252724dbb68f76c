package dev.cyclescope.internal.tracing;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.MemoryArea;
import java.util.List;

/// An executable mapping of a running process.
///
/// @param mayChange whether its bytes can change with no system call
/// @param path as perf names it
public record CodeArea(long start, long end, long fileOffset, boolean mayChange, String path) {
    private static final String ANONYMOUS = "//anon";

    /// Empty once the thread has ended.
    public static List<CodeArea> of(int tid) {
        return MemoryArea.of(Kernel.real(), Integer.toString(tid), "x").stream()
                .map(area -> new CodeArea(
                        area.start(),
                        area.end(),
                        area.fileOffset(),
                        area.rights().contains("w") || area.rights().contains("s"),
                        area.name()))
                .toList();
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
