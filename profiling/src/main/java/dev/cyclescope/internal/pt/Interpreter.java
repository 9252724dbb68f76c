package dev.cyclescope.internal.pt;

import dev.cyclescope.flow.BranchKind;
import dev.cyclescope.flow.FlowEvent;
import dev.cyclescope.flow.FlowEvent.Cause;
import dev.cyclescope.flow.FlowEvent.Gap;
import dev.cyclescope.flow.FlowEvent.Notice;
import dev.cyclescope.flow.FlowEvent.Value;
import dev.cyclescope.flow.FlowSink;
import dev.cyclescope.flow.TracedThread;
import dev.cyclescope.pt.PacketKind;
import dev.cyclescope.pt.PtConfig;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/// Gives each packet its meaning, which depends on those before it, and drives the [Follower].
@SuppressWarnings("ReferenceEquality") // Threads and markers are compared as objects.
final class Interpreter {
    private enum State {
        /// Branches are not being traced.
        OFF,
        ON,
        /// After an overflow that began while off; the next packets tell whether we still are.
        UNSURE,
        /// Branches are being traced, but we do not know where.
        LOST
    }

    private static final int TSX_LEAF = 1;
    private static final int IN_TRANSACTION = 1;
    private static final int ABORTED = 2;
    private static final int[] BITNESS = {16, 64, 32, 64};
    private static final Notice MODE_CHANGE = new Notice("mode", 0, 0);

    final Sprinter place;

    private final Follower follower;
    private final PacketReader packet;
    private final @Nullable TraceClock clock;
    private final TraceBuffer buffer;
    private final Graphs graphs;
    private final PtConfig config;
    private final Log log;

    private State state = State.OFF;
    private TracedThread thread;
    private int bitness = 64;
    private int comingBitness = 64;
    private boolean inHeader;
    private OptionalLong headerIp = OptionalLong.empty();
    /// An event that the next FUP gives the place of.
    private @Nullable FlowEvent unplaced;
    /// The kind of a transfer whose FUP has come, and whose target has not.
    private @Nullable BranchKind interruption;

    private boolean aborting;
    /// Whether no packet has confirmed that tracing is on since a PSB+ or an overflow said so.
    private boolean unconfirmed;

    private boolean defersTips;
    /// Another thread has changed the mappings. We follow at the next address that a packet gives.
    private boolean codeHasChanged;
    /// PIPs since we last moved. Any later packet leads past their writes to CR3; if none comes, they do themselves.
    private int pagingChanges;

    Interpreter(
            PacketReader packet,
            @Nullable TraceClock clock,
            TraceBuffer buffer,
            PtConfig config,
            Graphs graphs,
            Log log) {
        this.packet = packet;
        this.clock = clock;
        this.buffer = buffer;
        this.config = config;
        this.graphs = graphs;
        this.log = log;
        thread = buffer.threads().at(FlowSink.NO_TIME);
        place = new Sprinter(graphs.of(thread.code(), bitness), packet, log, clock, config);
        follower = new Follower(place, log);
    }

    /// Whether a TNT or a TIP would mean just what it says.
    boolean isPlain() {
        return state == State.ON
                && !inHeader
                && !unconfirmed
                && !codeHasChanged
                && pagingChanges == 0
                && unplaced == null
                && interruption == null
                && follower.deferred == Follower.NO_OUTCOMES;
    }

    boolean isInHeader() {
        return inHeader;
    }

    void interpret() {
        PacketKind kind = packet.kind();
        place.lastIp = packet.updateIp(place.lastIp);
        switch (kind) {
            case PAD, TMA, CYC, BBP, BIP -> {}
            case TSC, MTC -> noticeChanges();
            case TNT_8, TNT_64 -> outcomes(packet.outcomes());
            case TIP -> tip();
            case TIP_PGE -> enable();
            case TIP_PGD -> disable();
            case FUP -> fup();
            case MODE -> mode((int) packet.payload());
            case PSB -> startHeader();
            case PSBEND -> endHeader();
            case OVF -> overflow();
            case BAD -> gap(Cause.CORRUPT, 0);
            case PTW -> event(new Value(packet.payload(), packet.detail(), 0));
            case CFE, EVD -> event(new Notice(kind.word() + "_" + packet.detail(), packet.payload(), 0));
            case PIP, VMCS, CBR -> {
                if (!inHeader) {
                    pagingChanges += kind == PacketKind.PIP && state == State.ON ? 1 : 0;
                    log.addNote(new Notice(kind.word(), packet.payload(), 0));
                }
            }
            case STOP, MNT, EXSTOP, MWAIT, PWRE, PWRX, TRIG, BEP -> event(new Notice(kind.word(), packet.payload(), 0));
        }
    }

