package dev.cyclescope.internal.causes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.linux.Kernel;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/// Sees the time for which a CPU quota stopped this process's cgroup, or one above it.
final class Throttling implements AutoCloseable {
    /// A quota stops a thread until its period ends. Shorter stretches are not worth a read of the file.
    static final long SHORTEST_NANOS = 200_000;

    private static final byte[] KEY = "\nthrottled_".getBytes(UTF_8);

    private final List<RandomAccessFile> statistics = new ArrayList<>();
    private final byte[] buffer = new byte[1024];
    private long totalNanos;
    private long lookedAt;

    private Throttling() {}

    /// Empty if there is no quota, and so nothing to watch.
    static Optional<Throttling> find(Kernel kernel) {
        var throttling = new Throttling();
        for (String folder : cgroups(kernel)) {
            boolean limited = !kernel.text(folder + "/cpu.max").orElse("max").startsWith("max")
                    || kernel.number(folder + "/cpu.cfs_quota_us").orElse(-1) > 0;
            try {
                if (limited) {
                    throttling.statistics.add(new RandomAccessFile(
                            kernel.path(folder + "/cpu.stat").toFile(), "r"));
                }
            } catch (FileNotFoundException _) {
                // The cgroup has just been removed.
            }
        }
        return throttling.statistics.isEmpty() ? Optional.empty() : Optional.of(throttling);
    }

    /// The folders of our cgroups that may limit the CPU, with their ancestors. A container may see its own at the top.
    private static List<String> cgroups(Kernel kernel) {
        var folders = new ArrayList<String>();
        for (String line :
                kernel.text("/proc/thread-self/cgroup").orElse("").lines().toList()) {
            String[] fields = line.split(":", 3);
            if (fields[1].isEmpty() || List.of(fields[1].split(",", -1)).contains("cpu")) {
                for (Path group = Path.of(fields[2]); group != null; group = group.getParent()) {
                    folders.add("/sys/fs/cgroup/" + fields[1] + group);
                }
            }
        }
        return folders;
    }

    /// Forgets any throttling between iterations.
    void catchUp() {
        long now = System.nanoTime();
        if (now - lookedAt > SHORTEST_NANOS) {
            newNanos();
        }
        lookedAt = now;
    }

    /// The time throttled since the last call, summed over the CPUs.
    long newNanos() {
        long before = totalNanos;
        try {
            long sum = 0;
            for (int i = 0; i < statistics.size(); i++) {
                statistics.get(i).seek(0);
                sum += parse(statistics.get(i).read(buffer));
            }
            totalNanos = sum;
        } catch (IOException _) {
            // A cgroup can be removed only once we have left it, and then it no longer throttles us.
        }
        return totalNanos - before;
    }

    /// Finds `throttled_usec N` (version 2) or `throttled_time N`, in nanoseconds (version 1), without allocating.
    private long parse(int length) {
        for (int key = 0; key + KEY.length < length; key++) {
            if (Arrays.equals(buffer, key, key + KEY.length, KEY, 0, KEY.length)) {
                long value = 0;
                for (int at = key + KEY.length + "usec ".length(); at < length && buffer[at] != '\n'; at++) {
                    value = value * 10 + buffer[at] - '0';
                }
                return buffer[key + KEY.length] == 'u' ? value * 1000 : value;
            }
        }
        return 0;
    }

    @Override
    public void close() {
        try {
            for (RandomAccessFile file : statistics) {
                file.close();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
