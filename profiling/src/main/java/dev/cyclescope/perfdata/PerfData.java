package dev.cyclescope.perfdata;

import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.perfdata.Order;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// A recording in perf's file or pipe format, plain or compressed.
///
/// ```java
/// try (var data = PerfData.open(Path.of("perf.data"))) {
///     for (Records record = data.records(); record.next(); ) {
///         if (record.isSample()) {
///             count(record.tid(), record.sample().ip());
///         }
///     }
/// }
/// ```
/// Records are read in place from a mapping, so the heap does not grow with the samples. A stream, a folder or
/// a compressed file passes through a temporary file first. Any thread may use a recording, each with its own cursor.
public final class PerfData implements AutoCloseable {
    private final String name;
    private final Arena arena;
    private final Header header;
    private final MemorySegment records;
    private final Index index;
    private final Stretch all;
    private final DeferredChains deferred;

    /// @param parts the files that hold the rest of the records, in a folder
    private PerfData(String name, MemorySegment file, List<MemorySegment> parts, Arena arena) {
        this.name = name;
        this.arena = arena;
        var plainHeader = new Header(name, file);
        if (parts.isEmpty() && plainHeader.features.containsKey(Feature.DIRECTORY_FORMAT.bit)) {
            throw new PerfDataException(
                    name + " keeps its samples in other files; name the folder that holds them all");
        }
        MemorySegment plain = plainHeader.records;
        var walked = new Index(name, plainHeader, plain);
        if (walked.compressed || !parts.isEmpty()) {
            plainHeader = new Header(name, file);
            plain = Spool.expand(name, plainHeader, parts, arena);
            walked = new Index(name, plainHeader, plain);
        }
        if (walked.compressed) {
            throw new PerfDataException(name + " is damaged: its compressed records hold compressed records");
        }
        if (plainHeader.events.all().isEmpty()) {
            throw new PerfDataException(name + " is cut short or damaged: it describes no event");
        }
        this.header = plainHeader;
        this.records = plain;
        this.index = walked;
        this.all = walked.all;
        this.deferred = new DeferredChains(
                plain.asSlice(0, all.end), () -> split(Runtime.getRuntime().availableProcessors()));
    }

    /// Opens a file, or the folder that `perf record` makes with `--threads` or `--kcore`.
    ///
    /// @throws PerfDataException if the file cannot be read, is no recording, or is damaged other than by being cut
    public static PerfData open(Path file) {
        if (Files.isDirectory(file)) {
            return openFolder(file);
        }
        return load(file.toString(), arena -> {
            try (InputStream in = Files.newInputStream(file)) {
                return Files.isRegularFile(file) ? Bytes.map(file, arena) : Spool.copy(file.toString(), in, arena);
            } catch (IOException failure) {
                throw new PerfDataException("cannot read " + file, failure);
            }
        });
    }

    private static PerfData openFolder(Path folder) {
        if (!Files.isRegularFile(folder.resolve("data"))) {
            throw new PerfDataException("cannot read " + folder + ": it is a folder with no recording in it");
        }
        return own(arena -> {
            try (Stream<Path> files = Files.list(folder)) {
                var parts = new ArrayList<MemorySegment>();
                for (Path part : files.filter(file ->
                                file.getFileName().toString().matches("data\\.\\d+") && Files.isRegularFile(file))
                        .sorted()
                        .toList()) {
                    parts.add(Bytes.map(part, arena));
                }
                return new PerfData(folder.toString(), Bytes.map(folder.resolve("data"), arena), parts, arena);
            } catch (IOException failure) {
                throw new PerfDataException("cannot read " + folder, failure);
            }
        });
    }

    /// Reads a stream, such as standard input, to its end.
    ///
    /// @param name what messages call it
    public static PerfData read(String name, InputStream in) {
        return load(name, arena -> Spool.copy(name, in, arena));
    }

    /// A recording that is already in memory.
    public static PerfData of(String name, MemorySegment content) {
        return load(name, _ -> content);
    }

    private static PerfData load(String name, Function<Arena, MemorySegment> content) {
        return own(arena -> new PerfData(name, content.apply(arena), List.of(), arena));
    }

    @SuppressWarnings("MustBeClosedChecker") // The recording owns the arena.
    private static PerfData own(Function<Arena, PerfData> open) {
        Arena arena = Arena.ofShared();
        try {
            return open.apply(arena);
        } catch (RuntimeException failure) {
            arena.close();
            throw failure;
        }
    }

