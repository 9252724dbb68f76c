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
import java.util.stream.Collectors;

/// A command's standard output and standard error, both in UTF-8.
public final class Terminal {
    /// The reader of our output has gone, as `head` does. The command ends quietly.
    public static final class ClosedPipe extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1;
    }

    private final OutputStream out;
    private final PrintStream err;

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
        err.println("cyclescope: " + message.lines().map(Text::safe).collect(Collectors.joining("\n")));
    }

    public void finish() {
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
