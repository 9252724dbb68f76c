package dev.cyclescope.internal.perfdata;

import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.perfdata.RecordType;
import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.SideBand;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;

/// The layouts of the records behind [SideBand].
public final class SideBandCodec {
    private static final int MISC_KERNEL = 1;
    private static final int MISC_USER = 2;
    /// A mapping of data, a name set by exec, or a thread that was already running.
    private static final int MISC_VARIANT = 1 << 13;

    private static final int MISC_MMAP_BUILD_ID = 1 << 14;
    private static final int MISC_BUILD_ID_SIZE = 1 << 15;
    private static final int BUILD_ID_BYTES = 20;
    private static final int PROT_READ = 1;
    private static final int PROT_EXEC = 4;
    private static final int MAP_PRIVATE = 2;

    private SideBandCodec() {}

    public static SideBand decode(int type, int misc, MemorySegment record) {
        var in = new Bytes(record).skip(RecordCursor.HEADER_BYTES);
        boolean variant = (misc & MISC_VARIANT) != 0;
        boolean preempted = (misc & RecordCursor.MISC_SWITCH_OUT_PREEMPT) != 0;
        return switch (type) {
            case RecordType.MMAP, RecordType.MMAP2 ->
                new SideBand.Mmap(
                        in.i32(),
                        in.i32(),
                        in.i64(),
                        in.i64(),
                        in.i64(),
                        !variant,
                        type == RecordType.MMAP ? "" : buildId(in.array(32), misc),
                        in.text(in.remaining()));
            case RecordType.COMM -> new SideBand.Comm(in.i32(), in.i32(), in.text(in.remaining()), variant);
            case RecordType.FORK -> new SideBand.Fork(in.i32(), in.i32(), in.i32(), in.i32(), variant);
            case RecordType.EXIT ->
                new SideBand.Exit(in.i32(), in.skip(Integer.BYTES).i32());
            case RecordType.SWITCH -> new SideBand.Switch(variant, preempted, Records.ABSENT, Records.ABSENT);
            case RecordType.SWITCH_CPU_WIDE -> new SideBand.Switch(variant, preempted, in.i32(), in.i32());
            case RecordType.ITRACE_START -> new SideBand.ItraceStart(in.i32(), in.i32());
            case RecordType.AUX -> new SideBand.Aux(in.i64(), in.i64(), in.i64());
            case RecordType.LOST -> new SideBand.Lost(in.skip(Long.BYTES).i64());
            case RecordType.LOST_SAMPLES -> new SideBand.LostSamples(in.i64());
            case RecordType.THROTTLE, RecordType.UNTHROTTLE -> new SideBand.Throttle(type == RecordType.THROTTLE);
            case RecordType.KSYMBOL ->
                new SideBand.KernelSymbol(in.i64(), in.u32(), (in.i32() & (1 << 16)) != 0, in.text(in.remaining()));
            default -> new SideBand.Other();
        };
    }

    /// In place of the device and inode: a size, three spare bytes and the id.
    private static String buildId(byte[] field, int misc) {
        int size = (misc & MISC_MMAP_BUILD_ID) == 0 ? 0 : Math.min(field[0] & 0xFF, BUILD_ID_BYTES);
        return HexFormat.of().formatHex(field, 4, 4 + size);
    }

    /// @param trailer the record's `sample_id`
    public static byte[] encode(SideBand content, byte[] trailer) {
        var out = new Packer();
        return switch (content) {
            case SideBand.Mmap map -> {
                byte[] id = buildIdBytes(map.buildId());
                int misc = (map.pid() == SideBand.Mmap.KERNEL_PID ? MISC_KERNEL : MISC_USER)
                        | (map.executable() ? 0 : MISC_VARIANT)
                        | (id.length == 0 ? 0 : MISC_MMAP_BUILD_ID);
                out.i32(map.pid(), map.tid()).i64(map.start(), map.length(), map.fileOffset());
                out.i32(id.length).bytes(Arrays.copyOf(id, BUILD_ID_BYTES));
                out.i32(PROT_READ | (map.executable() ? PROT_EXEC : 0), MAP_PRIVATE);
                yield out.text(map.path(), Long.BYTES).bytes(trailer).toRecord(RecordType.MMAP2, misc);
            }
            case SideBand.Comm comm ->
                out.i32(comm.pid(), comm.tid())
                        .text(comm.name(), Long.BYTES)
                        .bytes(trailer)
                        .toRecord(RecordType.COMM, comm.exec() ? MISC_VARIANT : 0);
            case SideBand.Fork fork ->
                out.i32(fork.pid(), fork.parentPid(), fork.tid(), fork.parentTid())
                        .i64(0)
                        .bytes(trailer)
                        .toRecord(RecordType.FORK, fork.existing() ? MISC_VARIANT : 0);
            case SideBand.Lost lost -> out.i64(0, lost.records()).bytes(trailer).toRecord(RecordType.LOST, 0);
            case SideBand.LostSamples lost ->
                out.i64(lost.samples()).bytes(trailer).toRecord(RecordType.LOST_SAMPLES, 0);
            default -> throw new IllegalArgumentException("only the kernel writes " + content);
        };
    }

    private static byte[] buildIdBytes(String hex) {
        return HexFormat.of().parseHex(hex, 0, Math.min(hex.length(), 2 * BUILD_ID_BYTES));
    }

    /// Reads `perf_record_header_build_id` entries. Old ones have no size, and are padded with zeros.
    public static void decodeBuildIds(Bytes in, Map<String, String> byPath) {
        while (in.remaining() > 0) {
            int miscAndSize = in.skip(Integer.BYTES).i32();
            var entry = new Bytes(in.take((miscAndSize >>> 16) - RecordCursor.HEADER_BYTES));
            byte[] id = entry.skip(Integer.BYTES).array(24);
            int size = (miscAndSize & MISC_BUILD_ID_SIZE) == 0 ? BUILD_ID_BYTES : id[BUILD_ID_BYTES] & 0xFF;
            byPath.put(entry.text(entry.remaining()), HexFormat.of().formatHex(id, 0, Math.min(size, BUILD_ID_BYTES)));
        }
    }

    public static byte[] encodeBuildId(String path, String hex) {
        byte[] id = buildIdBytes(hex);
        return new Packer()
                .i32(SideBand.Mmap.KERNEL_PID)
                .bytes(Arrays.copyOf(id, BUILD_ID_BYTES))
                .i32(id.length)
                .text(path, 64)
                .toRecord(0, MISC_BUILD_ID_SIZE | (path.startsWith("[kernel.") ? MISC_KERNEL : MISC_USER));
    }
}
