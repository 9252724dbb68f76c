package dev.cyclescope.internal.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RhythmTest {
    private static final long SPAN = 1_000_000_000;

    private static LongStream atRandom(int count, long seed) {
        return new SplittableRandom(seed).longs(count, 0, SPAN);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, 500})
    void findsABeatAmongOtherStalls(int others) {
        var random = new SplittableRandom(others);
        LongStream ticks =
                LongStream.range(0, 250).filter(n -> n % 10 != 0).map(n -> n * 4_000_000 + random.nextInt(20_000));
        long[] starts = LongStream.concat(ticks, atRandom(others, 1)).sorted().toArray();
        assertThat(Rhythm.period(starts, SPAN).orElseThrow()).isCloseTo(4_000_000, within(40_000L));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 30, 300, 3000, 300_000})
    void findsNoneInStallsThatComeAtRandom(int count) {
        for (int seed = 0; seed < 20; seed++) {
            assertThat(Rhythm.period(atRandom(count, seed).sorted().toArray(), SPAN))
                    .isEmpty();
        }
    }
}
