package dev.cyclescope.cli.output;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/// A file that appears whole or not at all.
public final class ReportFile {
    /// Writes a file's content.
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private ReportFile() {}

    /// Fails now if [#write] would, so that no long run is wasted.
    public static void checkWritable(Path path) {
        Path folder = path.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(path)) {
            throw failure(path, "it is a folder");
        }
        if (!Files.isDirectory(folder)) {
            throw failure(path, "the folder " + folder + " does not exist");
        }
        if ((Files.exists(path) && !Files.isWritable(path)) || (!isStream(path) && !Files.isWritable(folder))) {
            throw failure(path, "permission denied");
        }
    }

    public static void write(Path path, Content content) {
        checkWritable(path);
        try {
            if (isStream(path)) {
                writeDirectly(path, content, StandardOpenOption.APPEND);
            } else {
                replace(Files.exists(path) ? path.toRealPath() : path, content);
            }
        } catch (IOException cause) {
            throw failure(path, cause.getMessage());
        } catch (UncheckedIOException cause) {
            throw failure(path, requireNonNull(cause.getCause()).getMessage());
        }
    }

    /// A pipe, a device or a descriptor such as `/dev/stdout` cannot be replaced.
    private static boolean isStream(Path path) {
        return Files.exists(path)
                && (!Files.isRegularFile(path)
                        || path.startsWith("/dev/fd")
                        || path.toString().startsWith("/dev/std"));
    }

    private static void replace(Path path, Content content) throws IOException {
        Path partial = path.resolveSibling(".cyclescope-" + Long.toHexString(System.nanoTime()) + ".partial");
        try {
            Files.createFile(partial);
            if (Files.exists(path)) {
                Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(path));
            }
            writeDirectly(partial, content, StandardOpenOption.WRITE);
            Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static void writeDirectly(Path path, Content content, OpenOption option) throws IOException {
        try (var out = new BufferedOutputStream(Files.newOutputStream(path, option), 1 << 16)) {
            content.writeTo(out);
        }
    }

    private static CyclescopeException failure(Path path, @Nullable String cause) {
        return new CyclescopeException("cannot write " + path + ": " + cause);
    }
}