    void outcomes(long outcomes) {
        if (startFlowPacket()) {
            check(
                    (interruption == null && follower.deferred == Follower.NO_OUTCOMES)
                            ? follower.outcomes(outcomes)
                            : follower.fail(Cause.MISMATCH));
        }
    }

    /// For packets that only tracing makes. Returns whether we know where we are.
    private boolean startFlowPacket() {
        settle();
        if (inHeader || state == State.OFF) {
            gap(Cause.MISMATCH, 0);
        }
        unconfirmed = false;
        pagingChanges = 0;
        state = state == State.UNSURE ? State.LOST : state;
        return state == State.ON;
    }

    private void tip() {
        boolean safe = !defersTips || interruption != null;
        boolean inUserMode = place.ip >= 0;
        if (startFlowPacket() && check(packet.detail() != 0 || follower.fail(Cause.MISMATCH))) {
            if (interruption != null) {
                log.addNote(new Log.Transfer(interruption, place.ip, place.lastIp));
                arrive();
            } else if (check(follower.tip())) {
                long waiting = follower.deferred;
                defersTips |= waiting != Follower.NO_OUTCOMES;
                // No thread is switched while it stays in user mode, whatever the estimated time suggests.
                arrive(inUserMode && place.lastIp >= 0 && threadNow().tid() != thread.tid() ? thread : threadNow());
                check(follower.outcomes(waiting));
            }
        }
        // A deferred TIP is no place to resume: some of the outcomes before it came after its branch.
        if (state == State.LOST && safe && packet.detail() != 0) {
            resume();
        }
        interruption = null;
    }

    private void arrive() {
        arrive(threadNow());
    }

    private void arrive(TracedThread now) {
        bitness = comingBitness;
        pagingChanges = 0;
        place.ip = place.lastIp;
        follower.deferred = Follower.NO_OUTCOMES;
        interruption = null;
        updateContext(now);
    }

    private void resume() {
        arrive();
        if (follower.isAtCode()) {
            begin();
        }
    }

    private void begin() {
        state = State.ON;
        log.addNote(new Log.Transfer(BranchKind.BEGIN, 0, place.ip));
    }

    private void enable() {
        settle();
        boolean repeated = state == State.ON && unconfirmed && place.ip == place.lastIp; // BDM70
        if (inHeader || packet.detail() == 0 || (state == State.ON && !unconfirmed)) {
            gap(Cause.MISMATCH, 0);
        }
        unconfirmed = false;
        if (packet.detail() != 0) {
            state = repeated ? state : State.OFF;
            arrive();
            if (state != State.ON) {
                begin();
            }
        }
    }

    private void disable() {
        long target = packet.detail() == 0 ? 0 : place.lastIp;
        if (startFlowPacket()) {
            if (interruption == BranchKind.ABORT) {
                log.addNote(new Log.Transfer(BranchKind.ABORT, place.ip, target));
            } else if (interruption == null) {
                check(
                        follower.deferred == Follower.NO_OUTCOMES
                                ? follower.leave(target, Erratum.SKL014.affects(config))
                                : follower.fail(Cause.MISMATCH));
            } else if (target == 0 && Erratum.SKD022.affects(config)) {
                follower.passVmEntry();
            }
        }
        log.addNote(new Log.Transfer(BranchKind.END, state == State.ON ? place.ip : 0, 0));
        state = State.OFF;
        interruption = null;
    }

    private void fup() {
        FlowEvent event = unplaced;
        if (packet.detail() == 0) {
            settle();
        } else if (inHeader) {
            headerIp = OptionalLong.of(place.lastIp);
        } else if (state == State.UNSURE && (event == null || event == MODE_CHANGE) && !aborting) {
            unplaced = null;
            arrive();
            begin();
            unconfirmed = true;
        } else if (event != null) {
            unplaced = null;
            reach(false);
            locate(event, place.lastIp);
        } else {
            interrupt();
        }
    }

    /// Goes to the FUP's address, which is also a safe place to resume at unless control is about to leave it.
    private void reach(boolean leaving) {
        pagingChanges = 0;
        if (state == State.ON) {
            check(
                    (interruption == null && follower.deferred == Follower.NO_OUTCOMES)
                            ? follower.walkTo(place.lastIp)
                            : follower.fail(Cause.MISMATCH));
        }
        if (state == State.LOST && !leaving) {
            resume();
        }
    }

    private void interrupt() {
        if (aborting && state == State.ON && Erratum.BDM64.affects(config) && !follower.canWalkTo(place.lastIp)) {
            place.ip = place.lastIp;
        }
        boolean aborted = aborting;
        reach(true);
        if (aborted) {
            log.addNote(new Notice("tsx_abort", 0, place.lastIp));
        }
        interruption = state == State.OFF ? null : aborted ? BranchKind.ABORT : BranchKind.INTERRUPT;
        aborting = false;
    }

