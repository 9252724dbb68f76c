package dev.cyclescope.internal.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Which of this process's open files its children get. Java opens files without close-on-exec, on any thread and at
/// any time, so a child gets only those that were chosen beforehand.
public final class Descriptors {
    private static final String FOLDER = "/proc/self/fd";
    private static final int FIRST_AFTER_STDERR = 3;
    /// For those that other threads open between our look and the start of the child.
    private static final int MARGIN = 64;

    /// The device and inode behind each, since a number can be closed and used again.
    private static volatile Map<Integer, Object> passedOn = Map.of();

    private Descriptors() {}

    /// Chooses all that are open now, except the JVM's modules and jars.
    public static void passOnThoseOpen() {
        var files = new HashMap<Integer, Object>();
        for (String name : open()) {
            try {
                String target = Files.readSymbolicLink(Path.of(FOLDER, name)).toString();
                if (!target.endsWith(".jar") && !target.startsWith(System.getProperty("java.home"))) {
                    files.put(Integer.valueOf(name), identity(name));
                }
            } catch (IOException _) {
                // Closed since it was listed, as the listing's own descriptor is.
            }
        }
        passedOn = files;
    }

    /// The numbers that a child is to close, whether or not they are open. There is always one.
    static BitSet withheld() {
        int highest = FIRST_AFTER_STDERR;
        for (String name : open()) {
            highest = Math.max(highest, Integer.parseInt(name));
        }
        var numbers = new BitSet();
        numbers.set(FIRST_AFTER_STDERR, highest + MARGIN);
        passedOn.forEach((number, file) -> {
            try {
                if (file.equals(identity(number.toString()))) {
                    numbers.clear(number);
                }
            } catch (IOException _) {
                // It has been closed.
            }
        });
        return numbers;
    }

    private static List<String> open() {
        return Kernel.real().list(FOLDER);
    }

    private static Object identity(String number) throws IOException {
        return Files.readAttributes(Path.of(FOLDER, number), BasicFileAttributes.class)
                .fileKey();
    }
}
