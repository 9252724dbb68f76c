package dev.cyclescope.symbols;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.cyclescope.testing.Steady;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Steady
class MutationTest {
    private static final int[] EXTREMES = {0, 1, 0x7F, 0x80, 0xFF};

    static Set<String> parsers() throws IOException {
        return new TreeSet<>(Fuzzing.seeds().keySet());
    }

    @ParameterizedTest
    @MethodSource("parsers")
    @Timeout(120)
    void damageEndsInAResultOrAMessage(String parser) throws IOException {
        var random = new Random(1);
        for (byte[] seed : Fuzzing.seeds().get(parser)) {
            assertThat(Fuzzing.parse(parser, seed)).as("the seed is accepted").isTrue();
            var accepted = new AtomicInteger();
            for (int round = 0; round < 1500; round++) {
                byte[] input = seed.clone();
                for (int change = random.nextInt(4); change >= 0; change--) {
                    int at = random.nextInt(input.length);
                    int value = random.nextBoolean() ? random.nextInt() : EXTREMES[random.nextInt(EXTREMES.length)];
                    Arrays.fill(input, at, Math.min(input.length, at + (1 << random.nextInt(4))), (byte) value);
                }
                assertThatCode(() -> accepted.addAndGet(Fuzzing.parse(parser, input) ? 1 : 0))
                        .as("round %d", round)
                        .doesNotThrowAnyException();
            }
            assertThat(accepted.get()).as("damaged inputs that were still read").isGreaterThan(150);
        }
    }
}
