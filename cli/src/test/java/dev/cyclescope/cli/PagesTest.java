package dev.cyclescope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.cli.output.Chart;
import dev.cyclescope.cli.output.Page;
import dev.cyclescope.cli.output.ReportFile;
import dev.cyclescope.cli.output.Table;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/// The pages, in a real browser.
class PagesTest {
    private static final String HOSTILE = "</script><b>x<!--\033[2J";
    private static final String HOSTILE_SHOWN = "</script><b>x<!--\\x1b[2J";

    private static Browser browser;

    @BeforeAll
    static void start() throws IOException {
        browser = new Browser();
    }

    @AfterAll
    static void stop() {
        browser.close();
    }

    @AfterEach
    void theConsoleAndTheNetworkWereQuiet() {
        assertThat(browser.complaints()).isEmpty();
    }

    /// Where the first chart has the highest mark of a series, in the window.
    private static String highest(String series) {
        return browser.evaluate("""
                (figure => {
                  const marks = JSON.parse(figure.querySelector('script').textContent).series.find(each => each.label.startsWith('%s')).marks;
                  const [x, , y] = marks.reduce((a, b) => a[2] > b[2] ? a : b);
                  const area = figure.plot.over.getBoundingClientRect();
                  return (area.left + figure.plot.valToPos(x, 'x')) + ',' + (area.top + figure.plot.valToPos(y, 'y'));
                })(document.querySelector('figure'))""".formatted(series)).asString();
    }

    private static String hoverOver(String series) {
        browser.mouse(highest(series));
        return browser.evaluate(
                        "document.getElementById('tip').checkVisibility() ? document.getElementById('tip').textContent : ''")
                .asString();
    }

    private static double shownWidth() {
        return browser.evaluate("""
                (x => x.distr === 3 ? Math.log(x.max / x.min) : x.max - x.min)(document.querySelector('figure').plot.scales.x)""").asDouble();
    }

    private static void zoomsAndHasBothSchemes(String name) throws IOException {
        var backgrounds = new HashSet<String>();
        for (String scheme : List.of("dark", "light")) {
            browser.prefer(scheme);
            browser.screenshot(name + "-" + scheme);
            backgrounds.add(browser.evaluate("getComputedStyle(document.body).backgroundColor")
                    .asString());
        }
        assertThat(backgrounds).hasSize(2);
        double whole = shownWidth();
        String y = ","
                + browser.evaluate("document.querySelector('figure').getBoundingClientRect().top + 100")
                        .asDouble();
        browser.mouse("400" + y, "down", "450" + y, "500" + y, "up");
        assertThat(shownWidth() / whole).isBetween(0.05, 0.15);
        browser.screenshot(name + "-zoomed");
        browser.mouse("600" + y, "down", "up", "down", "up");
        assertThat(shownWidth()).isEqualTo(whole);
    }

    @Test
    void aLongRunMakesASmallPageThatKeepsItsWorstIteration() throws IOException {
        Path library = Gcc.HOST.library("""
                #include <unistd.h>
                int calls;
                void work(void) { if (calls++ == 1234567) usleep(900000); for (volatile int i = 0; i < 200; i++); }
                """, Scratch.folder().resolve("<b>.so"));
        Path page = Scratch.folder().resolve("page.html");
        Cli.run("measure", library + ":work", "-n", "2M", "--warmup", 0, "-e", "page-faults", "--html", page)
                .output();
        assertThat(Files.size(page)).isLessThan(1_500_000);
        browser.open(page);
        assertThat(browser.evaluate("document.querySelector('h1').textContent").asString())
                .endsWith("<b>.so:work");
        assertThat(browser.evaluate("document.querySelectorAll('figure canvas').length")
                        .asInt())
                .isEqualTo(3);
        assertThat(hoverOver("blocked")).contains("iteration 1,234,567", "asleep or waiting for 9");
        zoomsAndHasBothSchemes("measure");
    }

