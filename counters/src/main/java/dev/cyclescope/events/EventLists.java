package dev.cyclescope.events;

import dev.cyclescope.internal.events.Download;
import dev.cyclescope.internal.events.ListFiles;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;

/// Downloads the vendors' event lists. Nothing else in cyclescope uses the network.
///
/// ```java
/// CpuId cpu = Events.here().cpu().orElseThrow();
/// EventLists.fetch(cpu, EventLists.origin(cpu), EventLists.cache());
/// ```
public final class EventLists {
    private EventLists() {}

    /// Where [Events] looks by default: `cyclescope/event-lists` in the user's cache folder.
    public static Path cache() {
        return ListFiles.cache();
    }

    /// The folder that holds the mapfile, in a pinned revision of Intel's perfmon or, for AMD, of Linux.
    public static URI origin(CpuId cpu) {
        return URI.create(
                cpu.isAmd()
                        ? "https://raw.githubusercontent.com/torvalds/linux/v6.12/tools/perf/pmu-events/arch/x86/"
                        : "https://raw.githubusercontent.com/intel/perfmon/6dadedf3aa483393943e044ba5ec88a4507cd040/");
    }

    /// Saves a processor's lists below `into`, and returns them. Nothing there changes unless all arrive and can be
    /// read.
    public static List<Path> fetch(CpuId cpu, URI origin, Path into) {
        return Download.lists(cpu, origin, into);
    }
}
