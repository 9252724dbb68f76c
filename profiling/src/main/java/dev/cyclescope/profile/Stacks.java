package dev.cyclescope.profile;

import dev.cyclescope.perfdata.Records;
import dev.cyclescope.perfdata.Sample;
import dev.cyclescope.perfdata.SampleField;
import dev.cyclescope.symbols.AddressCache;
import dev.cyclescope.symbols.AddressSpace;
import dev.cyclescope.symbols.Location;
import dev.cyclescope.symbols.ThreadView;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Finds the node of each sample in one profile.
///
/// A thread's consecutive call chains mostly share their outer frames, so only what differs is looked up.
final class Stacks {
    private static final Frame OUTSIDE = new Frame(Location.UNKNOWN, "[guest]");

    /// A thread's latest chain, outermost first, with the node that each entry led to.
    private static final class Trail {
        @Nullable
        ThreadView thread;

        int cpu;
        int root;
        long[] addresses = new long[0];
        int[] nodes = new int[0];
        int length;
        long since;
        long until;
    }

    final Profile profile;
    private final ReportOptions options;
    private final boolean byCpu;
    private final AddressCache frames;
    private final long[] chain;
    private @Nullable Trail[] trails = new Trail[16];

    /// @param chain scratch space for a call chain
    Stacks(Profile profile, ReportOptions options, long[] chain) {
        this.profile = profile;
        this.options = options;
        this.byCpu = options.byCpu();
        this.chain = chain;
        this.frames = new AddressCache(location -> profile.frame(Frame.of(location)));
    }

    int nodeOf(Records record, ThreadView thread) {
        Trail trail = trail(record, thread);
        if (record.outsideHost()) {
            return profile.child(trail.root, profile.frame(OUTSIDE));
        }
        Sample sample = record.sample();
        long time = record.time();
        int node = options.callChains() ? follow(trail, thread.space(), time, callChain(record, sample)) : trail.root;
        if (!record.event().has(SampleField.IP) && node != trail.root) {
            return node;
        }
        // A chain begins with the sample's own function, unless a precise address differs from the interrupt's.
        int leaf = frames.get(thread.space(), record.event().has(SampleField.IP) ? sample.ip() : 0, time);
        return node != trail.root && profile.number(node) == leaf ? node : profile.child(node, leaf);
    }

    private Trail trail(Records record, ThreadView thread) {
        if (thread.index() >= trails.length) {
            trails = Arrays.copyOf(trails, 2 * thread.index());
        }
        Trail trail = trails[thread.index()];
        if (trail == null) {
            trail = new Trail();
            trails[thread.index()] = trail;
        }
        int cpu = byCpu ? record.cpu() : Records.ABSENT;
        if (trail.thread != thread || trail.cpu != cpu) {
            trail.thread = thread;
            trail.cpu = cpu;
            trail.root =
                    profile.root(new Origin(thread.comm(), record.pid(), record.tid(), cpu).keeping(options.keys()));
            trail.length = 0;
        }
        return trail;
    }

    /// With LBR call stacks, the calls that the hardware saw take the place of the user's frames.
    private int callChain(Records record, Sample sample) {
        int length = sample.callChain(chain);
        if (sample.branchCount() > 0 && record.event().branchesAreCallStack()) {
            int user = 0;
            while (user < length && chain[user] != Sample.CONTEXT_USER) {
                user++;
            }
            length = user;
            chain[length++] = sample.branchTo(0);
            for (int call = 0; call < sample.branchCount(); call++) {
                chain[length++] = sample.branchFrom(call);
            }
        }
        return length;
    }

    private int follow(Trail trail, AddressSpace space, long time, int length) {
        if (length > trail.addresses.length) {
            trail.addresses = Arrays.copyOf(trail.addresses, 2 * length);
            trail.nodes = Arrays.copyOf(trail.nodes, 2 * length);
        }
        int most = time >= trail.since && time < trail.until ? Math.min(trail.length, length) : 0;
        int depth = 0;
        while (depth < most && trail.addresses[depth] == chain[length - 1 - depth]) {
            depth++;
        }
        if (depth == 0) {
            trail.since = 0;
            trail.until = Long.MAX_VALUE;
        }
        int node = depth == 0 ? trail.root : trail.nodes[depth - 1];
        for (; depth < length; depth++) {
            long address = chain[length - 1 - depth];
            if (!Sample.isContext(address)) {
                node = profile.child(node, frames.get(space, address, time));
                trail.since = Math.max(trail.since, frames.since());
                trail.until = Math.min(trail.until, frames.until());
            }
            trail.addresses[depth] = address;
            trail.nodes[depth] = node;
        }
        trail.length = length;
        return node;
    }
}
