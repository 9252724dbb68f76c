package dev.cyclescope.cli.msr;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.cli.Cli;
import dev.cyclescope.registers.PresentedMsr;
import dev.cyclescope.testing.FakeRegisters;
import dev.cyclescope.testing.Outcome;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Against a fake, or as dry runs: no register of this machine is written.
class MsrCommandTest {
    private final FakeRegisters machine = FakeRegisters.haswell(4).withWatchdog();

    private String run(String line) {
        return Cli.runAction(new MsrCommand(() -> PresentedMsr.of(machine)), line.split(" ", -1))
                .output()
                .replaceAll(" +", " ");
    }

    @Test
    void aDryRunPrintsTheWritesForAnotherProcessor() {
        String text = Cli.runHere(
                        "msr",
                        "program",
                        "--dry-run",
                        "--cpu-id",
                        "GenuineIntel-6-3C-3",
                        "-C",
                        "0",
                        "-e",
                        "UOPS_DISPATCHED_PORT.PORT_0:uk")
                .output();
        assertThat(text).contains("would write 0x4301a1 to 0x186", "RDPMC with ECX=0x0", "Nothing was written");
    }

    @Test
    void statPrintsItsWritesToo() {
        var json = Cli.json(Cli.runHere(
                        "stat",
                        "--direct",
                        "--dry-run",
                        "--cpu-id=intel-6-55-4",
                        "-C2",
                        "--memory",
                        "--json",
                        "-e",
                        "UNC_CHA_REQUESTS.READS")
                .output());
        assertThat(json.get("writes")
                        .valueStream()
                        .map(write -> write.get("place").asString() + " "
                                + write.get("address").asString() + " "
                                + write.get("value").asString()))
                .contains("CPU 2 0xe01 0x400350", "PCI BUS:0a.2 0xd8 0x400304", "PCI BUS:0d.2 0xdc 0x400c04");
    }

    @Test
    void programShowAndRestore() {
        Map<String, Long> before = machine.snapshot();
        machine.pmu("cpu", 4, "rdpmc", "2");
        assertThat(run("program -C 1 -e instructions,IDQ.MS_UOPS:u"))
                .contains(
                        "CPU 1 wrote 0x413079 to 0x186 PERFEVTSEL0 was 0x0",
                        "instructions fixed0 48 bits RDPMC with ECX=0x40000000",
                        "RDPMC is permitted");
        machine.occur(1, 0x3079, 255);
        assertThat(run("show -C 1"))
                .contains(
                        "pmc0 running cyclescope 0xff 0x413079 IDQ.MS_UOPS event=0x79 umask=0x30 usr=1 en=1",
                        "fixed1 running NMI watchdog",
                        "PERF_GLOBAL_CTRL 0x300000001 pmc0=1 fixed0=1 fixed1=1");
        var json = Cli.json(run("show --json"));
        assertThat(json.at("/cpus/1/counters/0/control/fields/umask").asInt()).isEqualTo(0x30);
        assertThat(json.at("/notes/0").asString()).contains("An earlier msr program");
        assertThat(run("RESTORE")).contains("wrote 0x0 to 0x186");
        assertThat(machine.snapshot()).isEqualTo(before);
        assertThat(run("restore")).contains("nothing to put back");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0x80A", "80ah", "2058", "0b1000_0000_1010"})
    void writeAndRead(String value) {
        assertThat(run("write -C 0 prefetch_control " + value)).contains("wrote 0x80a to 0x1a4", "msr restore");
        assertThat(run("read -C 0-1 0x1a4")).isEqualTo("""
                CPU 0 0x1a4 PREFETCH_CONTROL 0x80a l2-adjacent-off=1 l1-stride-off=1 other_bits=0x800
                CPU 1 0x1a4 PREFETCH_CONTROL 0x800 other_bits=0x800
                """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            msr                                             | 2 | say what to do
            msr write --dry-run 0x1a4 1                     | 2 | needs CPUs
            msr write --dry-run -C= 0x1a4 1                 | 2 | needs a list
            msr write --dry-run --cpu-id intel-6-3c -C0 0x186 4301a1  | 2 | not a value
            msr write --dry-run --cpu-id intel-6-3c -C0 0x186 017     | 2 | not a value
            msr write --dry-run --cpu-id intel-6-3c -C0 PERFEVTSL0 0  | 1 | did you mean PERFEVTSEL0
            msr program --cpu-id intel-6-3c -C0 -e cycles   | 2 | --cpu-id needs --dry-run
            msr program --dry-run --cpu-id intel-6-1a -C0 -e cycles | 1 | its own CPUID
            msr program --dry-run -C0                       | 2 | needs events
            msr restore --dry-run -C0                       | 2 | takes no CPUs
            stat --direct --dry-run true                    | 2 | needs -C or -a
            stat --dry-run true                             | 2 | is for --direct
            prefetch --dry-run                              | 2 | say first what to do
            prefetch run --dry-run true                     | 2 | needs --off
            prefetch show --cpu-id intel-6-c6               | 1 | no bits are documented
            """)
    void aMistakeIsExplained(String line, int status, String message) {
        Outcome outcome = Cli.runHere((Object[]) line.split(" ", -1));
        assertThat(outcome.err()).contains(message);
        assertThat(outcome.status()).isEqualTo(status);
    }
}
