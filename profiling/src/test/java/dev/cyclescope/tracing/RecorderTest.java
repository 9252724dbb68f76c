package dev.cyclescope.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.PerfEvent;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.sampling.Proc;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.testing.Presented;
import dev.cyclescope.testing.Scratch;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The real recorder, on a kernel that feeds it pt-synth's trace of a program.
@EnabledOnOs(architectures = "amd64")
class RecorderTest {
    private static final int SMALL = 8 << 10;
    private static final Target COMMAND = Target.command(List.of("true"));

    private static Synthesized run;
    private static Decoded truth;

    private final Path file = Scratch.folder().resolve("perf.data");
    private FakeAuxKernel kernel = FakeAuxKernel.skylake();

    @BeforeAll
    static void synthesize() {
        run = Synthesized.of(Programs.maze(7, 6000));
        truth = Decoded.of(run.recording());
        assertThat(truth.totals().takenBranches()).isEqualTo(run.truth("taken_branches"));
        assertThat(run.pieces()).hasSizeGreaterThan(40);
    }

    private static TraceOptions small() {
        return new TraceOptions().bufferBytes(SMALL).leaveJvmsAlone();
    }

    private FakeAuxKernel.Buffer started() {
        FakeAuxKernel.Buffer buffer = kernel.buffers().getLast();
        if (!buffer.owner.attr.has(EventAttr.Flag.ENABLE_ON_EXEC)) {
            buffer.pid = (int) ProcessHandle.current().pid();
        }
        run.start(buffer);
        return buffer;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void streamsRoundAndRoundTheArea(boolean ownThread) {
        try (var tracer = kernel.trace(small(), ownThread ? Target.thisThread() : COMMAND, file)) {
            run.pieces().forEach(started()::writeWhenThereIsRoom);
            TraceSummary summary = tracer.stop();

            assertThat(summary.traceBytes())
                    .isEqualTo(run.pieces().stream()
                            .mapToLong(MemorySegment::byteSize)
                            .sum())
                    .isGreaterThan(5 * SMALL);
            assertThat(summary.losses()).isZero();
        }

        Decoded decoded = Decoded.of(file);
        assertThat(decoded.totals().instructions()).isEqualTo(run.truth("instructions"));
        assertThat(decoded.totals().gaps()).isEmpty();
        assertThat(decoded.taken()).isEqualTo(truth.taken());
        assertThat(Decoded.takenByPerf(file)).isEqualTo(truth.taken());
        assertThat(kernel.events()).isEmpty();
    }

    @Test
    void theThreadsOfAProcessShareABufferOnEachCpu() {
        try (var _ = kernel.trace(small(), Target.thisProcess(), file)) {
            assertThat(kernel.buffers()).map(buffer -> buffer.owner.cpu).containsExactly(0, 1, 2, 3);
            assertThat(kernel.events())
                    .hasSizeGreaterThan(4 * 2 * 5)
                    .allMatch(event -> event.enabled && event.output.owner.cpu == event.cpu);
            // The event that follows mappings and switches needs no Intel processor, so the real kernel can judge it.
            PerfEvent.onThisThread(Kernel.real(), kernel.events().getLast().attr, null)
                    .close();
            FakeAuxKernel.Buffer buffer = kernel.buffer(2);
            buffer.tid = Proc.ownTid();
            buffer.pid = (int) ProcessHandle.current().pid();
            run.start(buffer);
            run.pieces().forEach(buffer::writeWhenThereIsRoom);
        }

        assertThat(Decoded.of(file).branches().stream().map(Decoded.Branch::tid).distinct())
                .containsExactly(Proc.ownTid());
        assertThat(Decoded.of(file).taken()).isEqualTo(truth.taken()).isEqualTo(Decoded.takenByPerf(file));
    }

    @Test
    void tellsOfTruncationAndGoesOn() {
        List<MemorySegment> pieces = run.pieces();
        try (var tracer = kernel.trace(small(), COMMAND, file)) {
            FakeAuxKernel.Buffer buffer = started();
            pieces.subList(0, 12).forEach(buffer::writeWhenThereIsRoom);
            assertThat(buffer.write(MemorySegment.ofArray(new byte[SMALL]))).isFalse();
            pieces.subList(20, pieces.size()).forEach(buffer::writeWhenThereIsRoom);

            assertThat(tracer.stop().losses()).isOne();
        }

        Decoded decoded = Decoded.of(file);
        assertThat(decoded.totals().gaps()).isEqualTo(Map.of(Cause.LOST_DATA, 1L));
        List<String> taken = decoded.taken();
        int before = (int) decoded.branches().stream()
                .skip(1)
                .takeWhile(branch -> branch.kind().isNear())
                .count();
        assertThat(before).isGreaterThan(1000);
        assertThat(taken.subList(0, before)).isEqualTo(truth.taken().subList(0, before));
        assertEndsTheTruth(taken.subList(before, taken.size()));
        // perf runs on into the next piece for a few branches before it notices.
        List<String> byPerf = Decoded.takenByPerf(file);
        assertThat(byPerf.subList(0, before)).isEqualTo(taken.subList(0, before));
        assertThat(Collections.indexOfSubList(byPerf, taken.subList(taken.size() - 5000, taken.size())))
                .isPositive();
    }

    private static void assertEndsTheTruth(List<String> taken) {
        List<String> all = truth.taken();
        assertThat(taken)
                .hasSizeGreaterThan(1000)
                .hasSizeLessThan(all.size())
                .isEqualTo(all.subList(all.size() - taken.size(), all.size()));
    }

    @Test
    void keepsTheLatestOfACircularAreaAtTheEnd() {
        try (var tracer = kernel.trace(small().snapshot(), COMMAND, file)) {
            run.pieces().forEach(started()::write);

            assertThat(tracer.stop().traceBytes()).isEqualTo(SMALL);
        }

        assertEndsTheTruth(Decoded.of(file).taken());
        assertThat(Decoded.takenByPerf(file)).isEqualTo(Decoded.of(file).taken());
    }

    @Test
    void snapshotsThatOverlapJoinIntoTheWholeRun() {
        try (var tracer = kernel.trace(small().snapshot(), COMMAND, file)) {
            FakeAuxKernel.Buffer buffer = started();
            List<MemorySegment> pieces = run.pieces();
            for (int i = 0; i < pieces.size(); i++) {
                assertThat(buffer.write(pieces.get(i))).isTrue();
                if (i % 4 == 3) {
                    tracer.snapshot();
                }
            }
            tracer.snapshot();

            assertThat(tracer.stop().snapshots()).isEqualTo(pieces.size() / 4 + 2);
        }

        assertThat(Decoded.of(file).taken()).isEqualTo(truth.taken());
        assertThat(Decoded.takenByPerf(file)).isEqualTo(truth.taken());
    }

    private static MemorySegment btsRecord(Decoded.Branch branch) {
        return MemorySegment.ofArray(
                new Packer().i64(branch.from(), branch.to(), 1 << 4).toBytes());
    }

    @Test
    void streamsBranchRecordsAcrossTheEndOfTheArea() {
        List<Decoded.Branch> branches = truth.branches().stream()
                .filter(branch -> branch.kind().isNear())
                .limit(3000)
                .toList();
        try (var tracer = kernel.trace(small().with(TraceMechanism.BTS), COMMAND, file)) {
            FakeAuxKernel.Buffer buffer = started();
            for (int i = 0; i < branches.size(); i++) {
                if (i > 0 && i % (SMALL / 24) == 0) {
                    buffer.writeWhenThereIsRoom(MemorySegment.ofArray(new byte[SMALL % 24]));
                }
                buffer.writeWhenThereIsRoom(btsRecord(branches.get(i)));
                if (i == 1999) {
                    buffer.write(MemorySegment.ofArray(new byte[SMALL]));
                }
            }

            assertThat(tracer.stop().losses()).isOne();
        }

        Decoded decoded = Decoded.of(file);
        assertThat(decoded.totals().gaps()).isEqualTo(Map.of(Cause.LOST_DATA, 1L));
        assertThat(decoded.branches().get(2001).kind()).isEqualTo(BranchKind.BEGIN);
        assertThat(decoded.branches().stream()
                        .map(Decoded.Branch::kind)
                        .filter(BranchKind::isNear)
                        .toList())
                .isEqualTo(branches.stream().map(Decoded.Branch::kind).toList());
        assertThat(decoded.taken()).isEqualTo(truth.taken().subList(0, 3000)).isEqualTo(Decoded.takenByPerf(file));
    }

    @Test
    void samplesEveryBranchWhereTheKernelHasNoBtsPmu() {
        kernel = new FakeAuxKernel(Presented.machine(new FakeKernel(), "GenuineIntel-6-3C-3", "bts pti", 1, 2, 1));
        try (var tracer = kernel.trace(small(), COMMAND, file)) {
            FakeAuxKernel.Buffer buffer = started();
            truth.branches().stream()
                    .filter(branch -> branch.kind().isNear())
                    .limit(3000)
                    .forEach(branch -> buffer.sampleBranch(branch.from(), branch.to()));

            assertThat(tracer.mechanism()).isEqualTo(TraceMechanism.BTS);
        }

        assertThat(Decoded.of(file).totals().gaps()).isEmpty();
        assertThat(Decoded.of(file).taken())
                .isEqualTo(truth.taken().subList(0, 3000))
                .isEqualTo(Decoded.takenByPerf(file));
        assertThat(kernel.obstacle(small().with(TraceMechanism.BTS).includeKernel())
                        .orElseThrow())
                .contains("page-table isolation");
    }
}
