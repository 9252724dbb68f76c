package dev.cyclescope.profile;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/// A call tree with any number of metrics at each node. Samples and traces both fill one.
///
/// ```java
/// var profile = new Profile("cycles", List.of(Metric.count("samples")), 0);
/// int main = profile.child(profile.root(origin), profile.frame(new Frame("main", "a.out")));
/// profile.add(main, 0, 1);
/// ```
/// Nodes are numbers, each above its parent's. A root stands for an [Origin] and takes no values. It is for one
/// thread: let each fill its own, and [#merge] them.
public final class Profile {
    /// The parent of a root.
    public static final int NONE = -1;

    private final String title;
    private final List<Metric> metrics;
    private final int weight;
    private final int width;
    private final Numbering<Frame> frames = new Numbering<>();
    private final Numbering<Origin> origins = new Numbering<>();
    /// For each node, its parent above its frame's or its origin's number.
    private long[] keys = new long[256];
    /// Most nodes have one child, made right after them, so following this costs no cache miss. 0 for none.
    private int[] firstChild = new int[keys.length];
    /// An open hash table of the other nodes by key, each stored plus one.
    private int[] slots = new int[512];

    /// For each frame, the parent plus one above the node that was last asked for, which is often asked for again.
    private long[] latest = new long[256];

    private long[] values;
    private int size;
    private int hashedNodes;

    /// @param metrics the first is the one that is shown as a count, and exported unless another is chosen
    /// @param weight the index of the metric that rows are ordered by, and that percentages are of
    public Profile(String title, List<Metric> metrics, int weight) {
        this.title = title;
        this.metrics = List.copyOf(metrics);
        this.weight = Objects.checkIndex(weight, metrics.size());
        this.width = metrics.size();
        this.values = new long[keys.length * width];
    }

    public String title() {
        return title;
    }

    public List<Metric> metrics() {
        return metrics;
    }

    public int weight() {
        return weight;
    }

    /// The number of a frame in this profile.
    public int frame(Frame frame) {
        return frames.of(frame);
    }

    public int root(Origin origin) {
        return child(NONE, origins.of(origin));
    }

    /// The node for a call from `parent` to a frame, made if it is new.
    public int child(int parent, int frame) {
        long key = ((long) parent << 32) | frame;
        if (parent == NONE) {
            return hashed(key);
        }
        if (frame >= latest.length) {
            latest = Arrays.copyOf(latest, 2 * frame);
        }
        if (latest[frame] >> 32 != parent + 1L) {
            latest[frame] = ((parent + 1L) << 32) | find(parent, key);
        }
        return (int) latest[frame];
    }

    private int find(int parent, long key) {
        int first = firstChild[parent];
        if (first == 0) {
            first = append(key);
            firstChild[parent] = first;
        }
        return keys[first] == key ? first : hashed(key);
    }

    private int hashed(long key) {
        int slot = slotOf(key);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        slots[slot] = append(key) + 1;
        if (2 * ++hashedNodes > slots.length) {
            int[] old = slots;
            slots = new int[2 * old.length];
            for (int entry : old) {
                if (entry != 0) {
                    slots[slotOf(keys[entry - 1])] = entry;
                }
            }
        }
        return size - 1;
    }

    private int slotOf(long key) {
        int mask = slots.length - 1;
        int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> 33) & mask;
        while (slots[slot] != 0 && keys[slots[slot] - 1] != key) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private int append(long key) {
        if (size == keys.length) {
            int room = size + size / 2;
            keys = Arrays.copyOf(keys, room);
            firstChild = Arrays.copyOf(firstChild, room);
            values = Arrays.copyOf(values, Math.multiplyExact(room, width));
        }
        keys[size] = key;
        return size++;
    }

    /// Adds to what happened in a node's own code.
    public void add(int node, int metric, long value) {
        values[node * width + metric] += value;
    }

    /// The number of nodes.
    public int size() {
        return size;
    }

    public int parent(int node) {
        return (int) (keys[node] >> 32);
    }

    /// An index into [#frames], or for a root into [#origins].
    public int number(int node) {
        return (int) keys[node];
    }

    public List<Frame> frames() {
        return Collections.unmodifiableList(frames.values());
    }

    public List<Origin> origins() {
        return Collections.unmodifiableList(origins.values());
    }

    public long self(int node, int metric) {
        return values[node * width + metric];
    }

    public long sum(int metric) {
        long sum = 0;
        for (int node = 0; node < size; node++) {
            sum += self(node, metric);
        }
        return sum;
    }

    /// For each node and then each metric, its own value with those of all below it.
    long[] totals() {
        long[] totals = Arrays.copyOf(values, size * width);
        for (int node = size - 1; node >= 0; node--) {
            int parent = parent(node);
            for (int metric = 0; parent != NONE && metric < width; metric++) {
                totals[parent * width + metric] += totals[node * width + metric];
            }
        }
        return totals;
    }

    /// Adds the stacks of another profile, which has the same metrics.
    public void merge(Profile other) {
        merge(other, UnaryOperator.identity(), _ -> true);
    }

    /// A copy with its origins changed, and so perhaps joined, and only the stacks that pass through a wanted frame.
    public Profile select(UnaryOperator<Origin> change, Predicate<Frame> wanted) {
        var copy = new Profile(title, metrics, weight);
        copy.merge(this, change, wanted);
        return copy;
    }

    private void merge(Profile other, UnaryOperator<Origin> change, Predicate<Frame> wanted) {
        if (other.width != width) {
            throw new IllegalArgumentException("cannot merge " + other.metrics + " into " + metrics);
        }
        int[] ownFrames = other.frames().stream().mapToInt(this::frame).toArray();
        boolean[] isWanted = other.matching(wanted);
        boolean[] kept = new boolean[other.size];
        int[] ownNodes = new int[other.size];
        for (int node = 0; node < other.size; node++) {
            int parent = other.parent(node);
            int number = other.number(node);
            ownNodes[node] = parent == NONE
                    ? root(change.apply(other.origins().get(number)))
                    : child(ownNodes[parent], ownFrames[number]);
            kept[node] = parent != NONE && (kept[parent] || isWanted[number]);
            for (int metric = 0; kept[node] && metric < width; metric++) {
                add(ownNodes[node], metric, other.self(node, metric));
            }
        }
    }

    /// By frame number.
    boolean[] matching(Predicate<Frame> wanted) {
        boolean[] matches = new boolean[frames.values().size()];
        for (int frame = 0; frame < matches.length; frame++) {
            matches[frame] = wanted.test(frames.values().get(frame));
        }
        return matches;
    }
}
