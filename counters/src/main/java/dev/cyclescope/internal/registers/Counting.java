package dev.cyclescope.internal.registers;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.Units;
import dev.cyclescope.counters.Count;
import dev.cyclescope.registers.Register;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Counters that are running, and their totals in 64 bits. A thread reads them often enough to see every wrap.
public final class Counting implements AutoCloseable {
    /// Leaves room for a thread that wakes late.
    private static final int POLLS_PER_WRAP = 8;

    /// @param nanos the time for which it has counted
    public record Total(Bank.Slot slot, Count count, long nanos) {}

    /// One counter's progress.
    private static final class Tracked {
        final Bank.Slot slot;
        final long mask;
        final long wrapNanos;
        long raw;
        long total;
        long startNanos;
        long readNanos = System.nanoTime();

        @Nullable
        String lost;

        Tracked(Bank.Slot slot, double mostPerSecond) {
            this.slot = slot;
            this.mask = -1L >>> (Long.SIZE - slot.placement().widthBits());
            this.wrapNanos =
                    (long) Math.scalb(1e9 / mostPerSecond, slot.placement().widthBits());
        }

        void advance(long value, long now) {
            if (now - readNanos > wrapNanos) {
                lose("it went unread for " + Units.duration((double) (now - readNanos))
                        + ", and may have wrapped unseen");
            }
            total += (value - raw) & mask;
            raw = value;
            readNanos = now;
        }

        void lose(String reason) {
            lost = lost == null ? reason : lost;
        }
    }

    private record Running(Optional<Register> gate, List<Tracked> counters) {}

    private final Change change;
    private final List<Running> banks = new ArrayList<>();
    private final List<String> notes;
    private final Thread poller;
    private volatile boolean closed;

    public Counting(Setup setup) {
        change = setup.begin("direct count");
        try {
            List<Bank> planned = setup.plan(change);
            setup.apply(change, planned);
            for (Bank bank : planned) {
                banks.add(new Running(
                        bank.gate(),
                        bank.slots().stream()
                                .map(slot -> new Tracked(slot, bank.mostPerSecond()))
                                .toList()));
            }
            notes = setup.notes(change);
            restart();
            long periodNanos =
                    counters().mapToLong(counter -> counter.wrapNanos).min().orElseThrow() / POLLS_PER_WRAP;
            poller = Thread.ofPlatform().daemon().name("cyclescope-poll").start(() -> pollEvery(periodNanos));
        } catch (RuntimeException | Error failure) {
            change.close();
            throw failure;
        }
    }

    private Stream<Tracked> counters() {
        return banks.stream().flatMap(bank -> bank.counters.stream());
    }

    /// In the order of [#read].
    public List<Bank.Slot> slots() {
        return counters().map(counter -> counter.slot).toList();
    }

    public List<String> notes() {
        return notes;
    }

    /// Counts from now on.
    public synchronized void restart() {
        banks.forEach(this::poll);
        counters().forEach(counter -> {
            counter.total = 0;
            counter.startNanos = counter.readNanos;
        });
    }

    public synchronized List<Total> read() {
        if (closed) {
            throw new IllegalStateException("the counters are closed");
        }
        pollAll();
        return counters()
                .map(it -> new Total(
                        it.slot,
                        it.lost == null ? new Count.Counted(it.total) : new Count.Missing(it.lost),
                        it.readNanos - it.startNanos))
                .toList();
    }

    private void pollEvery(long nanos) {
        for (LockSupport.parkNanos(nanos); !closed; LockSupport.parkNanos(nanos)) {
            pollAll();
        }
    }

    private synchronized void pollAll() {
        for (Running bank : banks) {
            try {
                poll(bank);
            } catch (CyclescopeException failure) {
                bank.counters.forEach(counter -> counter.lose("a register failed: " + failure.getMessage()));
            }
        }
    }

    /// Only our own counters are frozen, and no longer one that has been taken from us.
    private void poll(Running bank) {
        List<Tracked> ours =
                bank.counters.stream().filter(counter -> counter.lost == null).toList();
        long bits = ours.stream().mapToLong(counter -> counter.slot.gateBit()).sum();
        Optional<Register> gate = bank.gate.filter(_ -> bits != 0);
        long[] values = new long[ours.size()];
        gate.ifPresent(register -> change.apply(List.of(new Step("", new Setting(register, bits, 0)))));
        try {
            for (int i = 0; i < values.length; i++) {
                values[i] = value(ours.get(i).slot.placement().register());
            }
        } finally {
            gate.ifPresent(register -> change.apply(List.of(new Step("", new Setting(register, bits, bits)))));
        }
        long now = System.nanoTime();
        for (int i = 0; i < values.length; i++) {
            Tracked counter = ours.get(i);
            counter.advance(values[i], now);
            if (!counter.slot.controls().stream().allMatch(control -> control.holds(change))) {
                counter.lose("perf or another program took "
                        + counter.slot.placement().counter() + " of "
                        + counter.slot.placement().place());
            }
        }
    }

    /// A PCI counter takes two reads, between which the low half may carry into the high one.
    private long value(Register count) {
        if (!(count instanceof Register.OfPci)) {
            return change.read(count);
        }
        Register upper = count.at(count.address() + Integer.BYTES);
        long high = change.read(upper);
        while (true) {
            long low = change.read(count);
            long again = change.read(upper);
            if (again == high) {
                return high << Integer.SIZE | low;
            }
            high = again;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        LockSupport.unpark(poller);
        change.close();
    }
}
