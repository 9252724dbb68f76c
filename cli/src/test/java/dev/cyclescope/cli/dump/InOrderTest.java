package dev.cyclescope.cli.dump;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InOrderTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    private void print(int parts, int failing) {
        List<Integer> numbers = IntStream.range(0, parts).boxed().toList();
        new InOrder<>(numbers, out).print(stream -> part -> {
            if (part >= failing) {
                throw new IllegalStateException("part " + part);
            }
            var lines = new Lines(stream);
            lines.decimal(part).end();
            lines.flush();
        });
    }

    private static String lines(int count) {
        return IntStream.range(0, count).mapToObj(i -> i + "\n").collect(Collectors.joining());
    }

    @Test
    void partsAppearInTheirOrder() {
        print(500, 500);
        assertThat(out).hasToString(lines(500));
    }

    @Test
    void theOutputEndsAtTheFirstFailure() {
        assertThatThrownBy(() -> print(500, 300)).hasMessage("part 300");
        assertThat(out).hasToString(lines(300));
    }
}
