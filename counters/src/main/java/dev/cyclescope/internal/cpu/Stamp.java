package dev.cyclescope.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Memory;
import dev.cyclescope.internal.records.UserPage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/// Reads the clock, a group of counters and some watched words of memory, all as of one instant, in one call.
///
/// The generated code only copies; Java does the arithmetic afterwards, outside the region. It works in four steps:
/// - **sum** the pages' locks and the watched words. All of them only rise, so an equal sum means that none changed;
/// - **copy** the pages' fields and the watched words into the block, unless the sum is that of the last copy;
/// - **read** the clock and the counters, between fences;
/// - **check** the sum again, and start over if it moved.
///
/// A closing stamp sums, reads, copies and checks, so that the region holds the same instructions whether or not the
/// kernel updated a page. An opening stamp reads and then sums; if it has to copy, it starts over.
///
/// ```text
/// block: code | sum | ticks | cpu | watched addresses | watched values | slot | slot | ...
/// slot:  page address | the page's own bytes 8 to 96, at their own offsets | raw counter
/// ```
public final class Stamp {
    public static final int MOST_COUNTERS = 64;
    /// The CPU of a stamp that cannot tell.
    public static final int UNKNOWN_CPU = 0xFFF;

    static final int SUM = 8;
    static final int TICKS = 16;
    static final int CPU = 24;
    static final int WATCHED_ADDRESSES = 32;
    static final int WATCHED_VALUES = 80;
    static final int RAW = UserPage.COUNTER_BYTES;

    /// Intel's efficiency cores have six general counters, and its performance cores more.
    static final int COMMON_GENERAL_COUNTERS = 6;

    static final int FIRST_FIXED_COUNTER = 1 << 30;

    private static final int SLOTS = 128;
    private static final int SLOT_BYTES = 128;

    // Keeps the block allocated.
    private final MemorySegment memory;
    private final long block;
    private final int counters;

    /// The pages and the watched words must stay mapped for as long as the stamp is taken.
    public Stamp(Kernel kernel, StampShape shape, StampShape.Edge edge, long[] pages, long[] watched) {
        byte[] code = kernel.arch() == Arch.X86_64
                ? new X86StampCode(shape, Cpuid.hasRdtscp(kernel), Cpuid.hasSerialize(kernel)).generate(edge)
                : new Arm64StampCode(shape).generate(edge);
        memory = Arena.ofAuto().allocate(slotOffset(pages.length), SLOT_BYTES);
        block = memory.address();
        counters = pages.length;
        memory.set(JAVA_LONG, 0, kernel.loadCode(code));
        memory.set(JAVA_LONG, SUM, -1);
        memory.set(JAVA_INT, CPU, UNKNOWN_CPU);
        for (int i = 0; i < watched.length; i++) {
            memory.set(JAVA_LONG, WATCHED_ADDRESSES + (long) i * Long.BYTES, watched[i]);
        }
        for (int i = 0; i < pages.length; i++) {
            memory.set(JAVA_LONG, slotOffset(i), pages[i]);
        }
    }

    static int slotOffset(int slot) {
        return SLOTS + slot * SLOT_BYTES;
    }

    /// Whether the code reads a counter whose page shows this index.
    public static boolean readable(int index, boolean hybrid) {
        return index != 0 && !(hybrid && index > COMMON_GENERAL_COUNTERS && index <= FIRST_FIXED_COUNTER);
    }

    /// Whether stamps that watch any words note their CPU.
    public static boolean tellsCpu(Kernel kernel) {
        return kernel.arch() == Arch.X86_64 && Cpuid.hasRdtscp(kernel);
    }

    public void take() {
        take(block);
    }

    /// For the [#address] of a stamp that the caller keeps.
    public static void take(long address) {
        Routine.callBrief(address);
    }

    /// Becomes a copy of a stamp of the same pages and words, as if taken at the same instant.
    public void copy(Stamp other) {
        if (sum() != other.sum()) {
            MemorySegment.copy(other.memory, SUM, memory, SUM, memory.byteSize() - SUM);
            return;
        }
        Memory.putLong(block + TICKS, other.ticks());
        Memory.putLong(block + CPU, other.cpu());
        for (int slot = 0; slot < counters; slot++) {
            Memory.putLong(page(slot) + RAW, Memory.getLong(other.page(slot) + RAW));
        }
    }

    public long address() {
        return memory.address();
    }

    public long ticks() {
        return Memory.getLong(block + TICKS);
    }

    /// Equal in two stamps of the same pages and words exactly when nothing changed between them.
    public long sum() {
        return sum(block);
    }

    public static long sum(long address) {
        return Memory.getLong(address + SUM);
    }

    /// Linux keeps the CPU's number in the low 12 bits of TSC_AUX.
    public int cpu() {
        return Memory.getInt(block + CPU) & UNKNOWN_CPU;
    }

    public long watched(int word) {
        return Memory.getLong(block + WATCHED_VALUES + (long) word * Long.BYTES);
    }

    /// The address of the copy of a counter's page.
    public long page(int slot) {
        return block + slotOffset(slot);
    }

    /// The event's count so far. The raw value is 0 for an event that is off the hardware, whose offset is its count.
    public long count(int slot) {
        long page = page(slot);
        // The kernel starts counters at a negative value, so the raw one is signed.
        int unusedBits = Long.SIZE - Memory.getShort(page + UserPage.PMC_WIDTH);
        return Memory.getLong(page + UserPage.OFFSET) + (Memory.getLong(page + RAW) << unusedBits >> unusedBits);
    }

    /// By how much a counter has risen since a stamp with the same [#sum].
    public long risenSince(Stamp earlier, int slot) {
        long risen = Memory.getLong(page(slot) + RAW) - Memory.getLong(earlier.page(slot) + RAW);
        return risen & (-1L >>> -Memory.getShort(page(slot) + UserPage.PMC_WIDTH));
    }

    public boolean tellsTime(int slot) {
        return (Memory.getLong(page(slot) + UserPage.CAPABILITIES) & UserPage.CAP_USER_TIME) != 0;
    }

    /// How far the page's times lag behind this stamp; 0 unless the page [tells the time][#tellsTime].
    public long nanosSinceUpdate(int slot) {
        if (!tellsTime(slot)) {
            return 0;
        }
        long page = page(slot);
        long ticks = ticks();
        if ((Memory.getLong(page + UserPage.CAPABILITIES) & UserPage.CAP_USER_TIME_SHORT) != 0) {
            long base = Memory.getLong(page + UserPage.TIME_CYCLES);
            ticks = base + ((ticks - base) & Memory.getLong(page + UserPage.TIME_MASK));
        }
        int shift = Memory.getShort(page + UserPage.TIME_SHIFT);
        long mult = Integer.toUnsignedLong(Memory.getInt(page + UserPage.TIME_MULT));
        // Multiplied in two parts, since the whole product needs more than 64 bits.
        long nanos = (ticks >>> shift) * mult + (((ticks & ((1L << shift) - 1)) * mult) >>> shift);
        return Memory.getLong(page + UserPage.TIME_OFFSET) + nanos;
    }
}
