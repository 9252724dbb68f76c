package dev.cyclescope.internal.sampling;

import dev.cyclescope.perfdata.JitNames;
import dev.cyclescope.perfdata.PerfDataWriter;
import dev.cyclescope.perfdata.SideBand;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// Keeps the perf maps of the sampled processes, so that the recording has their names after they have gone.
///
/// A JVM that we attached to is asked for its map now and then, since it may end at any time.
public final class JitCapture {
    private static final Pattern LINE = Pattern.compile("\\s*(0x)?\\p{XDigit}+\\s+(0x)?\\p{XDigit}+\\s.*");
    private static final long LONGEST_PAUSE_SECONDS = 64;

    private final class Generator {
        final int pid;
        final Instant started;
        final List<Path> maps;
        /// Whether it is a JVM that was running before the recording.
        volatile boolean attached;

        volatile boolean jvm;
        Set<String> kept = Set.of();
        long keptAt;
        String problem = "it wrote no perf map, as when it is killed, or is older than JDK 17";

        Generator(int pid) {
            this.pid = pid;
            this.started = ProcessHandle.of(pid)
                    .flatMap(process -> process.info().startInstant())
                    .orElse(began);
            this.maps = List.of(
                    Path.of("/proc/" + pid + "/root/tmp/perf-" + proc.status(pid, "NStgid") + ".map"),
                    Path.of("/tmp/perf-" + pid + ".map"));
        }
    }

    private final Instant began = Instant.now();
    private final Proc proc;
    private final boolean mayAsk;
    private final LongSupplier clock;
    private final Map<Integer, Generator> generators = new ConcurrentHashMap<>();
    private final List<JitNames> names = new ArrayList<>();
    private final CountDownLatch stopped = new CountDownLatch(1);

    /// @param clock gives the time of the latest record
    public JitCapture(Proc proc, boolean mayAsk, LongSupplier clock) {
        this.proc = proc;
        this.mayAsk = mayAsk;
        this.clock = clock;
    }

    /// @param existing whether the mapping is older than the recording
    public void notice(SideBand.Mmap map, boolean existing) {
        boolean jvm = map.path().contains("/libjvm.so");
        if (map.executable() && (jvm || map.path().equals("//anon"))) {
            Generator generator = generators.computeIfAbsent(map.pid(), Generator::new);
            if (jvm) {
                generator.jvm = true;
                generator.attached =
                        existing && map.pid() != ProcessHandle.current().pid();
            }
        }
    }

    /// Starts asking the JVMs that were running, at growing intervals.
    public void watch() {
        if (mayAsk && generators.values().stream().anyMatch(generator -> generator.attached)) {
            Thread.ofPlatform().daemon().name("cyclescope-jvms").start(() -> {
                try {
                    for (long pause = 0;
                            !stopped.await(pause, TimeUnit.SECONDS);
                            pause = Math.clamp(2 * pause, 1, LONGEST_PAUSE_SECONDS)) {
                        generators.values().stream()
                                .filter(generator -> generator.attached)
                                .forEach(this::capture);
                    }
                } catch (InterruptedException _) {
                    // The last capture is still to come.
                }
            });
        }
    }

    public void stop() {
        stopped.countDown();
    }

    public synchronized void finish(PerfDataWriter writer, Set<String> notes) {
        captureAll(notes);
        writeTo(writer);
    }

    public synchronized void captureAll(Set<String> notes) {
        for (Generator generator : generators.values()) {
            capture(generator);
            if (generator.jvm && generator.kept.isEmpty()) {
                notes.add("the Java frames of process " + generator.pid + " have no names: "
                        + (mayAsk
                                ? generator.problem
                                : "to get them, run: jcmd " + generator.pid + " Compiler.perfmap"));
            }
        }
    }

    public synchronized void writeTo(PerfDataWriter writer) {
        names.forEach(writer::jitNames);
    }

    /// Keeps the lines that are new since the last time, which is the earliest that they can have come to hold.
    private synchronized void capture(Generator generator) {
        long now = clock.getAsLong();
        if (mayAsk && generator.jvm && ProcessHandle.of(generator.pid).isPresent()) {
            generator.problem = Jvms.requestMap(generator.pid).orElse(generator.problem);
        }
        List<String> lines = read(generator);
        if (!lines.isEmpty()) {
            String added = lines.stream()
                    .filter(line -> !generator.kept.contains(line))
                    .collect(Collectors.joining("\n"));
            names.add(new JitNames(
                    generator.pid,
                    generator.keptAt,
                    MemorySegment.ofArray(added.getBytes(StandardCharsets.ISO_8859_1))));
            generator.kept = new HashSet<>(lines);
            generator.keptAt = now;
        }
    }

    /// Anyone can put a link in `/tmp`, and an earlier process may have had the pid. Start times are only roughly
    /// known.
    private static List<String> read(Generator generator) {
        for (Path map : generator.maps) {
            try {
                var file = Files.readAttributes(map, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                if (file.isRegularFile()
                        && file.lastModifiedTime().toInstant().isAfter(generator.started.minusSeconds(2))) {
                    try (var in = new BufferedReader(new InputStreamReader(
                            Files.newInputStream(map, LinkOption.NOFOLLOW_LINKS), StandardCharsets.ISO_8859_1))) {
                        return in.lines()
                                .filter(line -> LINE.matcher(line).lookingAt())
                                .toList();
                    }
                }
            } catch (IOException | UncheckedIOException _) {
                // Most processes have none.
            }
        }
        return List.of();
    }
}
