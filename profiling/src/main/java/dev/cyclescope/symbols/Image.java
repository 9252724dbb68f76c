package dev.cyclescope.symbols;

import dev.cyclescope.internal.perfdata.Bytes;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/// What a mapping shows: a file, the kernel, or a process's generated code. It is read when first needed.
public abstract sealed class Image permits FileImage, KernelImage, JitImage {
    private final String path;
    private final String name;

    Image(String path, String name) {
        this.path = path;
        this.name = name;
    }

    /// As the recording has it.
    public final String path() {
        return path;
    }

    /// The short name that reports show.
    public final String name() {
        return name;
    }

    /// The whole file; empty if there is none, or it is not the recorded build.
    public MemorySegment content() {
        return MemorySegment.NULL;
    }

    /// Reads its names now. It is not thereby asked about.
    void load() {}

    /// Why it had no names when it was asked about.
    Optional<String> warning() {
        return Optional.empty();
    }

    abstract Location locate(Mapping mapping, long address, long time);

    /// Nothing unless it is a plain file that can be read. A recording may name a pipe or a device.
    static Optional<MemorySegment> map(Path file) {
        try {
            return Files.isRegularFile(file) ? Optional.of(Bytes.map(file, Arena.ofAuto())) : Optional.empty();
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /// Old recordings pad short build ids with zeros, and all cut long ones to 20 bytes.
    static boolean sameBuild(String recorded, String found) {
        String padding = "0".repeat(40);
        return (recorded + padding).regionMatches(0, found + padding, 0, padding.length());
    }

    @Override
    public final String toString() {
        return path;
    }
}
