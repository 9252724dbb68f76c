package dev.cyclescope.internal.tracing;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;

/// Another process's memory, or our own, up to its next exec. It is only ever read.
public final class ProcessMemory implements AutoCloseable {
    private final RandomAccessFile file;

    /// @throws IOException if the thread has ended, or we may not debug it
    public ProcessMemory(int tid) throws IOException {
        file = new RandomAccessFile("/proc/" + tid + "/mem", "r");
    }

    /// Returns how many bytes there were, up to the first that is not mapped.
    public int read(long address, ByteBuffer into) {
        try {
            return address < 0 ? 0 : Math.max(0, file.getChannel().read(into, address));
        } catch (IOException _) {
            return 0;
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException _) {
            // Nothing was written.
        }
    }
}
