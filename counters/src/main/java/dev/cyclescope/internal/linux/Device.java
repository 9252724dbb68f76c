package dev.cyclescope.internal.linux;

/// Registers behind a file. Each access is one system call or one load, of exactly the size given.
///
/// A call that fails throws [SystemCallException].
public interface Device extends AutoCloseable {
    /// @param bytes 4 or 8
    long read(long offset, int bytes);

    void write(long offset, int bytes, long value);

    @Override
    void close();
}
