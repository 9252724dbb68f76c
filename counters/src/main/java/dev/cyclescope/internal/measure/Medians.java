package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.causes.Sign;
import dev.cyclescope.internal.counting.Region;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;

/// The middle of some rows, column by column and sign by sign.
final class Medians {
    private static final int MOST_ROWS = 1001;

    private final List<Row> rows = new ArrayList<>();
    private final int columns;
    private final SplittableRandom random = new SplittableRandom(0);
    private long offered;

    Medians(int columns) {
        this.columns = columns;
    }

    static Row of(Rows rows) {
        Row row = rows.newRow();
        var medians = new Medians(row.values.length);
        for (int position = 0; position < rows.size(); position++) {
            rows.read(position, row);
            medians.add(row);
        }
        return medians.toRow();
    }

    /// Keeps a fair sample, however many come.
    void add(Row row) {
        long place = offered++ < MOST_ROWS ? rows.size() : random.nextLong(offered);
        if (place == rows.size() && place < MOST_ROWS) {
            rows.add(new Row(columns));
        }
        if (place < rows.size()) {
            rows.get((int) place).copy(row);
        }
    }

    /// A column that no row has is [Region#MISSING].
    Row toRow() {
        var middle = new Row(columns);
        Arrays.setAll(middle.values, column -> median(row -> row.values[column]));
        for (Sign sign : Sign.values()) {
            middle.set(sign, Math.max(0, median(row -> row.get(sign))));
        }
        return middle;
    }

    private long median(ToLongFunction<Row> field) {
        long[] values = new long[rows.size()];
        int count = 0;
        for (Row row : rows) {
            values[count] = field.applyAsLong(row);
            count += values[count] == Region.MISSING ? 0 : 1;
        }
        Arrays.sort(values, 0, count);
        return count == 0 ? Region.MISSING : values[(count - 1) / 2];
    }
}
