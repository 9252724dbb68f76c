package dev.cyclescope.internal.causes;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.MemoryArea;
import java.util.HashMap;
import java.util.Map;

/// The addresses of this JVM's own performance counters, those that `jstat` reads. They stay mapped for its life.
final class JvmCounters {
    // Offsets in HotSpot's PerfDataPrologue and PerfDataEntry.
    private static final int FIRST_ENTRY = 24;
    private static final int ENTRIES = 28;
    private static final int NAME_OFFSET = 4;
    private static final int DATA_OFFSET = 16;

    private JvmCounters() {}

    /// By name; empty if the JVM keeps them in no file.
    static Map<String, Long> find() {
        var addresses = new HashMap<String, Long>();
        String ours = ".*/hsperfdata_[^/]*/" + ProcessHandle.current().pid() + "( \\(deleted\\))?";
        MemoryArea.of(Kernel.real(), "self", "ws").stream()
                .filter(area -> area.path().matches(ours))
                .findFirst()
                .ifPresent(area -> index(area.start(), addresses));
        return addresses;
    }

    private static void index(long start, Map<String, Long> addresses) {
        long entry = start + Memory.getInt(start + FIRST_ENTRY);
        for (int left = Memory.getInt(start + ENTRIES); left > 0; left--, entry += Memory.getInt(entry)) {
            addresses.put(
                    Memory.getString(entry + Memory.getInt(entry + NAME_OFFSET)),
                    entry + Memory.getInt(entry + DATA_OFFSET));
        }
    }
}
