package dev.cyclescope.overhead;

import dev.cyclescope.internal.cpu.WorkLoop;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.SampleLayout;
import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.sampling.Sampler;
import dev.cyclescope.sampling.SamplersOn;
import dev.cyclescope.sampling.SamplingOptions;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.testing.FakeKernel;
import dev.cyclescope.tracing.FakeAuxKernel;
import dev.cyclescope.tracing.TraceOptions;
import dev.cyclescope.tracing.Tracer;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Random;
import java.util.function.LongUnaryOperator;

/// A processor of 1 GHz whose costs are those below. Its loops take no real time: they look at which events are on,
/// write what those would to the real recorder's buffers, and return the time that they would have taken.
final class PlantedRig extends Rig {
    static final double TIMER_NANOS = 3000;
    static final double INTERRUPT_NANOS = 1500;
    static final double PEBS_SINGLE_NANOS = 1800;
    static final double PEBS_BATCHED_NANOS = 250;
    static final double CALL_CHAIN_NANOS = 700;
    static final int PEBS_UOPS = 400;
    static final int MISSES = 2;
    /// Interrupts that come closer than this are throttled, and batches that do lose records.
    static final long SHORTEST_PERIOD = 20_000;

    static final double BTS_NANOS = 90;
    static final double PT_SLOWDOWN = 0.03;
    static final double PT_CYC_SLOWDOWN = 0.08;
    static final double PTWRITE_32_CYCLES = 6.25;
    static final double PTWRITE_64_CYCLES = 10;
    /// With FUP, writes that come closer than this overflow.
    static final int FUP_CYCLES = 50;

    private static final long TURN_NANOS = 1000;
    private static final long MS_UOPS = 0x3079;
    private static final long PT_CYC = 1 << 1;
    private static final long PT_FUP_ON_PTW = 1 << 5;
    private static final byte[] PSB_AND_END = HexFormat.of().parseHex("0282".repeat(8) + "0223");
    private static final byte[] OVF = {0x02, (byte) 0xf3};

    /// The side counts of the last run, in the order that they are read.
    private final Deque<Long> counts;

    private final FakeAuxKernel fake;
    private final Random noise = new Random(9);

    private PlantedRig(FakeAuxKernel fake, Deque<Long> counts) {
        super(fake);
        this.fake = fake;
        this.counts = counts;
    }

    static PlantedRig on(FakeKernel machine) {
        var counts = new ArrayDeque<Long>();
        return new PlantedRig(
                new FakeAuxKernel(FakeAuxKernel.withPt(machine, true)) {
                    @Override
                    public long read(int fd, long address, long bytes) {
                        // The recorder's own thread asks for losses.
                        boolean counted = !Thread.currentThread().getName().startsWith("cyclescope");
                        long[] words = {1, 1, counted ? 1 : 0, counted && !counts.isEmpty() ? counts.remove() : 0};
                        for (int i = 0; i < words.length; i++) {
                            Memory.putLong(address + 8L * i, words[i]);
                        }
                        return 32;
                    }
                },
                counts);
    }

    @Override
    Sampler sample(SamplingOptions options, Target target, Path file) {
        return SamplersOn.start(fake, options.ringBytes(128 << 10), target, file);
    }

    @Override
    Tracer trace(TraceOptions options, Target target, Path file) {
        return fake.trace(options.bufferBytes(1 << 20), target, file);
    }

    @Override
    Optional<String> obstacle(TraceOptions options) {
        return fake.obstacle(options);
    }

    private long noisy(double nanos) {
        return Math.round(nanos * (1 + 0.0001 * noise.nextGaussian()));
    }

    private Optional<FakeAuxKernel.Buffer> traceBuffer(int type) {
        return fake.buffers().stream()
                .filter(buffer -> buffer.owner.attr.type() == type)
                .findFirst();
    }

    @Override
    LongUnaryOperator loop(WorkLoop.Kind kind) {
        return turns -> {
            long nanos = turns * TURN_NANOS;
            return noisy((double) nanos
                    + sample(nanos)
                    + traceBuffer(FakeAuxKernel.BTS_TYPE)
                            .map(buffer -> bts(buffer, turns * kind.takenBranches))
                            .orElse(0.0)
                    + traceBuffer(FakeAuxKernel.PT_TYPE)
                            .map(buffer -> pt(buffer, nanos))
                            .orElse(0.0));
        };
    }

