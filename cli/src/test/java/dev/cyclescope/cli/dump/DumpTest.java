package dev.cyclescope.cli.dump;

import static dev.cyclescope.perfdata.MadeUp.PID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.perfdata.MadeUp;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.testing.Outcome;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DumpTest {
    private final Path file = new MadeUp(SampleField.CALLCHAIN)
            .process("app", "main", "parse")
            .at(3_000_000_001L)
            .stack(1, 0x1000, 0x11ab)
            .at(2_000_000_000L)
            .stack(1, 0x1004)
            .finish();

    @Test
    void printsTheChosenColumnsInTimeOrder() {
        assertThat(Cli.runHere("dump", file, "--show", "samples", "--fields", "tid,ip")
                        .output())
                .isEqualTo(PID + " 1004\n" + PID + " 11ab\n");
        assertThat(Cli.runHere("dump", file, "-F", "Time, comm, cpu, callchain, stack")
                        .output())
                .isEqualTo("2.000000000 app - 1004 main\n3.000000001 app - 11ab,1000 parse;main\n");
        assertThat(Cli.runHere("dump", file, "-F", "tid,pc").err()).contains("--fields has no 'pc'");
    }

    @Test
    void showsTheOtherRecords() {
        assertThat(Cli.runHere("dump", file, "--show", "records", "-F", "type,details")
                        .output())
                .containsSubsequence(
                        "COMM pid=", "exec name=app\n", "MMAP2 ", "path=//anon\n", "SAMPLE ip=1004", "SAMPLE ip=11ab");
    }

    @Test
    void readsStandardInputAndEndsQuietlyWhenTheReaderDoes() {
        Path large = new MadeUp(SampleField.CALLCHAIN).stack(50_000, 0xabc).finish();
        var command = new ArrayList<>(
                List.of("bash", "-c", "set -o pipefail; cat \"$0\" | \"$@\" | head -1", large.toString()));
        command.addAll(Cli.command("dump", "-", "--fields", "ip"));
        assertThat(Outcome.of(command)).isEqualTo(new Outcome(0, "abc\n", ""));
    }

    @Test
    void numbersAreWrittenAsTheJdkWritesThem() {
        var out = new ByteArrayOutputStream();
        var lines = new Lines(out);
        var expected = new StringBuilder();
        var random = new Random(2);
        for (int i = 0; i < 20_000; i++) {
            long value = random.nextLong() >>> random.nextInt(64);
            lines.hex(value).decimal(value).seconds(value >>> 1).end();
            expected.append(Long.toHexString(value))
                    .append(' ')
                    .append(value)
                    .append(' ')
                    .append(BigDecimal.valueOf(value >>> 1, 9).toPlainString())
                    .append('\n');
        }
        lines.flush();
        assertThat(out.toString(UTF_8)).isEqualTo(expected.toString());
    }
}
