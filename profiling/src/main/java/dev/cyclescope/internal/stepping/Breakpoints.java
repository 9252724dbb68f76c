package dev.cyclescope.internal.stepping;

import dev.cyclescope.internal.linux.Errno;
import dev.cyclescope.internal.linux.Ptrace;
import dev.cyclescope.internal.linux.SystemCallException;
import java.util.Arrays;
import java.util.function.LongPredicate;

/// One thread's debug registers. Writing one costs a system call, so each stays as it is while it does no harm.
final class Breakpoints {
    static final int MOST = 4;

    private static final int CONTROL = 7;
    /// No code is at this address.
    private static final long PARKED = 0;

    private final Ptrace ptrace;
    private final int tid;
    private final long[] addresses;

    /// Takes as many as are free, up to `wanted`: another debugger or perf may hold some, and an emulator has none.
    Breakpoints(Ptrace ptrace, int tid, int wanted) {
        this.ptrace = ptrace;
        this.tid = tid;
        int count = 0;
        try {
            for (long control = 1; count < wanted; control = (control << 2) | 1, count++) {
                ptrace.setDebugRegister(tid, count, PARKED);
                ptrace.setDebugRegister(tid, CONTROL, control);
            }
        } catch (SystemCallException refused) {
            if (refused.errno() == Errno.ESRCH) {
                throw refused;
            }
        }
        addresses = new long[count];
    }

    int count() {
        return addresses.length;
    }

    boolean isOn(long address) {
        return indexOf(addresses, addresses.length, address) >= 0;
    }

    /// @param inTheWay whether an earlier breakpoint that is not wanted could be hit
    void set(long[] wanted, int count, LongPredicate inTheWay) {
        for (int i = 0; i < count; i++) {
            if (!isOn(wanted[i])) {
                put(spareSlot(wanted, count, inTheWay), wanted[i]);
            }
        }
        for (int slot = 0; slot < addresses.length; slot++) {
            if (addresses[slot] != PARKED
                    && indexOf(wanted, count, addresses[slot]) < 0
                    && inTheWay.test(addresses[slot])) {
                put(slot, PARKED);
            }
        }
    }

    private int spareSlot(long[] wanted, int count, LongPredicate inTheWay) {
        int spare = -1;
        for (int slot = 0; slot < addresses.length; slot++) {
            if (indexOf(wanted, count, addresses[slot]) < 0 && (spare < 0 || inTheWay.test(addresses[slot]))) {
                spare = slot;
            }
        }
        return spare;
    }

    private void put(int slot, long address) {
        ptrace.setDebugRegister(tid, slot, address);
        addresses[slot] = address;
    }

    private static int indexOf(long[] values, int count, long value) {
        int index = count - 1;
        while (index >= 0 && values[index] != value) {
            index--;
        }
        return index;
    }

    /// Detaching does not do this.
    void turnOff() {
        if (addresses.length > 0) {
            ptrace.setDebugRegister(tid, CONTROL, 0);
            Arrays.fill(addresses, PARKED);
        }
    }
}
