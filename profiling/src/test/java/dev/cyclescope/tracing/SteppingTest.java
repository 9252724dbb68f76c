package dev.cyclescope.tracing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.process.Child;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Outcome;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(architectures = "amd64")
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SteppingTest {
    private static final String HEADERS = """
            #define _GNU_SOURCE
            #include <dlfcn.h>
            #include <errno.h>
            #include <pthread.h>
            #include <setjmp.h>
            #include <signal.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <sys/epoll.h>
            #include <sys/mman.h>
            #include <sys/prctl.h>
            #include <sys/time.h>
            #include <sys/wait.h>
            #include <unistd.h>
            #define APART __attribute__((noipa))
            APART void leaf(void) { __asm__ volatile(""); }
            APART void work(int n) { for (int i = 0; i < n; i++) leaf(); __asm__ volatile(""); }
            """;

    private final Path file = Scratch.folder().resolve("perf.data");
    private TraceSummary summary;

    private static TraceOptions stepping() {
        return new TraceOptions().with(TraceMechanism.STEP);
    }

    private static Path program(String source) {
        return Gcc.HOST.program(HEADERS + source, "-static", "-pthread", "-Wno-unused-parameter");
    }

    private Decoded step(TraceOptions options, int status, Object... command) {
        try (var tracer = Tracer.start(
                options, Target.command(Stream.of(command).map(String::valueOf).toList()), file)) {
            assertThat(tracer.command().orElseThrow().onExit().join().status()).isEqualTo(status);
            summary = tracer.stop();
        }
        Decoded decoded = Decoded.of(file);
        assertThat(decoded.totals().gaps()).isEmpty();
        assertThat(decoded.totals().takenBranches())
                .isEqualTo(summary.takenBranches().orElseThrow());
        return decoded;
    }

    private static List<String> withoutThreads(Decoded decoded) {
        return decoded.branches().stream()
                .map(branch -> branch.kind() + " " + branch.addresses() + " " + branch.instructions())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void findsTheBranchesOfAProcessorTraceOfTheSameProgram(int seed) {
        Path program = seed == 0 ? Programs.corners() : Programs.maze(seed, 600);
        var synthesized = Synthesized.of(program);
        Decoded expected = Decoded.of(synthesized.recording());

        Decoded stepped = step(stepping(), 0, program);

        assertThat(stepped.totals().takenBranches())
                .isEqualTo(synthesized.truth("taken_branches"))
                .isGreaterThan(400);
        assertThat(stepped.totals().instructions()).isEqualTo(synthesized.truth("instructions"));
        assertThat(withoutThreads(stepped)).isEqualTo(withoutThreads(expected));
        assertThat(Decoded.takenByPerf(file)).isEqualTo(expected.taken());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void findsTheSameWithFewerDebugRegisters(int free) {
        Path program = Programs.corners();
        List<String> expected = withoutThreads(step(stepping(), 0, program));
        TraceOptions options = stepping();
        options.debugRegisters = free;

        assertThat(withoutThreads(step(options, 0, program))).isEqualTo(expected);
    }

    @Test
    void followsThreads() {
        Decoded decoded = step(stepping(), 0, program("""
                static void *run(void *turns) { work((long) turns); return 0; }
                int main(void) {
                    pthread_t threads[3];
                    for (long i = 0; i < 3; i++) pthread_create(threads + i, 0, run, (void *) (100 * (i + 1)));
                    syscall(60, 0);
                }
                """));

        assertThat(decoded.callsOf("leaf").stream()
                        .collect(Collectors.groupingBy(Decoded.Branch::tid, Collectors.counting()))
                        .values())
                .containsExactlyInAnyOrder(100L, 200L, 300L);
        assertThat(Decoded.takenByPerf(file).stream().sorted().toList())
                .isEqualTo(decoded.taken().stream().sorted().toList());
    }

    /// All work until the slowest has made 1,000 calls. Served in the kernel's order, the fastest makes 7,000 or more.
    @Test
    void givesEveryThreadItsTurn() {
        var program = program("""
                static pthread_barrier_t all;
                static _Atomic int done;
                static void *run(void *unused) {
                    pthread_barrier_wait(&all);
                    work(1000);
                    for (done++; done < 8;) work(100);
                    _exit(0);
                }
                int main(void) {
                    pthread_t thread;
                    pthread_barrier_init(&all, 0, 8);
                    for (int i = 1; i < 8; i++) pthread_create(&thread, 0, run, 0);
                    run(0);
                }
                """);
        Collection<Long> calls;
        int tries = 0;
        // The scheduler, too, can favour some threads for a while.
        do {
            calls = step(stepping(), 0, program).callsOf("leaf").stream()
                    .collect(Collectors.groupingBy(Decoded.Branch::tid, Collectors.counting()))
                    .values();
        } while (Collections.max(calls) > 4000 && ++tries < 5);

        assertThat(calls).hasSize(8).allMatch(count -> count >= 1000 && count <= 4000);
    }

    @Test
    void followsForkAndExecFromAnyThread() {
        Path second = program("APART void second(void) { work(7); } int main(void) { second(); return 3; }");
        Path first = program("""
                static void *replace(void *argv) { execv(*(char **) argv, argv); return 0; }
                int main(int argc, char **argv) {
                    int status;
                    if (!fork()) { work(20); _exit(1); }
                    if (wait(&status) < 0 || WEXITSTATUS(status) != 1) return 99;
                    if (!vfork()) { execv(argv[1], argv + 1); _exit(0); }
                    if (wait(&status) < 0 || WEXITSTATUS(status) != 3) return 98;
                    pthread_t thread;
                    pthread_create(&thread, 0, replace, argv + 1);
                    pause();
                }
                """);

        Decoded decoded = step(stepping(), 3, first, second);

        assertThat(decoded.callsOf("second").stream().map(Decoded.Branch::tid).distinct())
                .hasSize(2);
        assertThat(decoded.callsOf("leaf")).hasSize(20 + 7 + 7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"_exit(0)", "kill(getpid(), SIGKILL)", "execv(*next, next)"})
    void followsThreadsToTheirEndWhereverTheyAreKilled(String ending) {
        Path brief =
                Gcc.HOST.program("void _start(void) { __asm__(\"syscall\" :: \"a\"(60)); }", "-static", "-nostdlib");
        Path program = program("""
                static char **next;
                static void *busy(void *unused) { for (;;) getppid(); return 0; }
                static void *end(void *turns) { work((long) turns); %s; return 0; }
                int main(int argc, char **argv) {
                    next = argv + 1;
                    for (long round = 0; round < 100; round++) {
                        if (!fork()) {
                            pthread_t thread;
                            for (int i = 0; i < 2; i++) pthread_create(&thread, 0, busy, 0);
                            pthread_create(&thread, 0, end, (void *) (round & 3));
                            busy(0);
                        }
                        wait(0);
                    }
                }
                """.formatted(ending));

        assertThat(step(stepping(), 0, program, brief).callsOf("leaf")).hasSize(25 * (1 + 2 + 3));
    }

    @Test
    void missesNothingWhereverSignalsArrive() {
        Decoded decoded = step(stepping(), 0, program("""
                static volatile int ticks;
                static sigjmp_buf recovery;
                APART void counted(void) { ticks++; }
                static void tick(int signal) {
                    counted();
                    if (ticks < 200) setitimer(ITIMER_REAL, &(struct itimerval) {.it_value.tv_usec = 150 + ticks}, 0);
                }
                static void recover(int signal) { siglongjmp(recovery, 1); }
                int main(void) {
                    signal(SIGALRM, tick);
                    signal(SIGSEGV, recover);
                    raise(SIGALRM);
                    work(3000);
                    while (ticks < 200) usleep(50);
                    if (!sigsetjmp(recovery, 1)) ((void (*)(void)) 16)();
                    if (!sigsetjmp(recovery, 1)) *(volatile int *) (long) ticks = 0;
                    work(5);
                }
                """));

        assertThat(decoded.callsOf("counted")).hasSize(200);
        assertThat(decoded.callsOf("leaf")).hasSize(3005);
    }

    @Test
    void leavesTheProgramItsOwnTrapsAndItsSignalMask() {
        step(stepping(), 0, program("""
                static volatile int traps;
                static void trap(int signal) { work(3); traps++; }
                int main(void) {
                    sigset_t all, now;
                    signal(SIGTRAP, trap);
                    __asm__ volatile("int3");
                    raise(SIGTRAP);
                    sigfillset(&all);
                    sigprocmask(SIG_BLOCK, &all, 0);
                    raise(SIGTRAP);
                    work(10);
                    sigprocmask(SIG_BLOCK, 0, &now);
                    if (!sigismember(&now, SIGTRAP) || traps != 2) return 1;
                    sigprocmask(SIG_UNBLOCK, &all, 0);
                    return traps != 3;
                }
                """));
    }

    @Test
    void keepsJobControlAndTheWayThatItEnds() {
        step(stepping(), 128 + 6, program("""
                int main(void) {
                    int status, child = fork();
                    if (!child) { raise(SIGSTOP); work(3); for (;;) leaf(); }
                    if (waitpid(child, &status, WUNTRACED) < 0 || !WIFSTOPPED(status)) return 1;
                    kill(child, SIGCONT);
                    if (waitpid(child, &status, WCONTINUED) < 0 || !WIFCONTINUED(status)) return 2;
                    kill(child, SIGKILL);
                    if (waitpid(child, &status, 0) < 0 || WTERMSIG(status) != SIGKILL) return 3;
                    abort();
                }
                """));
    }

    @Test
    void followsCodeThatIsRewritten() {
        Decoded decoded = step(stepping(), 0, program("""
                int main(void) {
                    unsigned char *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                    for (int skipped = 0; skipped < 5; skipped++) {
                        memset(code, 0x90, 16);
                        code[skipped] = 0xeb; code[skipped + 1] = skipped; code[16] = 0xc3;
                        ((void (*)(void)) code)();
                    }
                }
                """));

        assertThat(decoded.branches().stream()
                        .filter(branch -> branch.kind() == BranchKind.JUMP && branch.from() > 1L << 40)
                        .map(branch -> branch.to() % 4096))
                .containsExactly(2L, 4L, 6L, 8L, 10L);
    }

    @Test
    void tracesOnlyTheCallsOfAFunctionHoweverTheyEnd() {
        Decoded decoded = step(stepping().function("chosen"), 0, program("""
                static jmp_buf out;
                static void handler(int signal) { work(100); }
                APART void chosen(int n) {
                    if (n == 4) raise(SIGUSR1);
                    if (n == 5) longjmp(out, 1);
                    if (n == 2) chosen(1);
                    work(n);
                }
                static void *run(void *unused) { work(100000000); chosen(3); return 0; }
                int main(void) {
                    char stack[1 << 16];
                    sigaltstack(&(stack_t) {.ss_sp = stack, .ss_size = sizeof stack}, 0);
                    sigaction(SIGUSR1, &(struct sigaction) {.sa_handler = handler, .sa_flags = SA_ONSTACK}, 0);
                    pthread_t thread;
                    pthread_create(&thread, 0, run, 0);
                    chosen(2);
                    raise(SIGUSR1);
                    chosen(4);
                    if (!setjmp(out)) chosen(5);
                    work(0);
                    pthread_join(thread, 0);
                    work(100000000);
                }
                """));

        assertThat(decoded.callsOf("leaf")).hasSize(1 + 2 + 3 + 100 + 4);
        assertThat(decoded.branches().stream()
                        .filter(branch -> branch.kind() == BranchKind.BEGIN
                                && branch.function().equals("chosen")))
                .hasSize(4);
    }

    @Test
    void waitsForAFunctionInALibraryThatIsLoadedLater() {
        Path library = Gcc.HOST.library(HEADERS + "int late(void) { work(9); return 0; }");
        Path loader = Gcc.HOST.program(HEADERS + """
                int main(int argc, char **argv) { return ((int (*)(void)) dlsym(dlopen(argv[argc - 1], RTLD_NOW), "late"))(); }
                """);

        assertThat(step(stepping().function("late"), 0, loader, library).callsOf("leaf@plt"))
                .hasSize(9);
        assertThat(step(stepping().function("absent"), 0, loader, library).branches())
                .isEmpty();
        assertThat(summary.notes()).singleElement().asString().contains("no file", "absent");
    }

    @Test
    void letsGoAfterSoManyBranches() {
        Decoded decoded =
                step(stepping().maxBranches(1234), 7, program("int main(void) { work(200000000); return 7; }"));

        assertThat(decoded.taken()).hasSize(1234);
    }

    @Test
    void leavesAProcessRunningUntouchedHoweverOftenItComesAndGoes() throws IOException, InterruptedException {
        Path ready = Scratch.folder().resolve("ready");
        Child target = Child.start(List.of(program("""
                static volatile int done;
                static void finish(int signal) { done = 1; }
                static void *spin(void *unused) { for (;;) work(10); return 0; }
                static void *wait_long(void *unused) {
                    struct epoll_event event;
                    epoll_wait(epoll_create(1), &event, 1, -1);
                    _exit(1);
                }
                static void *multiply(void *unused) {
                    for (pthread_t thread; ; usleep(500)) pthread_create(&thread, 0, (void *) leaf, 0), pthread_join(thread, 0);
                    return 0;
                }
                int main(int argc, char **argv) {
                    pthread_t thread;
                    signal(SIGTERM, finish);
                    pthread_create(&thread, 0, spin, 0);
                    pthread_create(&thread, 0, wait_long, 0);
                    pthread_create(&thread, 0, multiply, 0);
                    fclose(fopen(argv[1], "w"));
                    while (!done) usleep(1000);
                    _exit(42);
                }
                """).toString(), ready.toString()));
        try {
            while (!Files.exists(ready)) {
                Thread.sleep(1);
            }
            for (int round = 0; round < 24; round++) {
                TraceOptions options = round % 3 == 0 ? stepping().function("work") : stepping();
                try (var tracer = Tracer.start(options.maxBranches(500), Target.process(target.pid()), file)) {
                    if (round % 2 == 0) {
                        assertThat(tracer.onEnd().join().takenBranches()).hasValue(500);
                        assertThatThrownBy(tracer::snapshot).isInstanceOf(IllegalStateException.class);
                    }
                }
                assertThat(Decoded.of(file).totals().gaps()).isEmpty();
            }
            assertThat(Files.readString(Path.of("/proc/" + target.pid() + "/status")))
                    .contains("TracerPid:\t0");
        } finally {
            target.signal(Child.SIGTERM);
        }
        assertThat(target.waitFor().status()).isEqualTo(42);
    }

    /// Starts to step a process, and exits.
    public static final class Forgetful {
        private Forgetful() {}

        public static void main(String[] arguments) throws InterruptedException {
            Tracer.start(stepping(), Target.process(Integer.parseInt(arguments[0])), Path.of(arguments[1]));
            Thread.sleep(300);
        }
    }

    @Test
    void letsGoWhenItsOwnJvmExits() {
        Child target = Child.start(
                List.of(program("int main(void) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); for (;;) work(10); }")
                        .toString()));
        try {
            Outcome.of(Jvm.command(Forgetful.class, target.pid(), file)).output();
        } finally {
            target.signal(Child.SIGTERM);
        }

        assertThat(target.waitFor().signal()).isEqualTo(Child.SIGTERM);
        try (var data = PerfData.open(file)) {
            assertThat(data.cutShort()).isEmpty();
        }
    }

    @Test
    void runsAScriptThatDoesNotNameItsShell() throws IOException {
        Path script = Files.setPosixFilePermissions(
                Scratch.file("script", "exit 5\n"), PosixFilePermissions.fromString("rwx------"));

        assertThat(step(stepping().maxBranches(100), 5, script).taken()).hasSize(100);
    }

    @Test
    void refusesToStepItsOwnProcess() {
        assertThatThrownBy(() -> Tracer.start(stepping(), Target.thisThread(), file))
                .hasMessageContaining("cannot step itself");
        assertThat(file).doesNotExist();
    }
}
