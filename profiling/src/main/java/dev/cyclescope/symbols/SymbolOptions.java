package dev.cyclescope.symbols;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/// Where to look for names.
///
/// @param symfs the folder that stands for the recorded machine's root
/// @param kallsyms a copy of that machine's `/proc/kallsyms`, which is taken on trust
/// @param demangler turns an ELF symbol's name into the one to show
public record SymbolOptions(Optional<Path> symfs, Optional<Path> kallsyms, UnaryOperator<String> demangler) {
    /// This machine's files, with names as they are stored.
    public static final SymbolOptions DEFAULT =
            new SymbolOptions(Optional.empty(), Optional.empty(), UnaryOperator.identity());

    /// Where a file of the recorded machine would be. Nothing if the text is no absolute path.
    Optional<Path> resolve(String recorded) {
        try {
            Path path = Path.of(recorded).normalize();
            return recorded.startsWith("/")
                    ? Optional.of(symfs.map(root -> Path.of(root.toString(), path.toString()))
                            .orElse(path))
                    : Optional.empty();
        } catch (InvalidPathException _) {
            return Optional.empty();
        }
    }

    /// A file that perf has kept under a build id.
    static Optional<Path> inPerfCache(String buildId, String name) {
        return buildId.length() < 4
                ? Optional.empty()
                : Optional.of(Path.of(
                        System.getProperty("user.home"),
                        ".debug",
                        ".build-id",
                        buildId.substring(0, 2),
                        buildId.substring(2),
                        name));
    }
}
