package dev.cyclescope.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// `posix_spawn` and its companions. `ProcessBuilder` would close the descriptors that this process inherited,
/// which launchers such as mpirun pass on, and would run a helper program in between.
public final class Spawn {
    /// More than any C library needs for its opaque spawn structures and signal sets.
    private static final int OPAQUE_BYTES = 1024;

    private static final int POSIX_SPAWN_SETSIGMASK = 8;
    private static final int O_RDONLY = 0;
    private static final int TIMEVAL_BYTES = 16;
    private static final int PR_SET_PDEATHSIG = 1;

    private Spawn() {}

    /// Starts a program found through `PATH`, with this process's environment and no blocked signals.
    ///
    /// @param redirects for a descriptor of the child, the descriptor of ours that it is to be a copy of
    /// @param gate a FIFO at which the child waits, before its exec, until someone opens it for writing
    public static int start(
            List<String> command,
            Map<String, String> variables,
            Map<Integer, Integer> redirects,
            Optional<Path> gate,
            Runnable justBefore) {
        try (var arena = Arena.ofConfined()) {
            List<byte[]> words = Arguments.encode(command);
            long attributes = opaque(arena);
            Libc.call("posix_spawnattr_init", attributes);
            Libc.call("posix_spawnattr_setsigmask", attributes, opaque(arena));
            Libc.call("posix_spawnattr_setflags", attributes, POSIX_SPAWN_SETSIGMASK);
            long actions = opaque(arena);
            Libc.call("posix_spawn_file_actions_init", actions);
            redirects.forEach((child, ours) -> Libc.call("posix_spawn_file_actions_adddup2", actions, ours, child));
            BitSet closed = Descriptors.withheld();
            MemorySegment addClose = Libc.function("posix_spawn_file_actions_addclose");
            for (int fd = closed.nextSetBit(0); fd >= 0; fd = closed.nextSetBit(fd + 1)) {
                Libc.call(addClose, actions, fd);
            }
            gate.ifPresent(fifo -> {
                // Any descriptor serves that the child is not to have anyway.
                long name = Memory.getLong(vector(arena, Arguments.encode(List.of(fifo.toString()))));
                Libc.call("posix_spawn_file_actions_addopen", actions, closed.nextSetBit(0), name, O_RDONLY);
                Libc.call(addClose, actions, closed.nextSetBit(0));
            });

            long pid = opaque(arena);
            long environment = environment(variables, arena);
            MemorySegment spawn = Libc.function("posix_spawnp");
            long argv = vector(arena, words);
            justBefore.run();
            int errno = (int) Libc.call(spawn, pid, Memory.getLong(argv), actions, attributes, argv, environment);
            if (errno == Errno.ENOEXEC) {
                // A script without a #! line is the shell's to run.
                words.addAll(0, Arguments.encode(List.of("/bin/sh", "-c", "exec \"$0\" \"$@\"")));
                argv = vector(arena, words);
                errno = (int) Libc.call(spawn, pid, Memory.getLong(argv), actions, attributes, argv, environment);
            }
            Libc.call("posix_spawn_file_actions_destroy", actions);
            Libc.call("posix_spawnattr_destroy", attributes);
            if (errno != 0) {
                throw new SystemCallException("cannot run " + command.getFirst(), errno);
            }
            return Memory.getInt(pid);
        }
    }

    /// Strings and their pointers, each ended by a zero.
    private static long vector(Arena arena, List<byte[]> words) {
        MemorySegment pointers = arena.allocate(JAVA_LONG, words.size() + 1L);
        for (int i = 0; i < words.size(); i++) {
            byte[] word = Arrays.copyOf(words.get(i), words.get(i).length + 1);
            pointers.setAtIndex(
                    JAVA_LONG, i, arena.allocateFrom(JAVA_BYTE, word).address());
        }
        return pointers.address();
    }

    /// Our own entries pass as they are, since they need not be valid text.
    private static long environment(Map<String, String> variables, Arena arena) {
        var entries = new ArrayList<Long>();
        for (long at = Memory.getLong(Libc.function("environ").address()); Memory.getLong(at) != 0; at += Long.BYTES) {
            if (variables.isEmpty()
                    || !variables.containsKey(
                            Memory.getString(Memory.getLong(at)).split("=", 2)[0])) {
                entries.add(Memory.getLong(at));
            }
        }
        variables.forEach((name, value) ->
                entries.add(Memory.getLong(vector(arena, Arguments.encode(List.of(name + "=" + value))))));
        entries.add(0L);
        return arena.allocateFrom(
                        JAVA_LONG, entries.stream().mapToLong(Long::longValue).toArray())
                .address();
    }

    private static long opaque(Arena arena) {
        return arena.allocate(OPAQUE_BYTES, Long.BYTES).address();
    }

    /// A child's wait status, when it was seen to end, and what it used.
    public record Ended(int status, long nanoTime, long userNanos, long systemNanos, long contextSwitches) {}

    public static Ended waitFor(int pid) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(JAVA_INT);
            long usage = opaque(arena);
            Syscall.WAIT4.call(pid, status.address(), 0, usage, 0, 0);
            return new Ended(
                    status.get(JAVA_INT, 0),
                    System.nanoTime(),
                    nanos(usage),
                    nanos(usage + TIMEVAL_BYTES),
                    ThreadUsage.switchesIn(usage));
        }
    }

    private static long nanos(long timeval) {
        return Memory.getLong(timeval) * 1_000_000_000 + Memory.getLong(timeval + Long.BYTES) * 1_000;
    }

    public static void signal(int pid, int signal) {
        Syscall.KILL.call(pid, signal, 0);
    }

    /// Asks for a signal when the thread that started this process ends. The request lasts as long as the caller.
    public static void signalOnParentDeath(int signal) {
        Syscall.PRCTL.call(PR_SET_PDEATHSIG, signal, 0);
    }
}
