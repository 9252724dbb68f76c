package dev.cyclescope.cli.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.Units;
import dev.cyclescope.cli.output.Text;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.Results;
import dev.cyclescope.measure.SlowIteration;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.stream.Collectors;

/// A row for each iteration. A count that is missing is an empty cell, and so are the causes of one that was not slow.
final class MeasureCsv {
    private static final int BATCH_CHARS = 1 << 16;

    private MeasureCsv() {}

    static void write(Results results, OutputStream out) throws IOException {
        int events = results.events().size();
        var rows = new StringBuilder("iteration,nanos");
        results.events().forEach(event -> rows.append(',').append(Text.csvCell(event, ",")));
        rows.append(events > 0 ? ",coverage,causes\n" : ",causes\n");
        Iterator<SlowIteration> slow = results.slow().iterator();
        SlowIteration next = slow.hasNext() ? slow.next() : null;
        for (int iteration = 0; iteration < results.iterations(); iteration++) {
            rows.append(iteration).append(',').append(results.nanos(iteration)).append(',');
            if (events > 0) {
                counts(results, iteration, rows);
            }
            if (next != null && next.iteration() == iteration) {
                rows.append(next.causes().stream().map(Cause::label).collect(Collectors.joining(" ")));
                rows.append(next.recordsLost() ? " records-lost" : "");
                next = slow.hasNext() ? slow.next() : null;
            }
            rows.append('\n');
            if (rows.length() > BATCH_CHARS || iteration == results.iterations() - 1) {
                out.write(rows.toString().getBytes(UTF_8));
                rows.setLength(0);
            }
        }
    }

    private static void counts(Results results, int iteration, StringBuilder row) {
        for (int event = 0; event < results.events().size(); event++) {
            results.count(iteration, event).ifPresent(row::append);
            row.append(',');
        }
        double coverage = results.coverage(iteration);
        row.append(coverage == 1 ? "1" : Units.decimal(coverage, 6)).append(',');
    }
}
