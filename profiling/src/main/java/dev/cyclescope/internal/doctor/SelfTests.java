package dev.cyclescope.internal.doctor;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.counters.Counters;
import dev.cyclescope.counters.Reader;
import dev.cyclescope.doctor.SelfTest;
import dev.cyclescope.internal.cpu.KnownLoop;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.linux.Pages;
import dev.cyclescope.internal.linux.RefusedException;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/// Counts work whose counts are known, through the same [Counters] that users have. A new mechanism adds a line to
/// [#run].
public final class SelfTests {
    private static final int ROUNDS = 15;
    private static final double TOLERANCE = 0.001;

    private final Kernel kernel;
    private final KnownLoop loop;

    public SelfTests(Kernel kernel) {
        this.kernel = kernel;
        this.loop = new KnownLoop(kernel);
    }

    public List<SelfTest> run() {
        String store = "mem:0x" + Long.toHexString(loop.storeAddress()) + "/8:w:u";
        List<SelfTest> counts = List.of(
                count("instructions", "instructions:u", 1_000_000, KnownLoop.INSTRUCTIONS_PER_TURN, loop::run),
                count("branches", "branches:u", 1_000_000, 1, loop::run),
                count("page faults", "page-faults:u", 100, 1, SelfTests::touchPages),
                count("breakpoint", store, 100, 1, loop::run),
                count("tracepoint", "syscalls:sys_enter_sched_getaffinity", 100, 1, SelfTests::callTheKernel),
                MsrSelfTest.run(kernel));
        return Stream.concat(counts.stream(), TraceTests.run().stream()).toList();
    }

    private static void touchPages(long pages) {
        long bytes = pages * Libc.pageBytes();
        long memory = Pages.untouched(bytes);
        Memory.slice(memory, bytes).fill((byte) 1);
        Pages.free(memory, bytes);
    }

    private static void callTheKernel(long calls) {
        for (long call = 0; call < calls; call++) {
            Affinity.current();
        }
    }

    /// Whatever surrounds the work is the same for twice as many turns, and drops out of the difference.
    private static SelfTest count(String name, String event, long turns, long perTurn, LongConsumer work) {
        Counters counters;
        try {
            counters = Counters.open(event);
        } catch (CyclescopeException unavailable) {
            String why = unavailable instanceof RefusedException refused
                    ? refused.refusal().cause()
                    : String.valueOf(unavailable.getMessage());
            return new SelfTest(name, SelfTest.Verdict.SKIPPED, why);
        }
        try (counters) {
            // The JVM adds events of its own to some rounds, as it compiles and grows its heap.
            long[] rounds = LongStream.range(0, ROUNDS)
                    .map(_ -> counted(counters, work, 2 * turns) - counted(counters, work, turns))
                    .sorted()
                    .toArray();
            return judge(name, turns * perTurn, rounds[ROUNDS / 2], counters.reader());
        } catch (CyclescopeException notCounted) {
            return new SelfTest(name, SelfTest.Verdict.FAILED, String.valueOf(notCounted.getMessage()));
        }
    }

    private static long counted(Counters counters, LongConsumer work, long turns) {
        counters.start();
        work.accept(turns);
        counters.stop();
        return counters.count(0);
    }

    static SelfTest judge(String name, long expected, long counted, Reader reader) {
        boolean right = (double) Math.abs(counted - expected) <= TOLERANCE * (double) expected;
        return new SelfTest(
                name,
                right ? SelfTest.Verdict.PASSED : SelfTest.Verdict.FAILED,
                "counted " + counted + " of " + expected + (reader == Reader.USER ? ", read from user space" : ""));
    }
}
