package dev.cyclescope.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.internal.cpu.Clock;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.testing.Gcc;
import dev.cyclescope.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;

/// Traces of code that is in no file, read after its process has gone.
@EnabledOnOs(architectures = "amd64")
class GeneratedCodeTest {
    private final Path stepped = Scratch.folder().resolve("stepped.data");
    private final Path traced = Scratch.folder().resolve("traced.data");
    private final FakeAuxKernel kernel = FakeAuxKernel.skylake();

    private static Target thread(int tid) {
        return new Target(List.of(), List.of(tid), false, Set.of(), List.of());
    }

    @Test
    void compiledJavaDecodesWithItsNames() throws IOException {
        try (var jvm = new Looping();
                var _ = kernel.trace(new TraceOptions(), thread(jvm.tid), traced)) {
            long tsc = Clock.ticks();
            Tracer.start(new TraceOptions().maxBranches(3000), thread(jvm.tid), stepped)
                    .onEnd()
                    .join();
            FakeAuxKernel.Buffer buffer = kernel.buffer(0);
            buffer.pid = jvm.pid;
            buffer.enter(tsc / 2);
            buffer.writeWhenThereIsRoom(PtPackets.of(stepped, tsc));
        }

        Decoded byStepping = Decoded.of(stepped);
        Decoded byPt = Decoded.of(traced);
        assertThat(byPt.totals().gaps()).isEmpty();
        assertThat(byPt.taken()).hasSize(3000).isEqualTo(byStepping.taken());
        for (Decoded decoded : List.of(byStepping, byPt)) {
            for (String method : List.of("Looping.outer(int)", "Looping.even(int)", "Looping.odd(int)")) {
                assertThat(decoded.branches().stream()
                                .filter(branch -> branch.kind() == BranchKind.CALL
                                        && branch.function().endsWith(method)))
                        .as(method)
                        .hasSizeGreaterThan(100);
            }
        }
    }

    @Test
    void codeThatChangedIsAGapUntilItHasBeenSeenAgain() throws IOException, InterruptedException {
        Process program = new ProcessBuilder(Gcc.HOST.program("""
                #include <stdio.h>
                #include <string.h>
                #include <sys/mman.h>
                int main(void) {
                    char *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                    memset(code, 0xc3, 4096);
                    for (int distance = 16; distance > 0; distance = getchar()) {
                        long time = __builtin_ia32_rdtsc();
                        code[0] = 0xeb; /* jmp */
                        code[1] = distance - 2;
                        printf("%lx\\n%ld\\n", (long) code, time);
                        fflush(stdout);
                    }
                }
                """).toString()).start();
        try {
            long code = Long.parseLong(program.inputReader().readLine(), 16);
            program.inputReader().readLine();
            long start = Clock.ticks();
            try (var _ = kernel.trace(new TraceOptions(), thread((int) program.pid()), traced)) {
                var packets = new PtPackets().begin(code, start).leave();

                Thread.sleep(1000);
                program.getOutputStream().write(32);
                program.getOutputStream().flush();
                program.inputReader().readLine();
                packets.begin(code, Long.parseLong(program.inputReader().readLine()))
                        .leave();
                Thread.sleep(1000);
                kernel.buffer(0).enter(start / 2);
                kernel.buffer(0)
                        .write(packets.begin(code, Clock.ticks()).leave().toSegment());
            }

            Decoded decoded = Decoded.of(traced);
            assertThat(decoded.branches().stream()
                            .filter(branch -> branch.kind() == BranchKind.JUMP)
                            .map(branch -> branch.to() - code))
                    .containsExactly(16L, 32L);
            assertThat(decoded.events())
                    .singleElement()
                    .matches(event -> event instanceof FlowEvent.Gap gap && gap.cause() == Cause.MISSING_CODE);
        } finally {
            program.destroy();
        }
    }
}
