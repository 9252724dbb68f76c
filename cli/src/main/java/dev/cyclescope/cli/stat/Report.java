package dev.cyclescope.cli.stat;

import dev.cyclescope.Units;
import dev.cyclescope.events.Event;
import dev.cyclescope.stat.Metric;
import dev.cyclescope.stat.Row;
import dev.cyclescope.stat.Section;
import dev.cyclescope.stat.StatResult;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/// One form of the results of `stat`: any number of intervals, and then the total.
interface Report {
    /// @param endNanos when the interval ended, counted from the start
    void interval(OutputStream out, long endNanos, StatResult counts) throws IOException;

    void total(OutputStream out, StatResult result) throws IOException;

    static String seconds(long nanos, int places) {
        return Units.decimal((double) nanos / 1e9, places);
    }

    /// The metrics that are shown beside a row.
    static List<Metric> metricsOf(Section section, Row row) {
        return section.metrics().stream()
                .filter(metric -> metric.event().equals(row.event().name()))
                .distinct()
                .toList();
    }

    /// Whether a row's value is a whole number, unlike one in milliseconds or joules.
    static boolean isWhole(Row row) {
        return row.event().scale() == 1;
    }

    /// Whether it is a core's row for an event that its CPUs count, and whose counts do not add up.
    static boolean hasNoTotal(Section section, Row row) {
        return section.siblings().size() > 1 && row.event().scope() == Event.Scope.CORE;
    }
}
