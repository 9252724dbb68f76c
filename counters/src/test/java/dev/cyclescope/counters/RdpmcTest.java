package dev.cyclescope.counters;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.cyclescope.internal.events.EventResolver;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// The generated x86-64 code, unchanged: a signal handler answers each RDPMC, which faults here, with chosen values.
@org.junit.jupiter.api.condition.EnabledOnOs(architectures = "amd64")
class RdpmcTest {
    private static final String HANDLER = """
            #define _GNU_SOURCE
            #include <signal.h>
            #include <stdint.h>
            #include <ucontext.h>

            // general[n] answers selector n and fixed[n] selector 0x40000000 + n. If `page` is set, the next RDPMC
            // is followed by what a context switch does: another counter, another offset, a higher lock.
            volatile struct { uint64_t general[4], fixed[4], answered, page, index, offset; } pmu;
            static struct sigaction jvm;

            static void answer(int signal, siginfo_t *info, void *context) {
                greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
                if (info->si_code != SI_KERNEL || *(uint16_t *)r[REG_RIP] != 0x330F) {
                    jvm.sa_sigaction(signal, info, context);
                    return;
                }
                uint32_t selector = r[REG_RCX];
                uint64_t value = (selector >> 30 ? pmu.fixed : pmu.general)[selector & 0x3FFFFFFF];
                r[REG_RAX] = (uint32_t)value;
                r[REG_RDX] = value >> 32;
                r[REG_RIP] += 2;
                pmu.answered++;
                if (pmu.page) {
                    *(uint32_t *)(pmu.page + 8) += 2;
                    *(uint32_t *)(pmu.page + 12) = pmu.index;
                    *(uint64_t *)(pmu.page + 16) = pmu.offset;
                    pmu.page = 0;
                }
            }

            __attribute__((constructor)) static void install(void) {
                struct sigaction ours = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO | SA_RESTART};
                sigaction(SIGSEGV, &ours, &jvm);
            }
            """;

    private static final int FIXED = 4;
    private static final int ANSWERED = 8;
    private static final int SWITCH_PAGE = 9;
    private static final int SWITCH_INDEX = 10;
    private static final int SWITCH_OFFSET = 11;
    private static final long RANGE = 1L << 48;

    @Test
    void selectsSignExtendsAndRetries() {
        List<String> lines = Outcome.of(Jvm.command(RdpmcTest.class, Gcc.HOST.library(HANDLER)))
                .output()
                .lines()
                .toList();
        assumeFalse(lines.contains("RDPMC does not fault"), "this machine lets any process run RDPMC");
        assertThat(lines)
                .containsExactlyElementsOf(Stream.of(Ordering.values())
                        .flatMap(ordering -> Stream.of(
                                ordering + " across zero: 300 7000000000 in 4 reads",
                                ordering + " switched during the read: 1042 0 in 6 reads",
                                ordering + " off the hardware: 0 reads"))
                        .toList());
    }

    public static void main(String[] arguments) {
        MemorySegment pmu = SymbolLookup.libraryLookup(arguments[0], Arena.global())
                .findOrThrow("pmu")
                .reinterpret(96);
        for (Ordering ordering : Ordering.values()) {
            var kernel = new FakeKernel().pmu("cpu", 4).keepRdpmc();
            try (var counters = new Counters(
                    kernel, ordering, new EventResolver(kernel).resolveAll(List.of("cycles,instructions")))) {
                if (pmu.getAtIndex(JAVA_LONG, ANSWERED) == 0) {
                    System.out.println("RDPMC does not fault");
                    return;
                }
                exercise(counters, kernel.open().get(0), kernel.open().get(1), pmu, ordering + " ");
            }
        }
    }

    private static void exercise(
            Counters counters,
            FakeKernel.Opened cycles,
            FakeKernel.Opened instructions,
            MemorySegment pmu,
            String label) {
        cycles.publish(3, 1_000_000);
        instructions.publish(0x40000001 + 1, 0);
        // The first stamp after a page has changed starts over, and so reads twice.
        counters.start();
        pmu.fill((byte) 0).setAtIndex(JAVA_LONG, 2, RANGE - 100);
        counters.start();
        pmu.setAtIndex(JAVA_LONG, 2, 200);
        pmu.setAtIndex(JAVA_LONG, FIXED + 1, 7_000_000_000L);
        counters.stop();
        System.out.println(label + "across zero: " + results(counters, pmu));

        pmu.fill((byte) 0).setAtIndex(JAVA_LONG, 0, 42);
        counters.start();
        pmu.setAtIndex(JAVA_LONG, 2, 999_999);
        pmu.setAtIndex(JAVA_LONG, SWITCH_INDEX, 1);
        pmu.setAtIndex(JAVA_LONG, SWITCH_OFFSET, 1_001_000);
        pmu.setAtIndex(JAVA_LONG, SWITCH_PAGE, cycles.page.address());
        counters.stop();
        System.out.println(label + "switched during the read: " + results(counters, pmu));

        pmu.fill((byte) 0);
        cycles.publish(0, 0);
        instructions.publish(0, 0);
        counters.start();
        counters.stop();
        System.out.println(label + "off the hardware: " + pmu.getAtIndex(JAVA_LONG, ANSWERED) + " reads");
    }

    private static String results(Counters counters, MemorySegment pmu) {
        return counters.count(0) + " " + counters.count(1) + " in " + pmu.getAtIndex(JAVA_LONG, ANSWERED) + " reads";
    }
}
