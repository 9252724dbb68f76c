package dev.cyclescope.registers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.prefetch.PresentedPrefetchers;
import dev.cyclescope.testing.FakeRegisters;
import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.testing.Steady;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Steady
class NothingLeftAlteredTest {
    private static final String EVENTS =
            "cycles,instructions,cpu/event=0xb7,umask=1,offcore_rsp=0x10001/,UNC_CHA_REQUESTS.READS,imc/cas_count_read/";

    /// How a write goes wrong.
    enum Mishap {
        FAULT,
        FAULT_AFTER_IT_TOOK_EFFECT,
        FAULTS_FROM_THEN_ON,
        THREAD_INTERRUPTED,
        /// No handler gets to touch the machine again.
        DEATH
    }

    private static final class Death extends Error {
        private static final long serialVersionUID = 1;
    }

    private static List<String> journals(FakeRegisters machine) {
        return machine.list("/run/cyclescope").stream()
                .filter(name -> name.endsWith(".journal"))
                .toList();
    }

    private static void count(FakeRegisters machine, String cpus, String events) {
        try (DirectCounters counters = PresentedMsr.of(machine).count(cpus, events)) {
            // Enough to set the overflow bits.
            for (int half = 0; half < 2; half++) {
                LongStream.of(0xC0, 0x76).forEach(code -> machine.occur(1, code, 1L << 47));
            }
            counters.read();
        }
    }

    private static Stream<Map.Entry<FakeRegisters, Consumer<FakeRegisters>>> scenarios() {
        return Stream.of(
                Map.entry(FakeRegisters.skylakeServer().withWatchdog(), machine -> count(machine, "1", EVENTS)),
                Map.entry(FakeRegisters.alderLake(), machine -> count(machine, "1,4", "instructions,branches")),
                Map.entry(FakeRegisters.zen4(), machine -> count(machine, "0-1", "cycles,instructions")),
                Map.entry(
                        FakeRegisters.haswell(8),
                        machine -> PresentedPrefetchers.of(machine)
                                .turnOff("", "l2")
                                .close()),
                Map.entry(FakeRegisters.haswell(4), machine -> {
                    PresentedMsr.of(machine).program("0-1", "cycles,r01a1");
                    PresentedMsr.of(machine).write("0-2", "PERFEVTSEL0", 0x4302A1);
                    PresentedMsr.of(machine).write("0-2", "0x1a4", 0xF);
                    PresentedMsr.of(machine).restore();
                }));
    }

    @ParameterizedTest
    @EnumSource
    void whicheverWriteGoesWrongEveryRegisterEndsAsItBegan(Mishap mishap) {
        scenarios().forEach(scenario -> {
            FakeRegisters machine = scenario.getKey();
            Map<String, Long> before = machine.snapshot();
            scenario.getValue().accept(machine);
            int writes = machine.writes.get();
            assertThat(writes).isGreaterThan(4);
            for (int victim = 0; victim < writes; victim++) {
                arrange(machine, mishap, victim);
                Throwable thrown = catchThrowable(() -> scenario.getValue().accept(machine));
                Thread.interrupted();
                arrange(machine, mishap, Integer.MAX_VALUE);
                assertThat(thrown == null || thrown instanceof CyclescopeException || thrown instanceof Death)
                        .as("%s", thrown)
                        .isTrue();
                // A run that can still write needs no help, but what an earlier write or program left is meant to stay.
                boolean leavesItself = mishap != Mishap.DEATH && mishap != Mishap.FAULTS_FROM_THEN_ON;
                if (!leavesItself
                        || PresentedMsr.of(machine).leftovers().stream()
                                .allMatch(note -> note.contains("earlier msr "))) {
                    PresentedMsr.of(machine).restore();
                }
                assertThat(machine.snapshot())
                        .as("write %d of %d", victim, writes)
                        .isEqualTo(before);
                assertThat(journals(machine)).isEmpty();
            }
        });
    }

    private static void arrange(FakeRegisters machine, Mishap mishap, int victim) {
        machine.writes.set(0);
        IntConsumer hook = write -> {
            if (write == victim
                    || (write > victim && (mishap == Mishap.FAULTS_FROM_THEN_ON || mishap == Mishap.DEATH))) {
                switch (mishap) {
                    case THREAD_INTERRUPTED -> Thread.currentThread().interrupt();
                    case DEATH -> throw new Death();
                    default -> throw new SystemCallException("pwrite64", Errno.EIO);
                }
            }
        };
        if (mishap == Mishap.FAULT_AFTER_IT_TOOK_EFFECT) {
            machine.afterWrite = hook;
        } else {
            machine.beforeWrite = hook;
        }
    }

