package dev.cyclescope.cli.measure;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.cli.UsageException;
import dev.cyclescope.measure.NativeFunction;
import dev.cyclescope.measure.Workload;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/// Where the workload's code is.
sealed interface Target extends Serializable permits JavaTarget, Target.Native {
    /// A workload that has been set up.
    ///
    /// @param teardown runs after the last iteration
    record Loaded(Workload workload, AutoCloseable teardown) {}

    /// Runs the set-up, in the workload's JVM.
    ///
    /// @param loader from [JavaTarget#loaderFor]
    Loaded load(ClassLoader loader);

    /// @param scratch where a source file is compiled to
    static Target of(String workload, String classPath, String setup, String teardown, Path scratch) {
        int colon = workload.lastIndexOf(':');
        boolean isSource = workload.toLowerCase(Locale.ROOT).endsWith(".java");
        if (colon >= 0 && !isSource) {
            return new Native(
                    existing(workload.substring(0, colon)).toString(), workload.substring(colon + 1), setup, teardown);
        }
        if (workload.matches(".*\\.so(\\.\\d+)*")) {
            throw new UsageException("name the function too, as in " + workload + ":foo");
        }
        if (workload.matches(".*\\.(c|cc|cpp)")) {
            throw new UsageException("build a library first (gcc -O2 -shared -fPIC -o libfoo.so " + workload
                    + "), and measure ./libfoo.so:FUNCTION");
        }
        if (!setup.isEmpty() || !teardown.isEmpty()) {
            throw new UsageException(
                    "--setup and --teardown are for C; a Java workload has its constructor and close()");
        }
        return isSource
                ? JavaTarget.compile(existing(workload), classPath, scratch)
                : JavaTarget.named(workload, classPath);
    }

    private static Path existing(String file) {
        Path path = Path.of(file);
        if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
            throw new CyclescopeException("cannot read " + file + ": "
                    + (Files.isDirectory(path)
                            ? "it is a folder"
                            : Files.notExists(path) ? "there is no such file" : "permission denied"));
        }
        return path;
    }

    /// @param setup empty for none, as is `teardown`
    record Native(String library, String function, String setup, String teardown) implements Target {
        @Override
        public Loaded load(ClassLoader loader) {
            // All are found before any is called, so that a misspelt tear-down does not cost a whole run.
            var workload = Workload.ofNative(NativeFunction.find(Path.of(library), function));
            Optional<NativeFunction> last = find(teardown);
            find(setup).ifPresent(NativeFunction::call);
            return new Loaded(workload, () -> last.ifPresent(NativeFunction::call));
        }

        private Optional<NativeFunction> find(String symbol) {
            return symbol.isEmpty() ? Optional.empty() : Optional.of(NativeFunction.find(Path.of(library), symbol));
        }
    }
}
