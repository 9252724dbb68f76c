package dev.cyclescope.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// Command lines for other JVMs that run the classes of this one.
public final class Jvm {
    private static final List<String> TEST_LIBRARIES = List.of("junit", "surefire", "archunit", "byte-buddy");
    private static Path copy;

    private Jvm() {}

    /// A folder that any user can read, with this JVM's class path in it as `lib/*`.
    public static synchronized Path classPathCopy() {
        if (copy == null) {
            copy = Scratch.folder();
            Path lib = copy.resolve("lib");
            Outcome.of("mkdir", "-m", "755", lib).output();
            String[] entries = System.getProperty("java.class.path").split(":", -1);
            for (int i = 0; i < entries.length; i++) {
                Path entry = Path.of(entries[i]);
                String jar = lib.resolve(i + ".jar").toString();
                if (entries[i].isEmpty()
                        || TEST_LIBRARIES.stream().anyMatch(entry.getFileName().toString()::contains)) {
                    continue;
                }
                if (Files.isDirectory(entry)) {
                    java.util.spi.ToolProvider.findFirst("jar")
                            .orElseThrow()
                            .run(System.out, System.err, "-c0f", jar, "-C", entries[i], ".");
                } else if (Files.exists(entry)) {
                    Outcome.of("install", "-m", "644", entry, jar).output();
                }
            }
        }
        return copy;
    }

    /// @param words JVM options, a main class and its arguments
    public static List<String> command(Object... words) {
        return command(System.getProperty("java.home") + "/bin/java", classPathCopy() + "/lib/*", words);
    }

    static List<String> command(String java, String classPath, Object... words) {
        var command = new ArrayList<>(List.of(java, "--enable-native-access=ALL-UNNAMED", "-cp", classPath));
        for (Object word : words) {
            command.add(word instanceof Class<?> main ? main.getName() : word.toString());
        }
        return command;
    }
}
