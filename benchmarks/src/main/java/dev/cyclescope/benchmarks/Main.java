package dev.cyclescope.benchmarks;

import dev.cyclescope.testing.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/// Runs the named benchmarks, or all, each in a JVM of its own. They are given what follows `--`.
public final class Main {
    private static final String SUFFIX = "Benchmark.java";

    private Main() {}

    public static void main(String[] words) throws IOException, InterruptedException {
        List<String> names =
                Stream.of(words).takeWhile(word -> !word.equals("--")).toList();
        List<String> arguments = Stream.of(words).skip(names.size() + 1L).toList();
        var classes = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        try (var files = Files.list(Checkout.resolve("benchmarks/src/main/java/dev/cyclescope/benchmarks"))) {
            files.map(file -> file.getFileName().toString())
                    .filter(file -> file.endsWith(SUFFIX))
                    .forEach(file -> classes.put(file.replace(SUFFIX, ""), file.replace(".java", "")));
        }
        for (String name : names.isEmpty() ? List.copyOf(classes.keySet()) : names) {
            if (!classes.containsKey(name)) {
                System.err.println("there is no benchmark '" + name + "'; choose from " + classes.keySet());
                System.exit(2);
            }
            System.out.println("== " + name);
            var command = new ArrayList<>(List.of(
                    System.getProperty("java.home") + "/bin/java",
                    "--enable-native-access=ALL-UNNAMED",
                    "-Xmx1g",
                    "-Dcyclescope.checkout=" + Checkout.resolve(""),
                    "-cp",
                    System.getProperty("java.class.path"),
                    Main.class.getPackageName() + "." + classes.get(name)));
            command.addAll(arguments);
            int status = new ProcessBuilder(command).inheritIO().start().waitFor();
            if (status != 0) {
                System.exit(status);
            }
        }
    }
}
