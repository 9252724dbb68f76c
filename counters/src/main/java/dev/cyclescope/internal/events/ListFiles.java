package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/// Finds a processor's event lists on disk.
public final class ListFiles {
    static final String MAPFILE = "mapfile.csv";
    static final String PERFMON = "perfmon";
    static final String PMU_EVENTS = "pmu-events/arch/x86";

    /// Ten times the largest list that is published.
    static final int MOST_BYTES = 64 << 20;

    /// Where a mapfile may lie below the folder that a user names.
    private static final List<String> ROOTS =
            List.of("", PERFMON, "x86", "arch/x86", PMU_EVENTS, "tools/perf/" + PMU_EVENTS);

    private ListFiles() {}

    public static Path cache() {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return (cache.startsWith("/") ? Path.of(cache) : Path.of(home, ".cache")).resolve("cyclescope/event-lists");
    }

    /// Each list, with the core PMU that it describes. Without any mapfile, `place` is itself a list or holds some.
    static Map<Path, String> find(Path place, Optional<CpuId> cpu) {
        var files = new LinkedHashMap<Path, String>();
        List<Path> roots = ROOTS.stream()
                .map(place::resolve)
                .filter(root -> Files.exists(root.resolve(MAPFILE)))
                .toList();
        if (roots.isEmpty()) {
            lists(place).forEach(list -> files.put(list, "cpu"));
        }
        for (Path root : roots) {
            if (files.isEmpty() && cpu.isPresent()) {
                for (Mapfile.Entry entry : Mapfile.entries(root.resolve(MAPFILE), cpu.get())) {
                    lists(root.resolve(entry.path())).forEach(list -> files.put(list, entry.pmu()));
                }
            }
        }
        return files;
    }

    private static List<Path> lists(Path place) {
        if (!Files.isDirectory(place)) {
            return Files.exists(place) ? List.of(place) : List.of();
        }
        try (Stream<Path> files = Files.list(place)) {
            return files.filter(file -> isList(file.getFileName().toString().toLowerCase(Locale.ROOT)))
                    .sorted()
                    .toList();
        } catch (IOException failure) {
            throw unreadable(place, failure);
        }
    }

    private static boolean isList(String name) {
        return name.endsWith(".json") && !name.contains("metric") && !name.startsWith(".");
    }

    static byte[] read(Path file) throws IOException {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return read(in);
        }
    }

    static byte[] read(InputStream in) throws IOException {
        byte[] content = in.readNBytes(MOST_BYTES + 1);
        if (content.length > MOST_BYTES) {
            throw new IOException("it is larger than " + (MOST_BYTES >> 20) + " MiB");
        }
        return content;
    }

    static CyclescopeException unreadable(Path file, IOException failure) {
        String cause = Files.isReadable(file) ? failure.getMessage() : "permission denied";
        return new CyclescopeException("cannot read " + file + ": " + cause, failure);
    }
}
