package dev.cyclescope.cli.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportFileTest {
    @TempDir
    Path folder;

    @Test
    void aFailedWriteLeavesTheOldFileAndNothingElse() throws IOException {
        Path report = Files.writeString(folder.resolve("report"), "old");
        assertThatThrownBy(() -> ReportFile.write(report, out -> {
                    out.write(new byte[100_000]);
                    throw new IOException("No space left on device");
                }))
                .hasMessage("cannot write " + report + ": No space left on device");
        assertThat(report).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("report");
    }

    @Test
    void writesThroughALinkAndKeepsThePermissions() throws IOException {
        Path report = Files.writeString(folder.resolve("report"), "old");
        Files.setPosixFilePermissions(report, PosixFilePermissions.fromString("rw-------"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), report);
        ReportFile.write(link, out -> out.write('x'));
        assertThat(link).isSymbolicLink();
        assertThat(report).hasContent("x");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(report)))
                .isEqualTo("rw-------");
    }

    @Test
    void namesAMissingFolder() {
        assertThatThrownBy(() -> ReportFile.checkWritable(folder.resolve("absent/report")))
                .hasMessageEndingWith("absent does not exist");
    }
}
