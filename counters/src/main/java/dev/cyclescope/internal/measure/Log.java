package dev.cyclescope.internal.measure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.Units;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.causes.Sign;
import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.internal.linux.Kernel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/// Every iteration of a run, outside the heap, so that recording causes no garbage collection and no page fault.
///
/// There is a column for the start and for each value. The few rows that have signs keep them, after their start,
/// in a separate stream, and their start column holds the complement of that place.
///
/// One thread adds. Any thread may read the rows that [#soFar] has shown it.
public final class Log implements AutoCloseable {
    /// Positions are ints.
    public static final int MOST_ROWS = 2_000_000_000;

    private static final int CHUNK_WORDS = 1 << 14;
    private static final int SAMPLE_ROWS = 1001;
    private static final int MOST_WINDOW = 1 << 20;

    private final Arena arena = Arena.ofShared();
    private final MemorySegment starts;
    private final MemorySegment[] columns;
    private final List<MemorySegment> chunks = new CopyOnWriteArrayList<>();
    private final AtomicInteger size = new AtomicInteger();
    private final Losses losses = new Losses();
    private int chunkUsed = CHUNK_WORDS;

    public Log(Kernel kernel, int columns, int capacity) {
        long bytes = (columns + 1L) * capacity * Long.BYTES;
        long available = Host.availableBytes(kernel);
        if (bytes > available) {
            throw new CyclescopeException(Units.count(capacity) + " iterations need " + Units.count(bytes >> 20)
                    + " MB, and only " + Units.count(available >> 20) + " MB is free; measure fewer");
        }
        starts = arena.allocate(JAVA_LONG, capacity);
        this.columns = new MemorySegment[columns];
        Arrays.setAll(this.columns, _ -> arena.allocate(JAVA_LONG, capacity));
    }

    public void add(Row row) {
        int position = size.getPlain();
        starts.setAtIndex(JAVA_LONG, position, row.isQuiet() ? row.startTicks : ~addSigns(row));
        for (int column = 0; column < columns.length; column++) {
            columns[column].setAtIndex(JAVA_LONG, position, row.values[column]);
        }
        // Release: a reader that sees the size sees the row.
        size.setRelease(position + 1);
    }

    private long addSigns(Row row) {
        if (chunkUsed + 2 + Sign.COUNT > CHUNK_WORDS) {
            chunks.add(arena.allocate(JAVA_LONG, CHUNK_WORDS));
            chunkUsed = 0;
        }
        long place = (chunks.size() - 1L) * CHUNK_WORDS + chunkUsed;
        chunks.getLast().setAtIndex(JAVA_LONG, chunkUsed, row.startTicks);
        chunkUsed = row.packSigns(chunks.getLast(), chunkUsed + 1);
        losses.note(row);
        return place;
    }

    public int size() {
        return size.getAcquire();
    }

    /// Only for a log that no other thread reads.
    public void clear() {
        size.setPlain(0);
        chunkUsed = chunks.isEmpty() ? CHUNK_WORDS : 0;
        losses.clear();
    }

    public long value(int column, int position) {
        return columns[column].getAtIndex(JAVA_LONG, position);
    }

    public void read(int position, Row into) {
        into.iteration = position;
        into.tag = 0;
        for (int column = 0; column < columns.length; column++) {
            into.values[column] = value(column, position);
        }
        into.clearSigns();
        into.startTicks = starts.getAtIndex(JAVA_LONG, position);
        if (into.startTicks < 0) {
            MemorySegment chunk = chunks.get((int) (~into.startTicks / CHUNK_WORDS));
            int index = (int) (~into.startTicks % CHUNK_WORDS);
            into.startTicks = chunk.getAtIndex(JAVA_LONG, index);
            into.unpackSigns(chunk, index + 1);
        }
    }

    /// The rows that have been added by now.
    public Recorded soFar() {
        return new Prefix(size());
    }

    private final class Prefix implements Recorded {
        private final int rows;

        Prefix(int rows) {
            this.rows = rows;
        }

        /// Nearly all values lie close together, so they are counted in a table and only the rest are sorted.
        @Override
        public Distribution distribution(int column) {
            int[] counts = new int[Math.clamp(4L * rows, 1, MOST_WINDOW)];
            long[] sampled = samplePositions()
                    .mapToLong(position -> value(column, position))
                    .sorted()
                    .toArray();
            long low = rows == 0 ? 0 : Math.max(0, sampled[sampled.length / 2] - counts.length / 2);
            long[] outside = count(columns[column], low, counts);
            Arrays.sort(outside);
            var distribution = new Distribution();
            int next = 0;
            for (; next < outside.length && outside[next] < low; next++) {
                distribution.add(outside[next], 1);
            }
            for (int offset = 0; offset < counts.length; offset++) {
                distribution.add(low + offset, counts[offset]);
            }
            for (; next < outside.length; next++) {
                distribution.add(outside[next], 1);
            }
            return distribution;
        }

        /// Returns the values that fall outside the table.
        private long[] count(MemorySegment values, long low, int[] counts) {
            LongStream.Builder outside = LongStream.builder();
            for (int position = 0; position < rows; position++) {
                long value = values.getAtIndex(JAVA_LONG, position);
                if (Long.compareUnsigned(value - low, counts.length) < 0) {
                    counts[(int) (value - low)]++;
                } else if (value != Region.MISSING) {
                    outside.add(value);
                }
            }
            return outside.build().toArray();
        }

        @Override
        public Rows longerThan(long ticks) {
            MemorySegment values = columns[Row.TICKS];
            IntStream.Builder longer = IntStream.builder();
            for (int position = 0; position < rows; position++) {
                if (values.getAtIndex(JAVA_LONG, position) > ticks) {
                    longer.add(position);
                }
            }
            return new Selection(longer.build().toArray());
        }

        @Override
        public Rows sample() {
            return new Selection(samplePositions().toArray());
        }

        /// One from each equal stretch, at a random place in it, so that no rhythm in the workload can bias them.
        private IntStream samplePositions() {
            int samples = Math.min(rows, SAMPLE_ROWS);
            var random = new SplittableRandom(0);
            return IntStream.range(0, samples)
                    .map(i -> (int) ((long) i * rows / samples) + random.nextInt(rows / samples));
        }

        @Override
        public long countWith(Sign sign) {
            return losses.countWith(sign);
        }
    }

    private final class Selection implements Rows {
        private final int[] positions;

        Selection(int[] positions) {
            this.positions = positions;
        }

        @Override
        public int size() {
            return positions.length;
        }

        @Override
        public long iteration(int position) {
            return positions[position];
        }

        @Override
        public void read(int position, Row into) {
            Log.this.read(positions[position], into);
        }

        @Override
        public Row newRow() {
            return new Row(columns.length);
        }
    }

    @Override
    public void close() {
        arena.close();
    }
}
