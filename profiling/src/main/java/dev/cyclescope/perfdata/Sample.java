package dev.cyclescope.perfdata;

import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.records.SampleFormat;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/// The fields of the sample that a [Records] cursor is on.
///
/// A list that the event does not record is empty. Asking for any other absent field is an error, so ask
/// [RecordedEvent#has] first.
public final class Sample {
    /// A call chain entry at or above this one, unsigned, is no address: it says whose addresses follow.
    public static final long FIRST_CONTEXT = -4095;

    public static final long CONTEXT_KERNEL = -128;
    public static final long CONTEXT_USER = -512;

    /// No call chain is longer, since a record has less than 64 KiB.
    public static final int LONGEST_CALL_CHAIN = 8192;

    private final Records record;
    private final RecordCursor raw;
    private final EventTable events;
    private final DeferredChains deferred;
    private final int[] offsets = new int[SampleFormat.FIELDS];
    private long locatedAt = -1;

    Sample(Records record, RecordCursor raw, EventTable events, DeferredChains deferred) {
        this.deferred = deferred;
        this.record = record;
        this.raw = raw;
        this.events = events;
    }

    private SampleFormat format() {
        return record.event().format;
    }

    private boolean has(SampleField field) {
        return record.event().has(field);
    }

    private int at(SampleField field) {
        int fixed = format().inSample(field.mask());
        if (fixed != 0) {
            return fixed;
        }
        if (!has(field)) {
            throw new IllegalStateException("samples of " + record.event() + " have no " + field);
        }
        if (locatedAt != raw.position() && !format().locate(raw, offsets)) {
            throw record.damaged();
        }
        locatedAt = raw.position();
        return offsets[SampleFormat.bit(field.mask())];
    }

    /// The first word of any field, which for `IP`, `ADDR`, `DATA_SRC`, `PHYS_ADDR` and their like is all of it.
    public long get(SampleField field) {
        return field == SampleField.RAW ? raw.i32(at(field)) : record.word(at(field));
    }

    private int length(SampleField field) {
        return has(field) ? (int) get(field) : 0;
    }

    public long ip() {
        int at = record.event().ipOffset;
        return at != 0 ? record.word(at) : get(SampleField.IP);
    }

    /// The events that this sample stands for: its `PERIOD`, or else its event's.
    public long period() {
        int at = record.event().periodOffset;
        return at != 0 ? record.word(at) : record.event().samplePeriod();
    }

    public boolean hasWeight() {
        return has(SampleField.WEIGHT) || has(SampleField.WEIGHT_STRUCT);
    }

    /// For a load, its latency in cycles: `WEIGHT`, or the low half of `WEIGHT_STRUCT`.
    public long weight() {
        return has(SampleField.WEIGHT) ? get(SampleField.WEIGHT) : get(SampleField.WEIGHT_STRUCT) & 0xFFFFFFFFL;
    }

    /// Copies the call chain, innermost first and with its context entries, and returns its length.
    /// User frames that the kernel wrote in a later record are in their usual place.
    ///
    /// @param into has room for [#LONGEST_CALL_CHAIN] entries
    public int callChain(long[] into) {
        if (!has(SampleField.CALLCHAIN)) {
            return 0;
        }
        int at = chainOffset();
        int length = chainLength(at);
        record.copyWords(at + Long.BYTES, into, length);
        return length >= 2 && into[length - 2] == DeferredChains.CONTEXT
                ? deferred.complete(record, into, length)
                : length;
    }

    /// What stands for the deferred part of its call chain.
    long cookie() {
        if (!has(SampleField.CALLCHAIN)) {
            return DeferredChains.NO_COOKIE;
        }
        int at = chainOffset();
        int length = chainLength(at);
        return length >= 2 && record.word(at + (length - 1) * Long.BYTES) == DeferredChains.CONTEXT
                ? record.word(at + length * Long.BYTES)
                : DeferredChains.NO_COOKIE;
    }

    private int chainOffset() {
        return has(SampleField.READ) ? at(SampleField.CALLCHAIN) : record.event().fixedBytes;
    }

    private int chainLength(int at) {
        int room = (record.sizeBytes() - at) / Long.BYTES - 1;
        long length = room < 0 ? -1 : record.word(at);
        if (length < 0 || length > room) {
            throw record.damaged();
        }
        return (int) length;
    }