    @Test
    void overheadDrawsALineThroughItsEstimates() throws IOException {
        Path page = Scratch.folder().resolve("page.html");
        Cli.run("overhead", "sampling", "-e", "cpu-clock", "-c", "50k,200k,1M", "--time-limit", "1s", "--html", page)
                .output();
        browser.open(page);
        JsonNode marks =
                browser.evaluate("JSON.parse(document.querySelector('figure script').textContent).series[0].marks");
        assertThat(marks)
                .hasSize(3)
                .allSatisfy(mark -> assertThat(mark.get(5).asDouble())
                        .isBetween(mark.get(2).asDouble(), mark.get(3).asDouble()));
        assertThat(hoverOver("")).contains("a second");
        zoomsAndHasBothSchemes("overhead");
    }

    @Test
    void jitterShowsEachStallsEvidence() throws IOException {
        Path page = Scratch.folder().resolve("page.html");
        Cli.run("jitter", "-C", Affinity.current().nextSetBit(0), "--duration", "1s", "--html", page)
                .output();
        browser.open(page);
        assertThat(hoverOver("")).containsPattern("at .*, stall .*\n[a-z-]+: ");
        zoomsAndHasBothSchemes("jitter");
    }

    @Test
    void markupAndEscapesStayText() {
        var chart = new Chart(
                new Chart.Axis(HOSTILE, Chart.Unit.COUNT, false),
                new Chart.Axis(HOSTILE, Chart.Unit.FRACTION, true),
                200);
        chart.series(HOSTILE, Chart.Shape.DOTS, 0).add(1, 1, HOSTILE);
        Path page = Scratch.folder().resolve("page.html");
        ReportFile.write(
                page,
                new Page(HOSTILE)
                        .paragraph(HOSTILE)
                        .table(new Table("l").row(HOSTILE).row(HOSTILE))
                        .chart(chart)::writeTo);
        browser.open(page);
        assertThat(browser.evaluate(
                                "[...document.querySelectorAll('title, h1, p, th, td, label')].map(each => each.textContent.trim())")
                        .valueStream()
                        .map(JsonNode::asString))
                .hasSize(6)
                .containsOnly(HOSTILE_SHOWN);
        assertThat(hoverOver("<")).endsWith(HOSTILE_SHOWN);
        assertThat(browser.evaluate("document.querySelectorAll('b').length").asInt())
                .isZero();
    }

    @Test
    void aFlameGraphZoomsAndShowsAHostileNameAsText() throws IOException {
        Path program = Gcc.HOST.program("""
                #include <sys/prctl.h>
                #include <time.h>
                __attribute__((noinline)) void hot(void) { for (volatile int i = 0; i < 100000; i++); }
                int main(void) { prctl(PR_SET_NAME, "=1+1\\033[2J"); while (clock() < CLOCKS_PER_SEC / 5) hot(); }
                """, "-O0", "-fno-omit-frame-pointer");
        Outcome.of("objcopy", "--redefine-sym", "hot=" + HOSTILE, program).output();
        Path recording = Scratch.folder().resolve("perf.data");
        Path page = recording.resolveSibling("flame.html");
        Cli.run("record", "-g", "-e", "cpu-clock:u", "-o", recording, "--", program)
                .output();
        assertThat(Cli.runHere("report", recording, "--sort", "comm,symbol").output())
                .contains(HOSTILE_SHOWN, "=1+1\\x1b[2J")
                .doesNotContain("\033");
        Cli.runHere("report", recording, "--flame", page).output();
        browser.open(page);
        double top = browser.evaluate("document.querySelector('canvas').getBoundingClientRect().top")
                .asDouble();
        double bottom = browser.evaluate("document.querySelector('canvas').getBoundingClientRect().bottom")
                .asDouble();
        String before =
                browser.evaluate("document.querySelector('canvas').toDataURL()").asString();
        String status = "";
        for (double y = top + 8; y < bottom && !status.contains("script"); y += 16) {
            browser.mouse("600," + y);
            status = browser.evaluate("document.getElementById('status').textContent")
                    .asString();
        }
        assertThat(status).contains("script><b>x").doesNotContain("\033");
        browser.screenshot("flame");
        browser.mouse("down", "up");
        assertThat(browser.evaluate("document.querySelector('canvas').toDataURL()")
                        .asString())
                .isNotEqualTo(before);
        assertThat(browser.evaluate("[...document.querySelectorAll('b')].length")
                        .asInt())
                .isZero();
    }
}
