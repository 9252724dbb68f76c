package dev.cyclescope.tracing;

import dev.cyclescope.CyclescopeException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/// How to trace. An option that only some mechanisms have rules out the others.
///
/// ```java
/// var options = new TraceOptions().snapshot().ptwrite().timing(TraceOptions.Timing.CYCLES);
/// ```
public final class TraceOptions {
    /// How closely Intel PT tells the time. Each level includes those before it, and makes the trace larger.
    public enum Timing {
        /// Threads cannot then be told apart on one CPU, so new ones are not followed.
        NONE,
        /// The time stamp counter, wherever tracing starts and at each sync point.
        TSC,
        /// A tick of the crystal clock, some 300 ns apart.
        MTC,
        /// The core's cycles, with nearly every packet.
        CYCLES
    }

    private static final long LARGEST_BUFFER_BYTES = 1L << 30;

    final Set<TraceMechanism> candidates = EnumSet.allOf(TraceMechanism.class);
    final List<String> filters = new ArrayList<>();
    long bufferBytes;
    boolean snapshot;
    boolean kernel;
    Optional<Timing> timing = Optional.empty();
    OptionalInt mtcPeriod = OptionalInt.empty();
    OptionalInt cycleThreshold = OptionalInt.empty();
    OptionalInt psbPeriod = OptionalInt.empty();
    boolean compressReturns = true;
    boolean branches = true;
    boolean ptwrite;
    boolean ptwriteAddresses;
    Optional<String> function = Optional.empty();
    long maxBranches = Long.MAX_VALUE;
    boolean jvmNames = true;
    int debugRegisters = 4;

    private String narrowedBy = "";

    private TraceOptions needs(String what, TraceMechanism first, TraceMechanism... others) {
        Set<TraceMechanism> able = EnumSet.of(first, others);
        String need = what + " " + able.stream().map(TraceMechanism::title).collect(Collectors.joining(" or "));
        if (able.stream().noneMatch(candidates::contains)) {
            throw new CyclescopeException(need + ", but " + narrowedBy);
        }
        narrowedBy = candidates.retainAll(able) ? need : narrowedBy;
        return this;
    }

    private TraceOptions ofPt(String what) {
        return needs(what + " needs", TraceMechanism.PT);
    }

    /// The default is the cheapest that works.
    public TraceOptions with(TraceMechanism mechanism) {
        return needs("the choice was", mechanism);
    }

    /// For each CPU or thread. It is rounded up to a power of two, and halved until the locked-memory limits allow it.
    public TraceOptions bufferBytes(long bytes) {
        if (bytes < 1 || bytes > LARGEST_BUFFER_BYTES) {
            throw new CyclescopeException("a trace buffer can have up to 1 GiB, not " + bytes + " bytes");
        }
        bufferBytes = Long.highestOneBit(2 * bytes - 1);
        return this;
    }

    /// Keeps only the latest trace, and saves it at [Tracer#snapshot] and at the end.
    public TraceOptions snapshot() {
        snapshot = true;
        return ofPt("a snapshot");
    }

    public TraceOptions includeKernel() {
        kernel = true;
        return needs("tracing the kernel needs", TraceMechanism.PT, TraceMechanism.BTS);
    }

    /// The default is [Timing#MTC], or [Timing#TSC] on a processor without it.
    public TraceOptions timing(Timing detail) {
        timing = Optional.of(detail);
        return ofPt("timing");
    }

    /// A tick is recorded every 2^`exponent` cycles of the crystal clock.
    public TraceOptions mtcPeriod(int exponent) {
        mtcPeriod = OptionalInt.of(exponent);
        return ofPt("an MTC period");
    }

    /// Cycles are recorded at least 2^(`exponent` - 1) apart. It implies [Timing#CYCLES].
    public TraceOptions cycleThreshold(int exponent) {
        cycleThreshold = OptionalInt.of(exponent);
        return ofPt("a cycle threshold");
    }

    /// Decoding can start every 2^(`exponent` + 11) bytes.
    public TraceOptions psbPeriod(int exponent) {
        psbPeriod = OptionalInt.of(exponent);
        return ofPt("a PSB period");
    }

    /// Records the target of every return, in place of one bit.
    public TraceOptions noReturnCompression() {
        compressReturns = false;
        return ofPt("turning return compression off");
    }

    /// Leaves only times and values.
    public TraceOptions noBranches() {
        branches = false;
        return ofPt("leaving branches out");
    }

    /// Records the values of PTWRITE instructions.
    public TraceOptions ptwrite() {
        ptwrite = true;
        return ofPt("PTWRITE");
    }

    /// Records the address of each PTWRITE with its value.
    public TraceOptions ptwriteAddresses() {
        ptwriteAddresses = true;
        return ptwrite();
    }

    /// Traces only some code, and not what that calls. Each call adds a range.
    ///
    /// @param filter `[filter|stop] SYMBOL|0xSTART/0xSIZE [@FILE]`, where `stop` ends the trace on reaching
    ///     the range
    public TraceOptions filter(String filter) {
        filters.add(filter);
        return ofPt("an address filter");
    }

    /// Traces only the calls of this function, with all that they call. The rest runs at full speed.
    public TraceOptions function(String name) {
        if (name.isBlank()) {
            throw new CyclescopeException("the function's name is empty");
        }
        function = Optional.of(name.strip());
        return needs("following one function needs", TraceMechanism.STEP);
    }

    /// Lets the target go once so many jumps, calls and returns have been taken.
    public TraceOptions maxBranches(long count) {
        if (count < 1) {
            throw new CyclescopeException("the most branches to trace must be at least 1, not " + count);
        }
        maxBranches = count;
        return needs("a limit on branches needs", TraceMechanism.STEP);
    }

    /// Passes no options to JVMs, and asks none for the names of its compiled code.
    public TraceOptions leaveJvmsAlone() {
        jvmNames = false;
        return this;
    }
}
