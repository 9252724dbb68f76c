package dev.cyclescope.internal.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.causes.Sign;
import dev.cyclescope.internal.counting.Region;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.measure.Stats;
import dev.cyclescope.testing.FakeKernel;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/// Both stores against a plain sort.
class DistributionTest {
    private static final double[] PERCENTS = {0, 10, 50, 90, 99, 99.9, 100};

    private static long[] values(long seed) {
        var random = new SplittableRandom(seed);
        long middle = 1L << random.nextInt(30);
        return LongStream.generate(() -> switch (random.nextInt(20)) {
                    case 0 -> random.nextLong(1L << 40);
                    case 1 -> random.nextLong(middle);
                    default -> middle + random.nextInt(50);
                })
                .limit(random.nextInt(1, 5000))
                .toArray();
    }

    private static long percentile(long[] sorted, double percent) {
        return sorted[(int) Math.max(0, Math.ceilDiv(Math.round(percent * 10) * sorted.length, 1000) - 1)];
    }

    private static void addAll(long[] values, Consumer<Row> store) {
        var row = new Row(1);
        for (long value : values) {
            row.values[Row.TICKS] = value;
            row.startTicks += 1000;
            row.set(Sign.FAULTS, value % 7 == 0 ? value : 0);
            store.accept(row);
            row.iteration++;
        }
    }

    private static List<Long> longerThan(Recorded recorded, long ticks, long[] values) {
        Rows rows = recorded.longerThan(ticks);
        Row row = rows.newRow();
        return IntStream.range(0, rows.size())
                .mapToObj(position -> {
                    rows.read(position, row);
                    assertThat(row.ticks()).isEqualTo(values[(int) row.iteration]);
                    assertThat(row.startTicks).isEqualTo(1000 * (row.iteration + 1));
                    assertThat(row.get(Sign.FAULTS)).isEqualTo(row.ticks() % 7 == 0 ? row.ticks() : 0);
                    return row.ticks();
                })
                .toList();
    }

    @Test
    void aLogIsExact() {
        for (long seed = 0; seed < 50; seed++) {
            long[] values = values(seed);
            long[] sorted = LongStream.of(values).sorted().toArray();
            try (var log = new Log(Kernel.real(), 1, values.length)) {
                addAll(values, log::add);
                Distribution distribution = log.soFar().distribution(Row.TICKS);
                for (double percent : PERCENTS) {
                    assertThat(distribution.percentile(percent)).isEqualTo(percentile(sorted, percent));
                }
                long limit = percentile(sorted, 90);
                assertThat(longerThan(log.soFar(), limit, values))
                        .isEqualTo(LongStream.of(values)
                                .filter(value -> value > limit)
                                .boxed()
                                .toList());
            }
        }
    }

    @Test
    void anIntervalIsWithinATenthOfAPercentAndKeepsTheLongest() {
        var interval = new Interval(1, 20);
        for (long seed = 0; seed < 50; seed++) {
            long[] values = values(seed);
            long[] sorted = LongStream.of(values).sorted().toArray();
            interval.clear();
            addAll(values, interval::add);
            Distribution distribution = interval.distribution(Row.TICKS);
            for (double percent : PERCENTS) {
                assertThat(distribution.percentile(percent))
                        .isCloseTo(percentile(sorted, percent), withinPercentage(0.1));
            }
            Stats stats = distribution.stats(0, 1);
            assertThat(List.of(stats.iterations(), stats.min(), stats.max()))
                    .containsExactly((long) values.length, sorted[0], sorted[sorted.length - 1]);
            assertThat(stats.mean()).isCloseTo(LongStream.of(values).average().orElseThrow(), withinPercentage(1e-9));
            assertThat(longerThan(interval, -1, values))
                    .containsExactlyInAnyOrderElementsOf(LongStream.of(sorted)
                            .skip(Math.max(0, sorted.length - 20))
                            .boxed()
                            .toList());
        }
    }

    @Test
    void aMissingCountIsLeftOutAndNeverZero() {
        try (var log = new Log(Kernel.real(), 1, 3)) {
            addAll(new long[] {Region.MISSING, 30, 10}, log::add);
            assertThat(log.soFar().distribution(0).stats(4, 1)).isEqualTo(new Stats(2, 6, 6, 26, 26, 26, 16));
        }
    }

    @Test
    void aLogLargerThanMemoryIsRefusedAtOnce() {
        var kernel = new FakeKernel().file("/proc/meminfo", "MemAvailable:    1048576 kB");
        assertThatThrownBy(() -> new Log(kernel, 1, 100_000_000)).hasMessageContaining("only 1,024 MB is free");
    }
}
