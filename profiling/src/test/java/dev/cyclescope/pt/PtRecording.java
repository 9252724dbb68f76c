package dev.cyclescope.pt;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.perfdata.AuxTraceInfo;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.SampleField;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;

/// A recording by CPU in perf's pipe format, whose TSC counts nanoseconds. Each thread is a process.
final class PtRecording {
    private static final int PMU = 8;
    private static final int HEADER_ATTR = 64;
    private static final int HEADER_FEATURE = 80;
    private static final int FEATURE_CPU_ID = 9;
    private static final int MMAP = 1;
    private static final int USER = 2;
    private static final int SWITCH_OUT = 1 << 13;

    private final Packer out = new Packer().bytes("PERFILE2".getBytes(UTF_8)).i64(16);

    PtRecording() {
        this(false, "");
    }

    PtRecording(boolean snapshots, String filter) {
        long fields =
                SampleField.TID.mask() | SampleField.TIME.mask() | SampleField.CPU.mask() | SampleField.AUX.mask();
        var attr =
                new EventAttr(PMU, 0).set(EventAttr.Field.SAMPLE_TYPE, fields).set(EventAttr.Flag.SAMPLE_ID_ALL, true);
        out.bytes(new Packer().bytes(attr.toBytes()).i64(1).toRecord(HEADER_ATTR, 0));
        var info = new Packer()
                .i64(AuxTraceInfo.INTEL_PT, PMU, 0, 1, 0, 1, 0, 0, 2, snapshots ? 1 : 0, 1, 0, 0, 0, 0, 0, 0);
        out.bytes(info.i64(filter.length()).text(filter, 8).toRecord(RecordType.AUXTRACE_INFO, 0));
    }

    PtRecording cpuId(String id) {
        out.bytes(new Packer().i64(FEATURE_CPU_ID).sizedText(id).toRecord(HEADER_FEATURE, 0));
        return this;
    }

    private PtRecording add(Packer body, int type, int misc, int tid, int cpu, long time) {
        out.bytes(body.i32(tid, tid).i64(time, cpu).toRecord(type, misc));
        return this;
    }

    /// At [Pt#START].
    PtRecording map(int tid, long time, Path file) {
        return add(
                new Packer().i32(tid, tid).i64(Pt.START, 0x1000, 0).text(file.toString(), 8), MMAP, USER, tid, 0, time);
    }

    PtRecording arrives(int tid, int cpu, long time) {
        return add(new Packer(), RecordType.SWITCH, 0, tid, cpu, time);
    }

    PtRecording leaves(int tid, int cpu, long time) {
        return add(new Packer(), RecordType.SWITCH, SWITCH_OUT, tid, cpu, time);
    }

    /// Trace was lost after this many bytes.
    PtRecording truncated(int cpu, long bytes) {
        return add(new Packer().i64(0, bytes, 1), RecordType.AUX, 0, 1, cpu, 1);
    }

    PtRecording piece(int cpu, long offset, byte[] trace) {
        byte[] padded = padded(trace);
        out.bytes(
                new Packer().i64(padded.length, offset, 0).i32(cpu, -1, cpu, 0).toRecord(RecordType.AUXTRACE, 0));
        out.bytes(padded);
        return this;
    }

    PtRecording sample(int tid, long time, byte[] trace) {
        byte[] padded = padded(trace);
        out.bytes(new Packer()
                .i32(tid, tid)
                .i64(time, 0, padded.length)
                .bytes(padded)
                .toRecord(RecordType.SAMPLE, USER));
        return this;
    }

    private static byte[] padded(byte[] trace) {
        return Arrays.copyOf(trace, (trace.length + 7) & -8);
    }

    byte[] bytes() {
        return out.toBytes();
    }

    PtDecoder decoder() {
        return PtDecoder.of(PerfData.of("test", MemorySegment.ofArray(bytes())));
    }
}
