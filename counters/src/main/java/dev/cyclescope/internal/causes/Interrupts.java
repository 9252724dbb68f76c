package dev.cyclescope.internal.causes;

import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Tracefs;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.internal.records.RecordCursor;
import dev.cyclescope.internal.records.SampleLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/// The kernel's interrupt tracepoints, which name and time what interrupts a thread. They need privileges.
final class Interrupts {
    private enum Source {
        LOCAL_TIMER("irq_vectors", "local_timer", "local timer", ""),
        RESCHEDULE("irq_vectors", "reschedule", "reschedule IPI", ""),
        CALL_FUNCTION("irq_vectors", "call_function", "function-call IPI", ""),
        CALL_FUNCTION_SINGLE("irq_vectors", "call_function_single", "function-call IPI", ""),
        DEVICE("irq", "irq_handler", "IRQ", "irq"),
        SOFTIRQ("irq", "softirq", "softirq", "vec"),
        // The kernel refuses to sample this one's exit, since a sample can itself raise irq_work.
        IRQ_WORK("irq_vectors", "irq_work", "irq_work IPI", "");

        final String system;
        final String stem;
        final String label;
        final String numberField;

        Source(String system, String stem, String label, String numberField) {
            this.system = system;
            this.stem = stem;
            this.label = label;
            this.numberField = numberField;
        }
    }

    /// In the order of the kernel's `softirq_to_name`.
    private static final List<String> SOFTIRQS =
            List.of("HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU");

    private static final int NO_NUMBER = -1;

    /// @param step what it does to the depth of nesting: 1 on entry, -1 on exit, and 0 for an entry with no exit
    private record Tracepoint(long id, Source source, int step, int numberOffset) {}

    private final Kernel kernel;
    private final List<Tracepoint> tracepoints = new ArrayList<>();
    private final Map<Long, String> names = new ConcurrentHashMap<>();
    private int depth;
    private long enteredAt;
    private long enteredSource;
    private long longestNanos;

    Interrupts(Kernel kernel) {
        this.kernel = kernel;
    }

    /// Opens the tracepoints that this kernel has, through `opener`, which returns the identifier of their samples.
    void open(Tracefs tracefs, ToLongFunction<EventAttr> opener) {
        for (Source source : Source.values()) {
            String entry = source.stem + "_entry";
            OptionalLong entryId = tracefs.id(source.system, entry);
            OptionalLong exitId = tracefs.id(source.system, source.stem + "_exit");
            if (entryId.isEmpty() || exitId.isEmpty()) {
                continue;
            }
            OptionalInt field = source.numberField.isEmpty()
                    ? OptionalInt.empty()
                    : tracefs.fieldOffset(source.system, entry, source.numberField);
            // The raw data follows its own 32-bit length.
            int numberOffset = field.isEmpty()
                    ? NO_NUMBER
                    : KernelRecords.LAYOUT.inSample(SampleLayout.RAW) + Integer.BYTES + field.getAsInt();
            boolean timed = source != Source.IRQ_WORK;
            if (timed) {
                tracepoints.add(new Tracepoint(opener.applyAsLong(attr(exitId, false)), source, -1, NO_NUMBER));
            }
            long id = opener.applyAsLong(attr(entryId, field.isPresent()));
            tracepoints.add(new Tracepoint(id, source, timed ? 1 : 0, numberOffset));
        }
    }

    private static EventAttr attr(OptionalLong tracepoint, boolean withData) {
        return new EventAttr(EventAttr.TYPE_TRACEPOINT, tracepoint.orElseThrow())
                .set(EventAttr.Field.SAMPLE_TYPE, withData ? SampleLayout.RAW : 0);
    }

    boolean areOpen() {
        return !tracepoints.isEmpty();
    }

    void beginIteration() {
        depth = 0;
        longestNanos = -1;
    }

    void note(long id, long time, RecordCursor sample, Row row) {
        for (int i = 0; i < tracepoints.size(); i++) {
            if (tracepoints.get(i).id == id) {
                note(tracepoints.get(i), time, sample, row);
            }
        }
    }

    /// An interrupt inside a softirq is timed as part of it.
    private void note(Tracepoint tracepoint, long time, RecordCursor sample, Row row) {
        if (tracepoint.step >= 0) {
            row.add(Sign.INTERRUPTS, tracepoint.source == Source.SOFTIRQ ? 0 : 1);
        }
        if (tracepoint.step >= 0 && depth == 0) {
            long number = tracepoint.numberOffset == NO_NUMBER ? 0 : sample.i32(tracepoint.numberOffset);
            enteredAt = time;
            enteredSource = number << Byte.SIZE | (tracepoint.source.ordinal() + 1);
        } else if (depth == 0) {
            return;
        }
        depth += tracepoint.step;
        if (depth == 0) {
            row.add(Sign.INTERRUPT_NANOS, time - enteredAt);
            if (time - enteredAt > longestNanos) {
                longestNanos = time - enteredAt;
                row.set(Sign.INTERRUPT_SOURCE, enteredSource);
            }
        }
    }

    /// For any thread.
    String name(long sign) {
        return names.computeIfAbsent(sign, _ -> {
            Source source = Source.values()[(int) (sign & 0xFF) - 1];
            int number = (int) (sign >> Byte.SIZE);
            return switch (source) {
                case DEVICE ->
                    ("IRQ " + number + " "
                                    + kernel.text("/sys/kernel/irq/" + number + "/actions")
                                            .orElse(""))
                            .strip();
                case SOFTIRQ -> (number < SOFTIRQS.size() ? SOFTIRQS.get(number) : "other") + " softirq";
                default -> source.label;
            };
        });
    }
}
