package dev.cyclescope.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.CyclescopeException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Serial;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/// A command's standard output and standard error, both in UTF-8.
public final class Terminal {
    /// The reader of our output has gone, as `head` does. The command ends quietly.
    public static final class ClosedPipe extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1;
    }

    private static final String CLEAR_LINE = "\r\033[K";

    private final OutputStream out;
    private final PrintStream err;
    private boolean showsProgress;

    public Terminal(OutputStream out, OutputStream err) {
        this.out = new BufferedOutputStream(new Unchecked(out), 1 << 16);
        this.err = new PrintStream(err, true, UTF_8);
    }

    public static Terminal system() {
        return new Terminal(new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err));
    }

    /// Buffered. Its failures are unchecked and end the command; closing it does nothing.
    public OutputStream out() {
        return out;
    }

    /// For the results of commands that run another program.
    public PrintStream err() {
        return err;
    }

    /// Text from users or recordings must have been through [Text#safe].
    public void print(CharSequence text) {
        new PrintStream(out, false, UTF_8).append(text);
    }

    /// A diagnostic, which may hold any text and several lines.
    public void error(String message) {
        clearProgress();
        err.println("cyclescope: " + message.lines().map(Text::safe).collect(Collectors.joining("\n")));
    }

    /// Shows one line in place of the last, if standard error is a terminal. An error, or the end, clears it.
    public void progress(String line) {
        if (errIsTerminal()) {
            err.print(CLEAR_LINE + Text.safe(line));
            err.flush();
            showsProgress = true;
        }
    }

    /// For before anything else is written to the terminal.
    public void clearProgress() {
        if (showsProgress) {
            err.print(CLEAR_LINE);
            err.flush();
            showsProgress = false;
        }
    }

    private static boolean errIsTerminal() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString().matches("/dev/(pts/|tty).*");
        } catch (IOException _) {
            return false;
        }
    }

    public void finish() {
        clearProgress();
        new PrintStream(out).flush();
    }

    private static final class Unchecked extends OutputStream {
        private final OutputStream target;

        Unchecked(OutputStream target) {
            this.target = target;
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            try {
                target.write(bytes, offset, length);
            } catch (IOException failure) {
                throw "Broken pipe".equals(failure.getMessage())
                        ? new ClosedPipe()
                        : new CyclescopeException("cannot write the output: " + failure.getMessage(), failure);
            }
        }
    }
}
