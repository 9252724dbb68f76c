package dev.cyclescope.symbols;

import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.perfdata.PerfData;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.function.LongUnaryOperator;

/// Reads the loads and moves of code in a `jit-PID.dump`, up to where it ends or stops making sense.
final class JitDump {
    private static final int MAGIC = 0x4A695444;
    private static final int CODE_LOAD = 0;
    private static final int CODE_MOVE = 1;
    private static final int RECORD_HEADER_BYTES = 16;
    private static final long TIMES_ARE_TSC = 1;

    private JitDump() {}

    static void read(MemorySegment content, PerfData recording, JitSymbols into) {
        try {
            var header = new Bytes(content);
            if (header.i32() != MAGIC) {
                return;
            }
            var in = new Bytes(content).skip(header.skip(Integer.BYTES).u32());
            LongUnaryOperator clock = clock(recording, (header.skip(20).i64() & TIMES_ARE_TSC) != 0);
            var namesByIndex = new HashMap<Long, String>();
            while (in.remaining() > 0) {
                int type = in.i32();
                long size = in.u32();
                long time = clock.applyAsLong(in.i64());
                var body = new Bytes(in.take(size - RECORD_HEADER_BYTES));
                if (type == CODE_LOAD) {
                    long address = body.skip(16).i64();
                    long codeBytes = body.i64();
                    long index = body.i64();
                    String name = body.text(body.remaining() - codeBytes);
                    namesByIndex.put(index, name);
                    into.add(address, codeBytes, time, () -> name);
                } else if (type == CODE_MOVE) {
                    long address = body.skip(24).i64();
                    long codeBytes = body.i64();
                    String name = namesByIndex.getOrDefault(body.i64(), Location.UNKNOWN);
                    into.add(address, codeBytes, time, () -> name);
                }
            }
        } catch (IndexOutOfBoundsException _) {
            // A runtime that was killed leaves a part of its last record.
        }
    }

    /// Where the recording's clock is not the dump's, all code counts as loaded at once, so that the last load wins.
    private static LongUnaryOperator clock(PerfData recording, boolean tsc) {
        if (tsc && recording.timeConversion().isPresent()) {
            return recording.timeConversion().get()::toNanos;
        }
        return !tsc && recording.events().getFirst().usesClockId() ? time -> time : _ -> 0;
    }
}
