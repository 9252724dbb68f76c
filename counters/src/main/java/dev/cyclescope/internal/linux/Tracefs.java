package dev.cyclescope.internal.linux;

import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Looks up tracepoints. Where tracefs is not mounted, root gets a detached mount that no other process can see.
public final class Tracefs implements AutoCloseable {
    private static final int CLOEXEC = 1;
    private static final int FSCONFIG_CMD_CREATE = 6;
    private static final int NOT_DETACHED = -1;

    private final Kernel kernel;
    private final String events;
    private final int mountFd;

    private Tracefs(Kernel kernel, String root, int mountFd) {
        this.kernel = kernel;
        this.events = root + "/events/";
        this.mountFd = mountFd;
    }

    /// Empty if this user can neither read nor mount it.
    public static Optional<Tracefs> open(Kernel kernel) {
        for (String root : List.of("/sys/kernel/tracing", "/sys/kernel/debug/tracing")) {
            if (Files.isReadable(kernel.path(root + "/events"))) {
                return Optional.of(new Tracefs(kernel, root, NOT_DETACHED));
            }
        }
        try {
            int fd = mountDetached();
            return Optional.of(new Tracefs(kernel, "/proc/self/fd/" + fd, fd));
        } catch (SystemCallException _) {
            return Optional.empty();
        }
    }

    private static int mountDetached() {
        try (var arena = Arena.ofConfined()) {
            long context = Syscall.FSOPEN.call(arena.allocateFrom("tracefs").address(), CLOEXEC, 0);
            try {
                Syscall.FSCONFIG.call(context, FSCONFIG_CMD_CREATE, 0);
                return (int) Syscall.FSMOUNT.call(context, CLOEXEC, 0);
            } finally {
                Syscall.CLOSE.call(context, 0, 0);
            }
        }
    }

    public List<String> systems() {
        return folders(events);
    }

    public List<String> names(String system) {
        return folders(events + system);
    }

    private List<String> folders(String parent) {
        return kernel.list(parent).stream()
                .filter(name -> Files.isDirectory(kernel.path(parent + "/" + name)))
                .toList();
    }

    /// The `config` of a tracepoint such as `irq`, `softirq_entry`.
    public OptionalLong id(String system, String name) {
        return kernel.number(events + system + "/" + name + "/id");
    }

    /// A file under `events`, such as `header_page` or `irq/softirq_entry/format`.
    public Optional<String> text(String file) {
        return kernel.text(events + file);
    }

    /// Where a field lies in the tracepoint's raw data.
    public OptionalInt fieldOffset(String system, String name, String field) {
        Matcher offset = Pattern.compile(" " + field + ";\\s+offset:(\\d+);")
                .matcher(kernel.text(events + system + "/" + name + "/format").orElse(""));
        return offset.find() ? OptionalInt.of(Integer.parseInt(offset.group(1))) : OptionalInt.empty();
    }

    @Override
    public void close() {
        if (mountFd != NOT_DETACHED) {
            Syscall.CLOSE.call(mountFd, 0, 0);
        }
    }
}
