package dev.cyclescope.internal.events;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import dev.cyclescope.process.ScratchFolder;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Copies a processor's lists from a web server.
public final class Download {
    private static final int PATIENCE_MILLIS = 30_000;

    /// Linux's mapfile names folders, which a web server does not list. These are the files in AMD's.
    private static final List<String> AMD_TOPICS = List.of(
            "branch",
            "branch-prediction",
            "cache",
            "core",
            "data-fabric",
            "decode",
            "execution",
            "floating-point",
            "inst-cache",
            "l2-cache",
            "l3-cache",
            "load-store",
            "memory",
            "memory-controller",
            "other",
            "pipeline",
            "recommended");

    private final URI origin;
    private final Path staging;
    private final List<String> saved = new ArrayList<>();

    private Download(URI origin, Path staging) {
        this.origin = origin;
        this.staging = staging;
    }

    public static List<Path> lists(CpuId cpu, URI origin, Path into) {
        if (!List.of("http", "https").contains(String.valueOf(origin.getScheme())) || origin.getHost() == null) {
            throw new CyclescopeException("'" + origin + "' is not an http or https address");
        }
        Path root = into.resolve(cpu.isAmd() ? ListFiles.PMU_EVENTS : ListFiles.PERFMON);
        try (var staging = new ScratchFolder(Files.createDirectories(into))) {
            var download =
                    new Download(origin.getPath().endsWith("/") ? origin : URI.create(origin + "/"), staging.path());
            download.all(cpu);
            return download.moveTo(root);
        } catch (IOException failure) {
            throw new CyclescopeException("cannot save the lists in " + into + ": " + failure, failure);
        }
    }

    private void all(CpuId cpu) throws IOException {
        require(ListFiles.MAPFILE);
        for (Mapfile.Entry entry : Mapfile.entries(staging.resolve(ListFiles.MAPFILE), cpu)) {
            if (entry.path().endsWith(".json")) {
                require(entry.path());
            } else {
                for (String topic : AMD_TOPICS) {
                    save(entry.path() + "/" + topic + ".json");
                }
            }
        }
        if (!new Catalog(Optional.of(cpu), staging, List.of()).listed()) {
            throw new CyclescopeException(origin + " has no list for " + cpu);
        }
    }

    private void require(String path) throws IOException {
        if (!saved.contains(path) && !save(path)) {
            throw new CyclescopeException("cannot fetch " + origin.resolve(path) + ": the server has no such file");
        }
    }

    private boolean save(String path) throws IOException {
        Optional<byte[]> content = get(origin.resolve(path));
        if (content.isPresent()) {
            Files.write(withFolder(staging.resolve(path)), content.get());
            saved.add(path);
        }
        return content.isPresent();
    }

    private static Optional<byte[]> get(URI address) {
        try {
            var connection = (HttpURLConnection) address.toURL().openConnection();
            connection.setConnectTimeout(PATIENCE_MILLIS);
            connection.setReadTimeout(PATIENCE_MILLIS);
            int status = connection.getResponseCode();
            if (status == HttpURLConnection.HTTP_NOT_FOUND) {
                return Optional.empty();
            }
            if (status != HttpURLConnection.HTTP_OK) {
                throw new IOException("the server answered " + status);
            }
            try (InputStream in = connection.getInputStream()) {
                byte[] content = ListFiles.read(in);
                if (content.length < connection.getContentLengthLong()) {
                    throw new IOException("the answer was cut short");
                }
                return Optional.of(content);
            }
        } catch (IOException | IllegalArgumentException failure) {
            String cause = (failure instanceof UnknownHostException ? "unknown host " : "") + failure.getMessage();
            throw new CyclescopeException("cannot fetch " + address + ": " + cause, failure);
        }
    }

    /// The mapfile goes last, so that a reader never finds it without its lists.
    private List<Path> moveTo(Path root) throws IOException {
        for (String path : saved.reversed()) {
            Files.move(staging.resolve(path), withFolder(root.resolve(path)), StandardCopyOption.ATOMIC_MOVE);
        }
        return saved.stream().map(root::resolve).toList();
    }

    private static Path withFolder(Path file) throws IOException {
        Files.createDirectories(requireNonNull(file.getParent()));
        return file;
    }
}
