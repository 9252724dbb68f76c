package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.linux.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/// The stalls of one CPU, in as many logs as they come to need.
final class Stalls implements Rows, AutoCloseable {
    private static final int ROWS_PER_LOG = 1 << 13;
    /// Hours of a noisy virtual machine, in under a gigabyte.
    private static final int MOST = 1 << 24;

    private final Kernel kernel;
    private final List<Log> logs = new ArrayList<>();
    private int size;

    Stalls(Kernel kernel) {
        this.kernel = kernel;
    }

    /// Returns whether it had to take more memory, which is slow.
    boolean addAndGrow(Row row) {
        boolean grows = size == logs.size() * ROWS_PER_LOG;
        if (grows) {
            logs.add(new Log(kernel, 1, ROWS_PER_LOG));
        }
        logs.get(size++ / ROWS_PER_LOG).add(row);
        return grows;
    }

    boolean isFull() {
        return size == MOST;
    }

    void clear() {
        logs.forEach(Log::clear);
        size = 0;
    }

    Distribution distribution() {
        var distribution = new Distribution();
        IntStream.range(0, size)
                .mapToLong(position -> logs.get(position / ROWS_PER_LOG).value(Row.TICKS, position % ROWS_PER_LOG))
                .sorted()
                .forEach(ticks -> distribution.add(ticks, 1));
        return distribution;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public long iteration(int position) {
        return position;
    }

    @Override
    public void read(int position, Row into) {
        logs.get(Objects.checkIndex(position, size) / ROWS_PER_LOG).read(position % ROWS_PER_LOG, into);
        into.iteration = position;
    }

    @Override
    public Row newRow() {
        return new Row(1);
    }

    @Override
    public void close() {
        logs.forEach(Log::close);
    }
}
