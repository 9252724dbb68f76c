package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.CyclescopeException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;

/// Keeps the calling thread on one CPU until it is closed, by the same thread.
public final class Affinity implements AutoCloseable {
    private static final int MASK_BYTES = CpuList.MAX_CPUS / Byte.SIZE;

    private final BitSet before;

    private Affinity(BitSet before) {
        this.before = before;
    }

    public static void requireOnline(Kernel kernel, int cpu) {
        BitSet online = CpuList.online(kernel);
        if (cpu < 0 || cpu >= CpuList.MAX_CPUS || (!online.isEmpty() && !online.get(cpu))) {
            throw new CyclescopeException(
                    "CPU " + cpu + " is offline or does not exist; choose one of " + CpuList.format(online));
        }
    }

    public static Affinity pin(Kernel kernel, int cpu) {
        requireOnline(kernel, cpu);
        BitSet before = current();
        try {
            set(CpuList.only(cpu));
        } catch (SystemCallException refused) {
            throw new CyclescopeException(
                    "CPU " + cpu + " is outside this process's cpuset; choose one of " + CpuList.format(before),
                    refused);
        }
        return new Affinity(before);
    }

    /// Keeps the calling thread, and whatever it starts meanwhile, on the CPUs of a list; an empty one changes nothing.
    public static Affinity confine(String list) {
        BitSet before = current();
        try {
            set(list.isBlank() ? before : CpuList.parse(list));
        } catch (SystemCallException refused) {
            throw new CyclescopeException(
                    "CPU " + list + " is outside this process's cpuset; choose among " + CpuList.format(before),
                    refused);
        }
        return new Affinity(before);
    }

    /// The CPUs that the calling thread may run on.
    public static BitSet current() {
        try (var arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(MASK_BYTES, Long.BYTES);
            Syscall.SCHED_GETAFFINITY.call(0, MASK_BYTES, mask.address());
            return BitSet.valueOf(mask.toArray(JAVA_LONG));
        }
    }

    public static void set(BitSet cpus) {
        set(Kernel.THIS_THREAD, cpus);
    }

    public static void set(int tid, BitSet cpus) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocateFrom(JAVA_LONG, cpus.toLongArray());
            Syscall.SCHED_SETAFFINITY.call(tid, mask.byteSize(), mask.address());
        }
    }

    @Override
    public void close() {
        set(before);
    }
}
