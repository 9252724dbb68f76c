package dev.cyclescope.internal.registers;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Refusal;
import dev.cyclescope.internal.linux.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;

/// Where journals and locks are. Whoever can write there chooses what root writes to registers, so only root may.
final class JournalFolder {
    private static final String PATH = "/run/cyclescope";
    private static final int GROUP_OR_OTHERS_WRITE = 0022;

    private JournalFolder() {}

    static Path create(Kernel kernel) {
        Path folder = kernel.path(PATH);
        try {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } catch (IOException _) {
            // Reported below, as is a folder that is there and not ours.
        }
        if (!Files.isWritable(folder)) {
            throw RefusedException.cannot(
                    "keep a journal of the old values",
                    new Refusal(Refusal.Kind.NEEDS_ROOT, PATH + " cannot be written", "run with sudo"));
        }
        requireSafe(folder);
        return folder;
    }

    private static void requireSafe(Path folder) {
        try {
            Map<String, Object> facts = Files.readAttributes(folder, "unix:uid,mode", LinkOption.NOFOLLOW_LINKS);
            // The owner of /run is root. A link's mode lets everybody write.
            boolean owned = Files.getAttribute(folder.resolve(".."), "unix:uid").equals(facts.get("uid"));
            if (!owned || ((int) requireNonNull(facts.get("mode")) & GROUP_OR_OTHERS_WRITE) != 0) {
                throw new CyclescopeException(
                        PATH + " is not trusted, since it is not a folder that root alone can write; remove it");
            }
        } catch (IOException failure) {
            throw new CyclescopeException("cannot examine " + PATH + ": " + failure.getMessage(), failure);
        }
    }

    static boolean exists(Kernel kernel) {
        return Files.exists(kernel.path(PATH));
    }

    /// The latest first. None if this user may not look.
    static List<Path> journals(Kernel kernel) {
        return kernel.list(PATH).reversed().stream()
                .filter(name -> name.endsWith(Journal.SUFFIX))
                .map(kernel.path(PATH)::resolve)
                .toList();
    }
}
