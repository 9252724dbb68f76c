package dev.cyclescope.pt;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.pt.TraceBytes;
import dev.cyclescope.perfdata.PerfData;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// A file or stream that is told by its content to be either perf.data or raw Intel PT packets.
///
/// ```java
/// try (var file = TraceFile.open(Path.of("trace.pt"))) {
///     PtDecoder decoder = PtDecoder.ofRaw(file.content(), code, PtConfig.UNKNOWN);
/// }
/// ```
public final class TraceFile implements AutoCloseable {
    /// Hardware leaves at most 64 MiB between PSBs.
    private static final int SEARCHED_BYTES = (64 << 20) + (1 << 16);

    private static final int STREAM_PIECE_BYTES = 1 << 16;
    private static final byte[] PERF_MAGIC_START = {'P', 'E', 'R', 'F'};

    private final String name;
    private final @Nullable PerfData data;
    private final MemorySegment content;
    private final Runnable release;

    private TraceFile(PerfData data) {
        name = data.name();
        this.data = data;
        content = MemorySegment.NULL;
        release = data::close;
    }

    @SuppressWarnings("MustBeClosedChecker") // The file owns the arena.
    private TraceFile(String name, FileChannel file) throws IOException {
        Arena arena = Arena.ofShared();
        this.name = name;
        data = null;
        content = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena);
        release = arena::close;
    }

    /// @throws CyclescopeException if it cannot be read, or is neither
    public static TraceFile open(Path path) {
        if (Files.isDirectory(path) || (Files.isRegularFile(path) && PerfData.isRecording(path))) {
            return new TraceFile(PerfData.open(path));
        }
        try (FileChannel file = FileChannel.open(path)) {
            if (!Files.isRegularFile(path)) {
                return read(path.toString(), Channels.newInputStream(file));
            }
            var raw = new TraceFile(path.toString(), file);
            if (holdsPsb(raw.content.asSlice(0, Math.min(file.size(), SEARCHED_BYTES)))) {
                return raw;
            }
            raw.close();
            return new TraceFile(PerfData.open(path));
        } catch (IOException failure) {
            throw new CyclescopeException("cannot read " + path + ": " + Bytes.reason(failure), failure);
        }
    }

    /// Whether a file is perf.data, or has a PSB near its start.
    public static boolean isRecording(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return PerfData.isRecording(file) || holdsPsb(in.readNBytes(STREAM_PIECE_BYTES));
        } catch (IOException failure) {
            throw new CyclescopeException("cannot read " + file + ": " + Bytes.reason(failure), failure);
        }
    }

    /// Reads a stream, such as standard input, to its end.
    ///
    /// @param name what messages call it
    public static TraceFile read(String name, InputStream stream) {
        try {
            byte[] start = stream.readNBytes(PERF_MAGIC_START.length);
            boolean isPerf = Arrays.equals(start, PERF_MAGIC_START);
            while (!isPerf && !holdsPsb(start) && start.length < SEARCHED_BYTES) {
                byte[] more = stream.readNBytes(Math.max(STREAM_PIECE_BYTES, start.length));
                if (more.length == 0) {
                    break;
                }
                start = ByteBuffer.allocate(start.length + more.length)
                        .put(start)
                        .put(more)
                        .array();
            }
            var whole = new SequenceInputStream(new ByteArrayInputStream(start), stream);
            return holdsPsb(start) ? spool(name, whole) : new TraceFile(PerfData.read(name, whole));
        } catch (IOException failure) {
            throw new CyclescopeException("cannot read " + name + ": " + Bytes.reason(failure), failure);
        }
    }

    private static TraceFile spool(String name, InputStream stream) throws IOException {
        try (var file = FileChannel.open(
                Files.createTempFile("cyclescope", ".pt"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            stream.transferTo(Channels.newOutputStream(file));
            return new TraceFile(name, file);
        }
    }

    private static boolean holdsPsb(byte[] bytes) {
        return holdsPsb(MemorySegment.ofArray(bytes));
    }

    private static boolean holdsPsb(MemorySegment bytes) {
        return new TraceBytes(List.of(bytes)).nextPsb(0) < bytes.byteSize();
    }

    public String name() {
        return name;
    }

    /// Empty for raw packets.
    public Optional<PerfData> perfData() {
        return Optional.ofNullable(data);
    }

    /// The raw packets, until the file is closed.
    public MemorySegment content() {
        if (data != null) {
            throw new IllegalStateException(name + " is a perf.data file");
        }
        return content;
    }

    @Override
    public void close() {
        release.run();
    }
}
