package dev.cyclescope.internal.counting;

import dev.cyclescope.events.Event;
import dev.cyclescope.internal.events.Attributes;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.ThreadUsage;
import dev.cyclescope.internal.records.EventAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;

/// A thread's events that need no hardware counter, and so are never multiplexed, but take a system call to read.
final class SoftwareEvents implements AutoCloseable {
    private final Group group;
    private final MemorySegment usage = Arena.ofAuto().allocate(ThreadUsage.BYTES, Long.BYTES);
    private int[] switchPositions = {};

    SoftwareEvents(Kernel kernel) {
        this.group = new Group(kernel);
    }

    void add(Event event, int position, boolean kernelPermitted) {
        for (Event.Encoding encoding : event.encodings()) {
            EventAttr attr = Attributes.of(event, encoding, kernelPermitted);
            // The scheduler's events happen in the kernel: with it excluded they would open, and always count 0.
            boolean blind = Attributes.isSchedulers(encoding) && attr.has(EventAttr.Flag.EXCLUDE_KERNEL);
            if (blind && encoding.config() == EventAttr.SW_CONTEXT_SWITCHES) {
                switchPositions = IntStream.concat(Arrays.stream(switchPositions), IntStream.of(position))
                        .toArray();
            } else if (blind) {
                group.add(event.name(), attr.userOnly(false), position);
            } else {
                group.add(event.name(), attr, position);
            }
        }
    }

    void start() {
        group.enable();
    }

    void read(long[] counts) {
        Arrays.fill(counts, 0);
        if (group.size() > 0) {
            group.readInto(counts);
        }
        for (int position : switchPositions) {
            counts[position] = ThreadUsage.contextSwitches(usage.address());
        }
    }

    @Override
    public void close() {
        group.close();
    }
}