    /// Whether a file begins as a recording does.
    public static boolean isRecording(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] magic = Arrays.copyOf(in.readNBytes(Long.BYTES), Long.BYTES);
            return Header.isMagic(new Bytes(MemorySegment.ofArray(magic)).i64());
        } catch (IOException failure) {
            throw new PerfDataException("cannot read " + file, failure);
        }
    }

    public String name() {
        return name;
    }

    public List<RecordedEvent> events() {
        return header.events.all();
    }

    /// Every whole record, as stored. This is the quickest order, but it is not that of time.
    public Records records() {
        return between(0, all.end);
    }

    /// The records as stored, in at most `most` consecutive parts of about equal size, for as many threads.
    ///
    /// Each thread makes its own cursor, since cursors made together would share cache lines.
    public List<Supplier<Records>> split(int most) {
        int count = Math.clamp(all.end / Stretch.RUN_BYTES, 1, most);
        var parts = new ArrayList<Supplier<Records>>();
        for (long part = 1, from = 0; part <= count; part++) {
            int run = Order.floor(all.runs.offsets, all.runs.count, all.end / count * part);
            long to = part == count ? all.end : all.runs.offsets[run];
            long start = from;
            parts.add(() -> between(start, to));
            from = to;
        }
        return parts;
    }

    private Records between(long from, long to) {
        var window = new Window(records, to);
        return cursor(new Records.Route() {
            private long next = from;

            @Override
            public boolean advance(Records cursor) {
                if (next >= to) {
                    return false;
                }
                cursor.moveTo(window, next);
                next += cursor.extent();
                return true;
            }
        });
    }

    /// Every whole record, by time. Those with equal times or with none keep their stored order.
    public Records recordsByTime() {
        return splitByTime(Long.MAX_VALUE).getFirst().get();
    }

    /// The same, in consecutive parts of about `bytes` each, which threads can share out.
    public List<Supplier<Records>> splitByTime(long bytes) {
        return TimeOrder.split(all, bytes).stream()
                .<Supplier<Records>>map(span -> () -> cursor(new TimeOrder(records, all, span)))
                .toList();
    }

    /// The kernel's records other than samples and their deferred call chains, by time, without walking over those.
    public Records sideBandByTime() {
        PrimitiveIterator.OfInt order =
                Arrays.stream(Order.of(all.sideBand.times, all.sideBand.count)).iterator();
        var window = new Window(records, 0);
        return cursor(cursor -> {
            if (!order.hasNext()) {
                return false;
            }
            cursor.moveTo(window, all.sideBand.offsets[order.nextInt()]);
            return true;
        });
    }

    private Records cursor(Records.Route route) {
        return new Records(name, records, header.events, deferred, route);
    }

    public long sampleCount() {
        return all.samples;
    }

    public Losses losses() {
        return all.losses;
    }

    /// How the recording falls short of its end, if it does. The records before that point are all there.
    public Optional<String> cutShort() {
        return header.cut.isEmpty() ? Optional.empty() : Optional.of(header.cut);
    }

    /// What every result from this recording should mention: that it was cut, lost samples or was throttled.
    public List<String> warnings() {
        var warnings = new ArrayList<String>();
        cutShort().ifPresent(how -> warnings.add(name + " was cut short: " + how));
        losses().describe().forEach(loss -> warnings.add(name + ": " + loss));
        return warnings;
    }

    public Optional<AuxTraceInfo> auxTraceInfo() {
        return Optional.ofNullable(index.auxTraceInfo);
    }

    /// The pieces of trace, as stored. In a recording that was cut, the last may be cut too.
    public List<AuxBuffer> auxBuffers() {
        return Collections.unmodifiableList(index.auxBuffers);
    }

    public Optional<TimeConversion> timeConversion() {
        return Optional.ofNullable(index.timeConversion);
    }

    /// The build ids in the header, in hex, by the path of their file.
    public Map<String, String> buildIds() {
        return Collections.unmodifiableMap(header.buildIds);
    }

    public List<JitNames> jitNames() {
        return Collections.unmodifiableList(header.jitNames);
    }

    public Optional<MemorySegment> feature(Feature feature) {
        return Optional.ofNullable(header.features.get(feature.bit));
    }

    /// A feature that is one piece of text, such as `HOSTNAME`, `OS_RELEASE`, `ARCH` or `CPU_ID`.
    public Optional<String> text(Feature feature) {
        try {
            return feature(feature).map(section -> new Bytes(section).sizedText());
        } catch (IndexOutOfBoundsException _) {
            return Optional.empty();
        }
    }

    /// Unmaps the recording. Its cursors and segments can no longer be used.
    @Override
    public void close() {
        arena.close();
    }
}