    public static boolean isContext(long callChainEntry) {
        return callChainEntry < 0 && callChainEntry >= FIRST_CONTEXT;
    }

    /// The number of branches, of which 0 is the latest. Unused entries can be all zeros.
    public int branchCount() {
        return length(SampleField.BRANCH_STACK);
    }

    public long branchFrom(int index) {
        return raw.i64(branch(index));
    }

    public long branchTo(int index) {
        return raw.i64(branch(index) + Long.BYTES);
    }

    /// The bits of `perf_branch_entry`: 0 mispredicted, 1 predicted, 2 in a transaction, 3 abort, 4-19 cycles.
    public long branchFlags(int index) {
        return raw.i64(branch(index) + 2 * Long.BYTES);
    }

    private int branch(int index) {
        int leadingWords = format().branchesHave(SampleFormat.BRANCH_HW_INDEX) ? 2 : 1;
        return at(SampleField.BRANCH_STACK)
                + leadingWords * Long.BYTES
                + Objects.checkIndex(index, branchCount()) * SampleFormat.BRANCH_ENTRY_BYTES;
    }

    /// The number of counters that were read with the sample: one, or all of its group.
    public int readCount() {
        return has(SampleField.READ) && !format().reads(SampleFormat.READ_GROUP) ? 1 : length(SampleField.READ);
    }

    /// A counter's total so far.
    public long readValue(int index) {
        return raw.i64(format().reads(SampleFormat.READ_GROUP) ? member(index) : at(SampleField.READ));
    }

    /// Tells a counter from those of the same event on other CPUs and threads; 0 if it was not recorded.
    public long readId(int index) {
        return format().reads(SampleFormat.READ_ID) ? raw.i64(member(index) + Long.BYTES) : 0;
    }

    public RecordedEvent readEvent(int index) {
        return format().reads(SampleFormat.READ_ID) ? events.withId(readId(index)) : record.event();
    }

    /// The nanoseconds for which the counters have been enabled, or [Records#ABSENT].
    public long readTimeEnabled() {
        return format().reads(SampleFormat.READ_TIME_ENABLED)
                ? raw.i64(at(SampleField.READ) + Long.BYTES)
                : Records.ABSENT;
    }

    /// The nanoseconds for which the counters have counted, or [Records#ABSENT].
    public long readTimeRunning() {
        return format().reads(SampleFormat.READ_TIME_RUNNING)
                ? raw.i64(at(SampleField.READ) + format().readTimesBytes())
                : Records.ABSENT;
    }

    /// The word before a counter's id. The times follow a group's size, but lie between a lone value and its id.
    private int member(int index) {
        return at(SampleField.READ)
                + format().readTimesBytes()
                + (format().reads(SampleFormat.READ_GROUP) ? Long.BYTES : 0)
                + Objects.checkIndex(index, readCount()) * format().readValueBytes();
    }

    /// A tracepoint's fields, or a PMU's own registers.
    public MemorySegment raw() {
        return payload(SampleField.RAW, Integer.BYTES, length(SampleField.RAW));
    }

    /// The piece of trace that led up to the sample.
    public MemorySegment aux() {
        return payload(SampleField.AUX, Long.BYTES, length(SampleField.AUX));
    }

    /// The copy of the user's stack, from the stack pointer up.
    public MemorySegment userStack() {
        int room = length(SampleField.STACK_USER);
        long used = room == 0 ? 0 : raw.i64(at(SampleField.STACK_USER) + Long.BYTES + room);
        return payload(SampleField.STACK_USER, Long.BYTES, Math.clamp(used, 0, room));
    }

    /// A word for each bit of the attribute's register mask, lowest first; nothing for a kernel thread.
    ///
    /// @param field `REGS_USER` or `REGS_INTR`
    public MemorySegment registers(SampleField field) {
        boolean present = has(field) && get(field) != 0;
        return payload(field, Long.BYTES, present ? Long.BYTES * format().registerCount(field.mask()) : 0);
    }

    private MemorySegment payload(SampleField field, int skipped, int bytes) {
        return raw.slice(bytes == 0 ? 0 : at(field) + skipped, bytes);
    }
}
