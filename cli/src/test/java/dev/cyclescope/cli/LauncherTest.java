package dev.cyclescope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.testing.Checkout;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Sandbox;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.testing.Steady;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/// `./cyclescope` in a fresh copy of the checkout.
@Steady
class LauncherTest {
    @Test
    void buildsQuietlyAndThenRunsThroughALinkForAUserWhoCannotWrite() throws IOException {
        Path folder = Scratch.folder();
        Path copy = Files.createDirectory(folder.resolve("a checkout"));
        Outcome.of(
                        "sh",
                        "-c",
                        "cd \"$0\" && tar -cf - --exclude=target --exclude=.git . | tar -xf - -C \"$1\" && chmod -R a+rX \"$1\"",
                        Checkout.resolve(""),
                        copy)
                .output();
        Outcome first = Outcome.of("env", "-u", "JAVA_HOME", copy.resolve("cyclescope"), "--version");
        assertThat(first.output()).startsWith("cyclescope 0.");
        assertThat(first.err()).isEmpty();

        Path link = Files.createSymbolicLink(folder.resolve("link"), copy.resolve("cyclescope"));
        Path build = copy.resolve("target/launcher/current").toRealPath();
        // With AOTMode=on, a cache that cannot be used is an error.
        Outcome second = Outcome.of(Sandbox.unprivileged(List.of(
                "env",
                "CYCLESCOPE_JAVA_OPTIONS=-XX:AOTMode=on",
                link.toString(),
                "measure",
                copy + "/examples/MatrixMultiply.java",
                "-n",
                "1000")));
        assertThat(second.output()).contains("1,000 iterations");
        assertThat(second.err()).isEmpty();
        assertThat(copy.resolve("target/launcher/current").toRealPath()).isEqualTo(build);

        // Each of these gives the JVM other options.
        Path recording = folder.resolve("perf.data");
        String script = """
                export CYCLESCOPE_JAVA_OPTIONS=-XX:AOTMode=on
                "$0" record --no-estimate -e page-faults -c 1 -o "$1" true &&
                    "$0" dump -F comm "$1" | uniq && "$0" dump -F comm - <"$1" | uniq
                """;
        assertThat(Outcome.of("sh", "-c", script, link, recording).output()).isEqualTo("true\ntrue\n");
    }
}
