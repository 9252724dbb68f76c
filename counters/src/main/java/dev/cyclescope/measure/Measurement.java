package dev.cyclescope.measure;

import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.counting.Baseline;
import dev.cyclescope.internal.counting.Jit;
import dev.cyclescope.internal.counting.Owner;
import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.measure.Analysis;
import dev.cyclescope.internal.measure.Disturbances;
import dev.cyclescope.internal.measure.Interval;
import dev.cyclescope.internal.measure.Moment;
import dev.cyclescope.internal.measure.Probe;
import dev.cyclescope.internal.measure.Scale;
import dev.cyclescope.internal.measure.SlowIterationEvent;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/// Measures the iterations of an application's own loop, for as long as it runs, in fixed memory.
///
/// ```java
/// try (var measurement = Measurement.open()) {
///     for (Order order : orders) {
///         measurement.begin();
///         match(order);
///         measurement.end(order.id());
///     }
///     Report report = measurement.snapshot();
/// }
/// ```
///
/// Only the platform thread that opened it may begin and end iterations. Doing so allocates nothing, and makes no
/// system call unless the events need one. Any thread may take a [#snapshot], and the measured one never waits for it.
public final class Measurement implements AutoCloseable {
    private final Owner owner = new Owner("Measurement");
    private final Probe probe;
    private final Scale scale;
    /// For each column, what [#next] costs beyond the baseline.
    private final long[] chainingCosts;
    /// Odd while the owner is adding to an interval.
    private final AtomicLong adding = new AtomicLong();

    private volatile Interval current;
    private @Nullable Interval spare;
    private Moment since;
    private long iterations;
    private boolean chained;
    private boolean closed;

    Measurement(Kernel kernel, Options options) {
        probe = new Probe(kernel, options, true);
        try {
            chainingCosts = new long[probe.columns()];
            // Warming up keeps few rows, so that it soon settles into the usual path.
            current = new Interval(probe.columns(), 16);
            scale = calibrate();
            current = new Interval(probe.columns(), options.keepSlowest());
            since = Moment.now(probe);
        } catch (RuntimeException failure) {
            probe.close();
            throw failure;
        }
    }

    public static Measurement open() {
        return open(Options.DEFAULT);
    }

    /// Takes a few tenths of a second the first time, to get its own code compiled.
    ///
    /// @throws dev.cyclescope.CyclescopeException if a named event or the CPU is unknown or refused
    public static Measurement open(Options options) {
        return new Measurement(Kernel.real(), options);
    }

    private Scale calibrate() {
        Runnable empty = () -> {
            begin();
            end(0);
        };
        Runnable emptyChained = () -> {
            begin();
            next(0);
            end(0);
        };
        var inside = new Disturbances();
        var between = new Disturbances();
        Jit.warmUp(List.of(Measurement.class, probe.shape()), empty, emptyChained, () -> {
            begin();
            inside.sometimes();
            next(0);
            end(0);
            between.sometimes();
        });
        Baseline plain = Baseline.of(probe.region(), empty);
        Baseline chain = Baseline.of(probe.region(), emptyChained);
        Arrays.setAll(
                chainingCosts,
                column -> column == Row.TICKS
                        ? chain.ticks() - plain.ticks()
                        : chain.count(column - 1) - plain.count(column - 1));
        probe.region().forget();
        iterations = 0;
        return new Scale(plain, Clock.nanosPerTick(), Clock.stepTicks());
    }

    /// Begins an iteration. One that had begun and not ended is forgotten.
    public void begin() {
        owner.check();
        chained = false;
        probe.begin();
    }

    public void end() {
        end(0);
    }

    /// Ends the iteration. If it proves slow, the report gives its `tag`, such as the number of a request.
    public void end(long tag) {
        owner.check();
        record(probe.end(), tag);
    }

    /// Ends the iteration and begins the next with one reading, which costs half as much as [#end] and [#begin].
    public void next(long tag) {
        owner.check();
        chained = record(probe.end(), tag);
        if (chained) {
            probe.beginAtEnd();
        } else {
            // Recording took longer than the calibrated time, so it must not be charged to the next iteration.
            probe.begin();
        }
    }

    /// Returns whether it took the usual time.
    private boolean record(Row row, long tag) {
        row.tag = tag;
        row.iteration = iterations++;
        if (chained) {
            row.values[Row.TICKS] = Math.max(0, row.ticks() - chainingCosts[Row.TICKS]);
            for (int column = 1; column < chainingCosts.length; column++) {
                long gross = row.values[column];
                row.values[column] = gross == Region.MISSING ? gross : Math.max(0, gross - chainingCosts[column]);
            }
        }
        // Volatile, and before `current` is read: a snapshot that has replaced it is then sure to see us adding.
        long odd = adding.getPlain() + 1;
        adding.set(odd);
        boolean usual = current.add(row);
        adding.setRelease(odd + 1);
        return usual;
    }

    /// The iterations that have ended since the last snapshot, or since opening. Percentiles are within 0.1%.
    public synchronized Report snapshot() {
        if (closed) {
            throw new IllegalStateException("Measurement is closed");
        }
        Interval finished = current;
        Interval next =
                spare == null ? new Interval(probe.columns(), probe.options().keepSlowest()) : spare;
        next.clear();
        current = next;
        spare = finished;
        for (long seen = adding.get(); seen % 2 == 1 && adding.get() == seen; ) {
            LockSupport.parkNanos(1_000);
        }
        Moment start = since;
        since = Moment.now(probe);
        Report report = new Analysis(probe, scale, finished, start, since).report(List.of(), OptionalDouble::empty);
        if (probe.options().emitsJfrEvents()) {
            SlowIterationEvent.commitAll(report.slowest(), owner.thread());
        }
        return report;
    }

    /// Closing twice does nothing. Another thread may close it once its owner has ended.
    @Override
    public synchronized void close() {
        if (owner.release()) {
            try (probe) {
                if (probe.options().emitsJfrEvents()) {
                    snapshot();
                }
            } finally {
                closed = true;
            }
        }
    }
}
