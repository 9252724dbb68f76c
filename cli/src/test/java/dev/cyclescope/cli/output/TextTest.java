package dev.cyclescope.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.Units;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
    @Test
    void spellsOutWhatATerminalWouldObey() {
        assertThat(Text.safe("a\033[2Jb\r\n\u009b\u202eé")).isEqualTo("a\\x1b[2Jb\\x0d\\x0a\\x9b\\u202eé");
    }

    @Test
    void csvCellsAreNeverFormulasAndNeverSplit() {
        assertThat(Text.csvCell("=1+1", ",")).isEqualTo("'=1+1");
        assertThat(Text.csvCell(" @a", ",")).isEqualTo("' @a");
        assertThat(Text.csvCell("cpu/a=1,b=\"2\"/", ",")).isEqualTo("\"cpu/a=1,b=\"\"2\"\"/\"");
        assertThat(Text.csvCell("a,b", ";")).isEqualTo("a,b");
    }

    @ParameterizedTest
    @CsvSource({"0,0 ns", "12.34,12.3 ns", "999,999 ns", "999.6,1.00 us", "12345,12.3 us", "7.2e12,7200 s"})
    void durationsHaveThreeDigits(double nanos, String shown) {
        assertThat(Units.duration(nanos)).isEqualTo(shown);
    }

    @Test
    void countsAndSharesReadPlainly() {
        assertThat(Units.count(-123_456)).isEqualTo("-123,456");
        assertThat(Units.count(1_000_000)).isEqualTo("1,000,000");
        assertThat(DoubleStream.of(0, 1e-6, 0.5, 0.99999, 1).mapToObj(Text::percent))
                .containsExactly("0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%");
    }
}
