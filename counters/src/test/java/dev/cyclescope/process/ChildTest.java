package dev.cyclescope.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChildTest {
    /// Starts children that list their descriptors, while another thread opens and closes files.
    public static final class Starter {
        private Starter() {}

        public static void main(String[] arguments) {
            if (Boolean.parseBoolean(arguments[0])) {
                Child.passOnOpenFiles();
            }
            Thread.ofPlatform().daemon().start(Starter::openFiles);
            for (int i = 0; i < 50; i++) {
                Child.start(List.of("sh", "-c", "ls -m /proc/$$/fd; true")).waitFor();
            }
        }

        private static void openFiles() {
            while (true) {
                try (var _ = new FileInputStream("/dev/null");
                        var second = new FileInputStream("/dev/zero")) {
                    second.skipNBytes(1);
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"false | 0, 1, 2", "true | 0, 1, 2, 7"})
    void aChildGetsOnlyTheFilesThatWerePassedOn(boolean passOn, String descriptors) {
        var command = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" 7</dev/null", "sh"));
        command.addAll(Jvm.command(Starter.class, passOn));

        assertThat(Outcome.of(command).output().lines()).hasSize(50).containsOnly(descriptors);
    }
}