    /// Changes a machine that it shares with the test, and waits.
    static final class Victim {
        public static void main(String[] arguments) throws IOException {
            FakeRegisters machine = FakeRegisters.skylakeServer().share(Path.of(arguments[0]));
            try (var _ = PresentedMsr.of(machine).count("1", EVENTS);
                    var _ = PresentedPrefetchers.of(machine).turnOff("2", "all")) {
                System.out.println("ready");
                System.in.transferTo(OutputStream.nullOutputStream());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"KILL", "TERM"})
    void aProcessThatIsReallyKilled(String signal) throws IOException, InterruptedException {
        Path folder = Scratch.folder();
        Map<String, Long> before = FakeRegisters.skylakeServer().snapshot();
        Process victim = new ProcessBuilder(
                        Jvm.command("-Djava.io.tmpdir=" + folder, "-XX:TieredStopAtLevel=1", Victim.class, folder))
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(victim.inputReader().readLine()).isEqualTo("ready");
            FakeRegisters during = FakeRegisters.skylakeServer().share(folder);
            Msr msr = PresentedMsr.of(during);
            assertThat(during.get(2, 0x1A4)).isEqualTo(0x80F);
            assertThatThrownBy(() -> msr.count("0-1", "branches"))
                    .hasMessageContaining("another cyclescope run is changing the registers of CPU 1");
            assertThatThrownBy(() -> msr.write("6", "0x1a4", 0)).hasMessageContaining("CPU 2");
            assertThatThrownBy(() -> msr.count("0", "imc/cas_count_write/")).hasMessageContaining("socket 0");
            assertThat(msr.leftovers()).isEmpty();
            assertThat(msr.restore().writes())
                    .as("a live run's journal is its own")
                    .isEmpty();
            Outcome.of("sh", "-c", "kill -" + signal + " " + victim.pid()).output();
            victim.waitFor();
        } finally {
            victim.destroyForcibly();
        }
        FakeRegisters after = FakeRegisters.skylakeServer().share(folder);
        if (signal.equals("KILL")) {
            assertThat(after.snapshot()).isNotEqualTo(before);
            try (DirectCounters next = PresentedMsr.of(after).count("3", "cycles")) {
                assertThat(next.notes())
                        .hasSize(2)
                        .allMatch(note ->
                                note.contains("pid " + victim.pid()) && note.endsWith("cyclescope msr restore"));
            }
            PresentedMsr.of(after).restore();
        }
        assertThat(after.snapshot()).isEqualTo(before);
        assertThat(journals(after)).isEmpty();
    }

    @Test
    void aJournalOfAnEarlierBootIsNeverApplied() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        PresentedMsr.of(machine).write("0", "0x1a4", 3);
        machine.file("/proc/sys/kernel/random/boot_id", "second-boot");
        assertThat(PresentedMsr.of(machine).leftovers()).isEmpty();
        assertThat(PresentedMsr.of(machine).restore().notes())
                .singleElement()
                .asString()
                .contains("earlier boot");
        assertThat(machine.get(0, 0x1A4)).isEqualTo(3);
        assertThat(journals(machine)).isEmpty();
    }

    @Test
    void onlyOurOwnBitsArePutBack() {
        FakeRegisters machine = FakeRegisters.haswell(4);
        PresentedMsr.of(machine).program("0", "instructions");
        machine.set(0, 0x38D, machine.get(0, 0x38D) | 0xB0).set(0, 0x38F, machine.get(0, 0x38F) | 1L << 33);
        PresentedMsr.of(machine).restore();
        assertThat(List.of(machine.get(0, 0x38D), machine.get(0, 0x38F))).containsExactly(0xB0L, 1L << 33);
    }

    @Test
    void aDryRunWritesNothingAndKeepsTheJournal() {
        FakeRegisters machine = FakeRegisters.skylakeServer();
        Msr msr = PresentedMsr.of(machine);
        List<Changes.Write> planned = msr.dryRun().program("0", EVENTS).writes();
        assertThat(machine.writes).hasValue(0);
        assertThat(machine.path("/run/cyclescope")).doesNotExist();
        assertThat(msr.program("0", EVENTS).writes()).isEqualTo(planned);
        List<Changes.Write> undoing = msr.dryRun().restore().writes();
        assertThat(machine.writes).hasValue(planned.size());
        assertThat(msr.restore().writes()).isEqualTo(undoing).isNotEmpty();
    }

    @Test
    void aCutLastLineIsIgnoredAndADamagedOneIsNamed() throws IOException {
        FakeRegisters machine = FakeRegisters.haswell(4);
        Msr msr = PresentedMsr.of(machine);
        msr.write("0", "0x1a4", 3);
        Path journal = machine.path("/run/cyclescope/" + journals(machine).getFirst());
        String whole = Files.readString(journal);
        Files.writeString(journal, whole + "undo X msr/0/186\n");
        assertThatThrownBy(msr::restore).hasMessageStartingWith(journal + ":5: the journal is damaged");
        Files.writeString(journal, whole + "undo X msr/0/186/ffff/43");
        assertThat(msr.restore().writes()).extracting(Changes.Write::value).containsExactly(0x800L);
    }

    @Test
    void aFolderThatOthersCanWriteIsNotTrusted() throws IOException {
        FakeRegisters machine = FakeRegisters.haswell(4);
        Msr msr = PresentedMsr.of(machine);
        msr.write("0", "0x1a4", 3);
        assertThat(Files.getPosixFilePermissions(machine.path("/run/cyclescope")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        Files.setPosixFilePermissions(machine.path("/run/cyclescope"), PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThatThrownBy(msr::restore).hasMessageContaining("not trusted");
        assertThatThrownBy(() -> msr.write("0", "0x1a4", 1)).hasMessageContaining("not trusted");
        assertThat(machine.writes).hasValue(1);
    }
}
