package dev.cyclescope.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/// Folders that any user can read and write, removed when the JVM exits.
public final class Scratch {
    private static final Path ROOT = root();

    private Scratch() {}

    private static Path root() {
        Path root = open(Path.of(System.getProperty("java.io.tmpdir")), "cyclescope-test");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                new ProcessBuilder("rm", "-rf", root.toString()).start().waitFor();
            } catch (IOException | InterruptedException failure) {
                throw new IllegalStateException(failure);
            }
        }));
        return root;
    }

    public static Path folder() {
        return open(ROOT, "d");
    }

    private static Path open(Path parent, String prefix) {
        try {
            return Files.setPosixFilePermissions(
                    Files.createTempDirectory(parent, prefix), PosixFilePermissions.fromString("rwxrwxrwx"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /// A new file in a folder of its own.
    public static Path file(String name, String content) {
        return write(folder().resolve(name), content);
    }

    public static Path write(Path path, String content) {
        try {
            Files.createDirectories(path.getParent());
            return Files.writeString(path, content);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
