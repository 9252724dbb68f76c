package dev.cyclescope.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TriplesTest {
    @Test
    void numbersAsAMapWould() {
        var random = new Random(1);
        var triples = new Triples();
        var expected = new HashMap<List<Long>, Integer>();
        for (int i = 0; i < 200_000; i++) {
            List<Long> key = List.of(random.nextLong(5000) << 12, random.nextLong(-2, 2), random.nextLong(3));
            expected.putIfAbsent(key, expected.size());
            assertThat(triples.number(key.get(0), key.get(1), key.get(2))).isEqualTo(expected.get(key));
        }
    }
}
