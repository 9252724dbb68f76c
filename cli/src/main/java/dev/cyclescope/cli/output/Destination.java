package dev.cyclescope.cli.output;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.CyclescopeException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/// Where the results of a command that runs another program go: standard error, standard output or a file.
public final class Destination {
    private final Terminal terminal;
    private final boolean standardOutput;
    private final @Nullable Path file;

    /// Fails now if the file could not be written later.
    public Destination(Terminal terminal, @Nullable Path output) {
        this.terminal = terminal;
        this.standardOutput = output != null && output.toString().equals("-");
        this.file = standardOutput ? null : output;
        if (file != null) {
            ReportFile.checkWritable(file);
        }
    }

    public void writeWhole(ReportFile.Content content) {
        if (file == null) {
            stream(content);
        } else {
            ReportFile.write(file, content);
        }
    }

    /// For results that are to be seen as they come.
    public void stream(ReportFile.Content content) {
        try (OutputStream out = open()) {
            content.writeTo(out);
        } catch (IOException | UncheckedIOException failure) {
            Throwable cause = failure instanceof UncheckedIOException ? requireNonNull(failure.getCause()) : failure;
            throw new CyclescopeException("cannot write " + file + ": " + cause.getMessage(), cause);
        }
    }

    private OutputStream open() throws IOException {
        if (file != null) {
            return new BufferedOutputStream(Files.newOutputStream(file));
        }
        return new BufferedOutputStream(standardOutput ? terminal.out() : terminal.err()) {
            @Override
            public synchronized void flush() throws IOException {
                super.flush();
                if (terminal.err().checkError() && !standardOutput) {
                    throw new Terminal.ClosedPipe();
                }
            }

            @Override
            public void close() throws IOException {
                flush();
            }
        };
    }
}
