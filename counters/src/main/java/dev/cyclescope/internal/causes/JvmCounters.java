package dev.cyclescope.internal.causes;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Memory;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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
        Pattern ours = Pattern.compile("^([0-9a-f]+)-\\S+ rw-s .*/hsperfdata_[^/]*/"
                + ProcessHandle.current().pid() + "( \\(deleted\\))?$");
        Kernel.real()
                .text("/proc/self/maps")
                .orElse("")
                .lines()
                .filter(line -> line.contains("/hsperfdata_"))
                .map(ours::matcher)
                .filter(Matcher::find)
                .findFirst()
                .ifPresent(mapping -> index(Long.parseLong(mapping.group(1), 16), addresses));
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
