package dev.cyclescope.cli;

import dev.cyclescope.events.Events;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;

/// `--event-lists` for the commands whose events are resolved deep in the library, or in another JVM.
public final class EventListsOption {
    @Option(names = "--event-lists", paramLabel = "DIR", description = "Take vendor event names from the lists in DIR.")
    void use(Path lists) {
        System.setProperty(Events.LISTS_PROPERTY, lists.toAbsolutePath().toString());
    }

    /// What another JVM needs to find the same lists.
    public static List<String> jvmFlags() {
        String lists = System.getProperty(Events.LISTS_PROPERTY);
        return lists == null ? List.of() : List.of("-D" + Events.LISTS_PROPERTY + "=" + lists);
    }
}
