package dev.cyclescope.perfdata;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.cyclescope.internal.threads.Parallel;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/// Joins call chains to their user frames, which the kernel can defer until the thread leaves it
/// (`perf record --call-graph fp,defer`). Such a chain ends in [#CONTEXT] and a cookie, and another record has the
/// rest:
///
/// ```text
/// header | cookie | count | addresses | sample_id
/// ```
/// That record mostly follows its sample at once. The others can be anywhere, even earlier if the thread changed CPUs.
final class DeferredChains {
    static final long CONTEXT = -640;
    static final long NO_COOKIE = 0;
    /// For cursors that read no call chains.
    static final DeferredChains UNUSED = new DeferredChains(MemorySegment.NULL, List::of);

    private static final int COOKIE = 8;
    private static final int COUNT = 16;
    private static final int ADDRESSES = 24;
    private static final long NOWHERE = -1;

    private final MemorySegment records;
    private final Supplier<List<Supplier<Records>>> parts;
    private volatile @Nullable Long2LongHashMap distant;

    /// @param records all are whole
    /// @param parts divides them among threads
    DeferredChains(MemorySegment records, Supplier<List<Supplier<Records>>> parts) {
        this.records = records;
        this.parts = parts;
    }

    /// Replaces the last two entries of a sample's chain, and returns its new length.
    int complete(Records sample, long[] chain, int length) {
        long cookie = chain[length - 1];
        long next = sample.offset() + sample.sizeBytes();
        long at = next < records.byteSize() && isChain(word(next)) && word(next + COOKIE) == cookie
                ? next
                : distant().get(cookie);
        if (at == NOWHERE) {
            // The thread ended in the kernel, or the record was lost.
            return length - 2;
        }
        long room = Math.min(((word(at) >>> 48) - ADDRESSES) / Long.BYTES, Sample.LONGEST_CALL_CHAIN - length + 1);
        long count = word(at + COUNT);
        if (count < 0 || count > room) {
            throw sample.damaged();
        }
        chain[length - 2] = Sample.CONTEXT_USER;
        MemorySegment.copy(records, JAVA_LONG_UNALIGNED, at + ADDRESSES, chain, length - 1, (int) count);
        return length - 1 + (int) count;
    }

    private long word(long offset) {
        return records.get(JAVA_LONG_UNALIGNED, offset);
    }

    private static boolean isChain(long header) {
        return (int) header == RecordType.CALLCHAIN_DEFERRED && header >>> 48 >= ADDRESSES;
    }

    private static long cookieOfChain(Records record) {
        return isChain(record.word(0)) ? record.word(COOKIE) : NO_COOKIE;
    }

    private Long2LongHashMap distant() {
        Long2LongHashMap known = distant;
        return known != null ? known : findDistant();
    }

    /// It takes two walks, so that the heap holds only these few and not an entry for each sample.
    private synchronized Long2LongHashMap findDistant() {
        Long2LongHashMap offsets = distant;
        if (offsets == null) {
            var wanted = new LongHashSet();
            Parallel.map(parts.get(), part -> notFollowedByTheirChain(part.get()))
                    .forEach(wanted::addAll);
            offsets = new Long2LongHashMap(NOWHERE);
            Parallel.map(parts.get(), part -> offsetsOf(wanted, part.get())).forEach(offsets::putAll);
            distant = offsets;
        }
        return offsets;
    }

    private static LongHashSet notFollowedByTheirChain(Records record) {
        var cookies = new LongHashSet();
        long awaited = NO_COOKIE;
        while (record.next()) {
            if (awaited != NO_COOKIE && cookieOfChain(record) != awaited) {
                cookies.add(awaited);
            }
            awaited = record.isSample() ? record.sample().cookie() : NO_COOKIE;
        }
        cookies.add(awaited);
        return cookies;
    }

    private static Long2LongHashMap offsetsOf(LongHashSet cookies, Records record) {
        var offsets = new Long2LongHashMap(NOWHERE);
        while (record.next()) {
            long cookie = cookieOfChain(record);
            if (cookie != NO_COOKIE && cookies.contains(cookie)) {
                offsets.put(cookie, record.offset());
            }
        }
        return offsets;
    }
}
