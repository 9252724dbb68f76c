package dev.cyclescope.cli.stat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.stat.Breakdown;
import dev.cyclescope.stat.PresentedStat;
import dev.cyclescope.stat.StatResult;
import dev.cyclescope.stat.Target;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Presented;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/// How a presented Skylake-SP's results are shown.
class ReportsTest {
    private final FakeKernel server = Presented.skylakeServer().onOpen(event -> {
        boolean cycles = event.attr.get(EventAttr.Field.CONFIG) == 0;
        event.count = cycles ? 1000 : 3000L + event.cpu;
        event.enabledNanos = 100;
        event.runningNanos = cycles ? 50 : 100;
    });

    private String shown(Report report, Breakdown breakdown, String events) throws IOException {
        StatResult result = PresentedStat.total(
                PresentedStat.of(server, events).on(new Target.Cpus("1,5")).by(breakdown));
        var out = new ByteArrayOutputStream();
        report.total(out, result);
        return out.toString(UTF_8);
    }

    @Test
    void siblingsStandSideBySideWithATotalWhereThatMeansSomething() throws IOException {
        String text = shown(
                new TextReport("CPUs"), Breakdown.CORE, "cycles,instructions,L2_RQSTS.ALL_PF,imc/cas_count_read/");
        assertThat(text.replaceAll("(?m)^ +", "").replaceAll(" +", " "))
                .contains("""
                 S0-C1 CPU1 CPU5 core
                 2,000 2,000 4,000 cycles (scaled from 50.0% of the time)
                 3,001 3,005 6,006 instructions 1.50 instructions per cycle
                 3,001 3,005 shared L2_RQSTS.ALL_PF

                 S0 0.37 MiB imc/cas_count_read/""", "siblings share L2_RQSTS.ALL_PF");
    }

    @Test
    void csvHasPerfsColumns() throws IOException {
        assertThat(shown(new CsvReport(","), Breakdown.SOCKET, "cycles,cpu/event=1,umask=2/,cpu/event=1,name==1+1/"))
                .isEqualTo("""
                S0,2,4000,,cycles,100,50.00,,
                S0,2,6006,,"cpu/event=1,umask=2/",200,100.00,,
                S0,2,6006,,'=1+1,200,100.00,,
                """);
        assertThat(shown(new CsvReport(","), Breakdown.CORE, "rf824"))
                .startsWith("CPU1,1,3001,,rf824,100,100.00,,\nCPU5,1,3005,,rf824,100,100.00,,\n# SMT");
    }

    @Test
    void jsonTellsCountedScaledAndMissingApart() throws IOException {
        var core = Cli.json(shown(new JsonReport(List.of()), Breakdown.CORE, "instructions,cycles,rf824"))
                .at("/sections/0");
        assertThat(core.get("events")
                        .valueStream()
                        .map(event -> event.get("status").asString() + " " + event.get("value")))
                .containsExactly("counted 6006", "scaled 4000", "missing null");
        assertThat(core.at("/siblings/1/events/2/value").asLong()).isEqualTo(3005);
    }
}
