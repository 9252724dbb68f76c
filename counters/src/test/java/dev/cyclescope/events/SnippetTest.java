package dev.cyclescope.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cyclescope.internal.events.Processor;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Presented;
import dev.cyclescope.testing.Sandbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// The command's tests also run the header on the emulated PMU.
class SnippetTest {
    private static final Events COFFEE_LAKE = Events.of(CpuId.parse("GenuineIntel-6-9E-A"));

    @ParameterizedTest
    @EnumSource
    void compilesWithoutWarnings(Gcc gcc) {
        String header = COFFEE_LAKE.snippet(
                "cycles,MEM_LOAD_RETIRED.L1_HIT:uk", "cpu/event=0xb7,offcore_rsp=0x10001,name=*\"\\/");
        assertThat(header).contains("{\"cpu\", PERF_TYPE_RAW, 0x1d1, 0x0, 1, 1}", "0xb7, 0x10001, 1, 0}");
        String use =
                "int main(void) { struct cs_counters c; uint64_t n[CS_EVENTS]; return cs_open(&c) || cs_read(&c, n); }\n";
        assertThat(gcc.program(header + use, "-std=c11", "-pedantic", "-Wconversion", "-Wshadow"))
                .exists();
    }

    @Test
    void countsPageFaultsAsAnOrdinaryUser() {
        Path program = Gcc.HOST.program(Events.here().snippet("page-faults") + """
                int main(void) {
                    struct cs_counters counters;
                    uint64_t before[CS_EVENTS], after[CS_EVENTS];
                    long page = sysconf(_SC_PAGESIZE);
                    volatile char *memory = mmap(NULL, 50 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                    if (cs_open(&counters) || cs_read(&counters, after) || cs_read(&counters, before)) return 1;
                    for (int i = 0; i < 50; i++) memory[i * page] = 1;
                    if (cs_read(&counters, after)) return 2;
                    cs_close(&counters);
                    printf("%" PRIu64, after[CS_EVENT_PAGE_FAULTS] - before[CS_EVENT_PAGE_FAULTS]);
                }
                """);
        assertThat(Outcome.of(Sandbox.unprivileged(List.of(program.toString()))).output())
                .isEqualTo("50");
    }

    /// With no event mapped, RDPMC faults, and a handler answers in its place: counter 2 holds -16 in 48 bits.
    @Test
    void rdpmcReadsTheCounterThatThePageNames() {
        assumeTrue(Arch.current() == Arch.X86_64, "RDPMC is an x86 instruction");
        Path program =
                Gcc.HOST.program("#define _GNU_SOURCE\n#include <signal.h>\n" + COFFEE_LAKE.snippet("cycles") + """
                static void answer(int signal, siginfo_t *info, void *context) {
                    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
                    if (!signal || !info || (uint32_t)registers[REG_RCX] != 2) _exit(3);
                    registers[REG_RAX] = 0xfffffff0, registers[REG_RDX] = 0xffff, registers[REG_RIP] += 2;
                }
                int main(void) {
                    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
                    struct perf_event_mmap_page page = {.index = 3, .offset = 1016, .pmc_width = 48};
                    page.cap_user_rdpmc = 1;
                    struct cs_counters counters = {{-1}, {&page}};
                    uint64_t total;
                    int status = cs_read(&counters, &total);
                    printf("%d %" PRIu64, status, total);
                    page.index = 0;
                    printf(" %d", cs_read(&counters, &total));
                }
                """);
        assertThat(Outcome.of(program).output()).isEqualTo("0 1000 -1");
    }

    @Test
    void whatAThreadCannotReadIsRefused() {
        assertThatThrownBy(() -> new Events(Processor.of(Presented.alderLake())).snippet("cycles"))
                .hasMessageContaining("cpu_core/NAME/");
        assertThatThrownBy(() -> new Events(Processor.of(Presented.skylakeServer())).snippet("cas_count_read"))
                .hasMessageContaining("whole package");
    }
}
