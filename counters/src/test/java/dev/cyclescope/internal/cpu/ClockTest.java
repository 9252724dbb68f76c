package dev.cyclescope.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockTest {
    @ParameterizedTest
    @CsvSource({"40 41 42 43 44 45 60,1", "52 78 104 130 520,26", "40 42 44 46 90,2", "49 50 74 75 99 100 124,25"})
    void findsTheStepAmongTheDifferencesSeen(String differences, long step) {
        var seen = new BitSet();
        Stream.of(differences.split(" ", -1)).mapToInt(Integer::parseInt).forEach(seen::set);
        assertThat(Clock.step(seen)).isEqualTo(step);
    }
}
