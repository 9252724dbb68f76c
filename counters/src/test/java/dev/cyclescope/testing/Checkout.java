package dev.cyclescope.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/// The files around the tests.
public final class Checkout {
    private Checkout() {}

    public static Path resolve(String relative) {
        return Path.of(System.getProperty("cyclescope.checkout")).resolve(relative);
    }

    /// A file or folder of `../shared/data`. Without it the test is skipped, or fails if `CI` is `true`.
    public static Path sharedData(String relative) {
        Path path = resolve("../shared/data").resolve(relative).normalize();
        if ("true".equals(System.getenv("CI"))) {
            assertThat(path).exists();
        }
        assumeTrue(Files.exists(path), () -> path + " is absent");
        return path;
    }
}
