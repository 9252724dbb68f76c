package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.causes.Sign;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/// The iterations between two snapshots, in fixed memory: a histogram of each column, the longest iterations whole,
/// and an even sample of the rest. Adding allocates nothing.
public final class Interval implements Recorded {
    private static final int SAMPLE_ROWS = 512;

    private final Column time = new Column();
    /// The time, and then each event.
    private final Column[] columns;
    /// A heap with the shortest first, once it is full.
    private final Row[] longest;

    private final Row[] sample;
    private final Losses losses = new Losses();
    private int kept;
    private long keepAboveTicks;
    private int sampled;
    private long stride;
    private long untilSample;

    public Interval(int columns, int mostKept) {
        this.columns = new Column[columns];
        Arrays.setAll(this.columns, column -> column == Row.TICKS ? time : new Column());
        longest = rows(mostKept, columns);
        sample = rows(SAMPLE_ROWS, columns);
        clear();
    }

    private static Row[] rows(int count, int columns) {
        return Stream.generate(() -> new Row(columns)).limit(count).toArray(Row[]::new);
    }

    public void clear() {
        Arrays.stream(columns).forEach(Column::clear);
        losses.clear();
        kept = 0;
        keepAboveTicks = -1;
        sampled = 0;
        stride = 1;
        untilSample = 1;
    }

    /// Returns whether it took no more than the usual, constant time.
    public boolean add(Row row) {
        time.add(row.ticks());
        for (int column = 1; column < columns.length; column++) {
            columns[column].add(row.values[column]);
        }
        if (--untilSample > 0 && row.ticks() <= keepAboveTicks && row.isQuiet()) {
            return true;
        }
        addWhole(row);
        return false;
    }

    private void addWhole(Row row) {
        losses.note(row);
        if (untilSample == 0) {
            addToSample(row);
        }
        if (row.ticks() > keepAboveTicks) {
            keep(row);
        }
    }

    /// When the sample is full, every other row goes and the stride doubles.
    private void addToSample(Row row) {
        if (sampled == sample.length) {
            sampled /= 2;
            for (int i = 1; i < sampled; i++) {
                swap(sample, i, 2 * i);
            }
            stride *= 2;
        }
        sample[sampled++].copy(row);
        // An uneven step, so that no rhythm in the workload can bias the sample.
        untilSample = stride + Long.remainderUnsigned((row.startTicks * 0x9E3779B97F4A7C15L) >>> 32, stride);
    }

    private void keep(Row row) {
        if (kept < longest.length) {
            longest[kept].copy(row);
            for (int at = kept++; at > 0 && longest[at].ticks() < longest[(at - 1) / 2].ticks(); at = (at - 1) / 2) {
                swap(longest, at, (at - 1) / 2);
            }
        } else {
            longest[0].copy(row);
            siftDown();
        }
        keepAboveTicks = kept < longest.length ? -1 : longest[0].ticks();
    }

    private void siftDown() {
        for (int at = 0, child; (child = 2 * at + 1) < kept; at = child) {
            child += child + 1 < kept && longest[child + 1].ticks() < longest[child].ticks() ? 1 : 0;
            if (longest[at].ticks() <= longest[child].ticks()) {
                return;
            }
            swap(longest, at, child);
        }
    }

    private static void swap(Row[] rows, int a, int b) {
        Row first = rows[a];
        rows[a] = rows[b];
        rows[b] = first;
    }

    @Override
    public Distribution distribution(int column) {
        return columns[column].distribution();
    }

    @Override
    public Rows longerThan(long ticks) {
        return new Listed(
                Arrays.stream(longest, 0, kept)
                        .filter(row -> row.ticks() > ticks)
                        .sorted(Comparator.comparingLong(row -> row.iteration))
                        .toList(),
                columns.length);
    }

    @Override
    public Rows sample() {
        return new Listed(List.of(sample).subList(0, sampled), columns.length);
    }

    @Override
    public boolean droppedAnyLongerThan(long ticks) {
        return keepAboveTicks > ticks;
    }

    @Override
    public long countWith(Sign sign) {
        return losses.countWith(sign);
    }

    private record Listed(List<Row> rows, int columns) implements Rows {
        @Override
        public int size() {
            return rows.size();
        }

        @Override
        public long iteration(int position) {
            return rows.get(position).iteration;
        }

        @Override
        public void read(int position, Row into) {
            into.copy(rows.get(position));
        }

        @Override
        public Row newRow() {
            return new Row(columns);
        }
    }
}