    private double sample(long nanos) {
        Optional<EventAttr> sampled = fake.events().stream()
                .filter(event -> event.enabled && event.attr.get(EventAttr.Field.SAMPLE_PERIOD) > 1)
                .map(event -> event.attr)
                .findFirst();
        long samples = sampled.map(attr -> nanos / attr.get(EventAttr.Field.SAMPLE_PERIOD))
                .orElse(0L);
        counts.clear();
        if (fake.events().stream().anyMatch(event -> event.attr.get(EventAttr.Field.CONFIG) == MS_UOPS)) {
            counts.add(5000 + (sampled.filter(attr -> attr.preciseIp() > 0).isPresent() ? PEBS_UOPS * samples : 0));
        }
        counts.add(700 + MISSES * samples);
        return sampled.map(attr -> write(attr, samples)).orElse(0.0);
    }

    private double write(EventAttr attr, long samples) {
        boolean chains = (attr.get(EventAttr.Field.SAMPLE_TYPE) & SampleLayout.CALLCHAIN) != 0;
        boolean batched = attr.preciseIp() > 0 && !chains && !attr.has(EventAttr.Flag.USE_CLOCKID);
        boolean tooFast = attr.get(EventAttr.Field.SAMPLE_PERIOD) < SHORTEST_PERIOD;
        long lost = tooFast && batched ? samples / 4 : 0;
        FakeAuxKernel.Buffer ring = fake.buffer(0);
        for (long i = lost; i < samples; i++) {
            ring.record(new Packer().i64(0x1000, 0, i, 0), RecordType.SAMPLE, 2, i);
        }
        if (tooFast) {
            ring.record(
                    batched ? new Packer().i64(lost) : new Packer().i64(0, 0, 0),
                    batched ? RecordType.LOST_SAMPLES : RecordType.THROTTLE,
                    0,
                    samples);
        }
        double each = attr.type() == EventAttr.TYPE_SOFTWARE
                ? TIMER_NANOS
                : batched ? PEBS_BATCHED_NANOS : attr.preciseIp() > 0 ? PEBS_SINGLE_NANOS : INTERRUPT_NANOS;
        return (double) samples * (each + (chains ? CALL_CHAIN_NANOS : 0));
    }

    private static double bts(FakeAuxKernel.Buffer buffer, long branches) {
        for (long left = branches; left > 0; left -= 1000) {
            buffer.writeWhenThereIsRoom(MemorySegment.ofArray(new long[3 * (int) Math.min(left, 1000)]));
        }
        return (double) branches * BTS_NANOS;
    }

    /// 10 MB for each second of work, or with cycles 40 MB and an overflow.
    private static double pt(FakeAuxKernel.Buffer buffer, long nanos) {
        boolean cycles = (buffer.owner.attr.get(EventAttr.Field.CONFIG) & PT_CYC) != 0;
        var trace = new Packer().bytes(PSB_AND_END).bytes(new byte[(int) (nanos / (cycles ? 25 : 100))]);
        send(buffer, cycles ? trace.bytes(OVF) : trace);
        return (double) nanos * (cycles ? PT_CYC_SLOWDOWN : PT_SLOWDOWN);
    }

    private static void send(FakeAuxKernel.Buffer buffer, Packer trace) {
        buffer.enter(FakeAuxKernel.now());
        buffer.writeWhenThereIsRoom(MemorySegment.ofArray(trace.toBytes()));
    }

    @Override
    LongUnaryOperator ptWrites(int bits, int cycles) {
        return writes -> {
            traceBuffer(FakeAuxKernel.PT_TYPE).ifPresent(buffer -> {
                boolean fup = (buffer.owner.attr.get(EventAttr.Field.CONFIG) & PT_FUP_ON_PTW) != 0;
                send(buffer, values(bits, writes, fup, fup && cycles < FUP_CYCLES));
            });
            // A write overlaps with the work.
            return noisy((double) writes
                    * Math.max(
                            Math.max(cycles, 1), bits == 0 ? 0 : bits == 32 ? PTWRITE_32_CYCLES : PTWRITE_64_CYCLES));
        };
    }

    /// An overflow takes ten of each thousand values.
    private static Packer values(int bits, long writes, boolean fup, boolean overflows) {
        var trace = new Packer().bytes(PSB_AND_END);
        byte[] header = {0x02, (byte) (0x12 | (bits == 64 ? 0x20 : 0) | (fup ? 0x80 : 0))};
        byte[] address = fup ? new byte[] {0x3d, 0, 0x10} : new byte[0];
        for (long value = writes; value > 0; value--) {
            if (overflows && value % 1000 == 500) {
                trace.bytes(OVF);
                value -= 10;
            }
            (bits == 64 ? trace.bytes(header).i64(value) : trace.bytes(header).i32((int) value)).bytes(address);
        }
        return trace;
    }
}
