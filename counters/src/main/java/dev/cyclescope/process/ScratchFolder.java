package dev.cyclescope.process;

import dev.cyclescope.CyclescopeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/// A temporary folder that only this user can enter, removed with all that it holds.
public final class ScratchFolder implements AutoCloseable {
    private final Path path;

    public ScratchFolder() {
        this(Path.of(System.getProperty("java.io.tmpdir")));
    }

    /// In another place than the system's, so that its files can be renamed there.
    public ScratchFolder(Path parent) {
        try {
            // Not Files.createTempDirectory, whose SecureRandom takes longer to start than this command does.
            path = Files.createDirectory(
                    parent.resolve("cyclescope-" + Long.toHexString(new SplittableRandom().nextLong())),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } catch (IOException failure) {
            throw new CyclescopeException("cannot make a temporary folder: " + failure, failure);
        }
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        try (Stream<Path> files = Files.walk(path)) {
            for (Path file : files.toList().reversed()) {
                Files.delete(file);
            }
        } catch (IOException failure) {
            throw new CyclescopeException("cannot remove " + path + ": " + failure, failure);
        }
    }
}