    private void mode(int bits) {
        if (packet.detail() != TSX_LEAF) {
            comingBitness = BITNESS[bits & 3];
            unplaced = inHeader || interruption != null || unplaced != null ? unplaced : MODE_CHANGE;
        } else if (!inHeader) {
            settle();
            aborting = (bits & ABORTED) != 0;
            if (!aborting) {
                state = state == State.UNSURE ? State.LOST : state;
                unplaced = new Notice((bits & IN_TRANSACTION) != 0 ? "tsx_begin" : "tsx_commit", 0, 0);
            }
        }
    }

    private void event(FlowEvent event) {
        if (packet.expectsFup()) {
            settle();
            unplaced = event;
        } else {
            locate(event, 0);
        }
    }

    /// Logs what was waiting for a FUP that has not come.
    private void settle() {
        if (unplaced != null && unplaced != MODE_CHANGE) {
            log.addNote(unplaced);
        }
        if (aborting) {
            log.addNote(new Notice("tsx_abort", 0, 0));
        }
        unplaced = null;
        aborting = false;
    }

    private void locate(FlowEvent event, long ip) {
        if (event instanceof Value value) {
            pagingChanges = 0;
            long passed = state == State.ON ? follower.passPtwrite() : 0;
            check(passed != 0 || state != State.ON);
            log.addNote(new Value(value.payload(), value.sizeBytes(), ip != 0 ? ip : passed));
        } else if (event instanceof Notice notice) {
            log.addNote(new Notice(notice.name(), event == MODE_CHANGE ? comingBitness : notice.payload(), ip));
        }
    }

    private void startHeader() {
        settle();
        if (inHeader || (state == State.ON && interruption != null)) {
            gap(Cause.MISMATCH, 0);
        }
        inHeader = true;
        headerIp = OptionalLong.empty();
        interruption = null;
    }

    /// After this, all state comes from the PSB+ alone, so another thread can start there.
    private void endHeader() {
        if (!inHeader) {
            gap(Cause.MISMATCH, 0);
            return;
        }
        inHeader = false;
        if (headerIp.isEmpty()) {
            if (state != State.OFF) {
                check(state != State.ON || unconfirmed || follower.fail(Cause.MISMATCH));
                log.addNote(new Log.Transfer(BranchKind.END, 0, 0));
            }
            state = State.OFF;
            updateContext(threadNow());
        } else {
            place.lastIp = headerIp.getAsLong();
            reach(true);
            check(state != State.ON || unconfirmed || comingBitness == bitness || follower.fail(Cause.MISMATCH));
            arrive();
            if (state != State.ON) {
                begin();
            }
        }
        unconfirmed = true;
        place.forgetCalls();
    }

    private void overflow() {
        settle();
        gap(Cause.OVERFLOW, state == State.ON ? place.ip : 0);
        state = State.UNSURE;
    }

    private boolean check(boolean followed) {
        if (!followed) {
            gap(follower.failure, follower.failureIp);
        }
        return followed;
    }

    void gap(Cause cause, long ip) {
        log.addNote(new Gap(cause, packet.offset(), ip));
        state = State.LOST;
        inHeader = aborting = false;
        pagingChanges = 0;
        unplaced = null;
        interruption = null;
        follower.deferred = Follower.NO_OUTCOMES;
        place.forgetCalls();
    }

    /// Threads and mappings change with nothing in the trace to show it but the time.
    private void noticeChanges() {
        if (!isPlain() || !buffer.threads().dependOnTime()) {
            return;
        }
        if (place.ip < 0) {
            updateContext(threadNow());
        } else {
            TracedThread now = threadNow();
            codeHasChanged = now.tid() == thread.tid() && now.code() != thread.code();
        }
    }

    private TracedThread threadNow() {
        return clock != null && clock.hasTsc()
                ? buffer.threads().at(buffer.scale().time(clock.tsc()))
                : thread;
    }

    private void updateContext(TracedThread now) {
        codeHasChanged = false;
        if (now == thread && bitness == place.graph.bitness) {
            return;
        }
        boolean switching = state == State.ON && now.tid() != thread.tid();
        if (switching) {
            log.addNote(new Log.Transfer(BranchKind.END, place.ip, 0));
        }
        thread = now;
        logContext();
        if (switching) {
            begin();
        }
    }

    void endOfTrace() {
        settle();
        boolean free = !inHeader && interruption == null && follower.deferred == Follower.NO_OUTCOMES;
        for (int left = pagingChanges; left > 0 && free && state == State.ON; left--) {
            check(follower.passCr3Write());
        }
        if (state == State.ON) {
            log.addNote(new Log.Transfer(BranchKind.END, place.ip, 0));
        }
    }

    void logContext() {
        place.graph = graphs.of(thread.code(), bitness);
        log.addNote(new Log.Context(thread, place.graph));
    }
}
