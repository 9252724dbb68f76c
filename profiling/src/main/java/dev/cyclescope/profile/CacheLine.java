package dev.cyclescope.profile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/// The sampled accesses to 64 bytes of one process.
public final class CacheLine {
    public static final int BYTES = 64;

    /// The first access of a thread to an offset in the line, and the function that made it.
    public record User(int tid, int offset, Frame code) {}

    private final int pid;
    private final long address;
    private final String data;
    private final Accesses accesses = new Accesses();
    private final List<User> users = new ArrayList<>(1);

    CacheLine(int pid, long address, String data) {
        this.pid = pid;
        this.address = address;
        this.data = data;
    }

    void add(User user) {
        users.add(user);
    }

    boolean isFirstUser(int tid, int offset) {
        return users.getFirst().tid == tid && users.getFirst().offset == offset;
    }

    /// -1 for the kernel's memory.
    public int pid() {
        return pid;
    }

    public long address() {
        return address;
    }

    /// The variable or the mapping at the first address that was sampled.
    public String data() {
        return data;
    }

    public Accesses accesses() {
        return accesses;
    }

    public List<User> users() {
        return Collections.unmodifiableList(users);
    }

    public int threads() {
        return users.size() == 1
                ? 1
                : (int) users.stream().mapToInt(User::tid).distinct().count();
    }

    /// Whether several threads used it, and at least one wrote to it.
    public boolean isContended() {
        return accesses.stores() + accesses.hitModified() > 0 && threads() > 1;
    }

    /// Whether it is contended although no two threads were seen at the same offset.
    public boolean isFalselyShared() {
        return isContended() && users.stream().mapToInt(User::offset).distinct().count() == users.size();
    }
}
