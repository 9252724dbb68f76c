package dev.cyclescope.cli;

import dev.cyclescope.events.Events;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/// `--event-lists`. It sets the library's property, since events are resolved deep in the library, or in another JVM.
public final class EventListsOption {
    /// The lists are read only when a name needs them, and a mistyped place should not wait until then.
    static final class Existing implements CommandLine.ITypeConverter<Path> {
        @Override
        public Path convert(String text) {
            if (!Files.exists(Path.of(text))) {
                throw new CommandLine.TypeConversionException(text + " does not exist");
            }
            return Path.of(text);
        }
    }

    private boolean given;

    @Option(
            names = "--event-lists",
            paramLabel = "DIR",
            converter = Existing.class,
            description = "Take vendor event names from a copy of Intel's perfmon or Linux's pmu-events.")
    void use(Path lists) {
        given = true;
        System.setProperty(Events.LISTS_PROPERTY, lists.toAbsolutePath().toString());
    }

    public boolean isGiven() {
        return given;
    }

    /// What another JVM needs to find the same lists.
    public static List<String> jvmFlags() {
        String lists = System.getProperty(Events.LISTS_PROPERTY);
        return lists == null ? List.of() : List.of("-D" + Events.LISTS_PROPERTY + "=" + lists);
    }
}
