package dev.cyclescope.leaks;

import dev.cyclescope.counters.Counters;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.records.EventAttr;
import dev.cyclescope.measure.Jitter;
import dev.cyclescope.measure.Measurement;
import dev.cyclescope.measure.Options;
import dev.cyclescope.measure.Run;
import dev.cyclescope.measure.Workload;
import dev.cyclescope.perfdata.MadeUp;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.PerfDataWriter;
import dev.cyclescope.perfdata.RecordedEvent;
import dev.cyclescope.prefetch.PresentedPrefetchers;
import dev.cyclescope.process.RunningProcess;
import dev.cyclescope.pt.TraceFile;
import dev.cyclescope.registers.PresentedMsr;
import dev.cyclescope.sampling.Sampler;
import dev.cyclescope.sampling.SamplingOptions;
import dev.cyclescope.sampling.Target;
import dev.cyclescope.stat.Stat;
import dev.cyclescope.testing.FakeRegisters;
import dev.cyclescope.testing.Jvm;
import dev.cyclescope.testing.Sandbox;
import dev.cyclescope.testing.Scratch;
import dev.cyclescope.tracing.FakeAuxKernel;
import dev.cyclescope.tracing.TraceOptions;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/// Opens and closes each of the library's resources from several threads, and prints what the process gained meanwhile.
///
/// The arguments are how many times, and then the resources; by default all.
public final class Leaks {
    private static final int THREADS = 4;

    /// @param nativeBytes what arenas hold
    private record Holdings(long descriptors, long mappings, long heapBytes, long nativeBytes, long residentBytes) {}

    private Leaks() {}

    /// The heap is touched at once, so that its use does not pass for growth.
    public static List<String> command(int times, String... resources) {
        Stream<Object> words = Stream.of(
                "-XX:NativeMemoryTracking=summary",
                "-XX:+UseSerialGC",
                // Or a full collection may leave garbage in place, and count it as used.
                "-XX:MarkSweepDeadRatio=0",
                "-Xms256m",
                "-Xmx256m",
                "-XX:+AlwaysPreTouch",
                Leaks.class,
                times);
        return Sandbox.unprivileged(
                Jvm.command(Stream.concat(words, Stream.of(resources)).toArray()));
    }

    /// Each is given a file of its thread's own. A tracer follows `sleeper`, since it would copy all of this JVM's
    /// code.
    private static Map<String, Consumer<Path>> resources(int sleeper) {
        ThreadLocal<FakeAuxKernel> withPt = ThreadLocal.withInitial(FakeAuxKernel::skylake);
        Path recording = new MadeUp().map(0x1000, 0x1000, "/bin/true").finish();
        List<RecordedEvent> events = List.of(new RecordedEvent("cycles", new EventAttr(0, 0).toBytes(), 7));
        String cpu = "" + Affinity.current().nextSetBit(0);
        ThreadLocal<FakeRegisters> machine = ThreadLocal.withInitial(() -> FakeRegisters.haswell(4));
        var resources = new LinkedHashMap<String, Consumer<Path>>();
        resources.put("Counters", _ -> Counters.open("page-faults").close());
        resources.put(
                "Measurement",
                _ -> Measurement.open(Options.DEFAULT.withKeepSlowest(16)).close());
        resources.put(
                "Run", _ -> Run.open(Workload.of(() -> {}), Options.DEFAULT).close());
        resources.put(
                "Jitter",
                _ -> Jitter.start(cpu, Duration.ofSeconds(1), Duration.ofMillis(1))
                        .close());
        resources.put(
                "StatSession",
                _ -> Stat.of("page-faults")
                        .on(new dev.cyclescope.stat.Target.Running(List.of(RunningProcess.of(sleeper))))
                        .start()
                        .close());
        resources.put(
                "Sampler",
                file -> Sampler.start(
                                new SamplingOptions().ringBytes(8 << 10).leaveJvmsAlone(), Target.thisThread(), file)
                        .close());
        resources.put(
                "Tracer",
                file -> withPt.get()
                        .trace(new TraceOptions().bufferBytes(8 << 10).leaveJvmsAlone(), Target.process(sleeper), file)
                        .close());
        resources.put(
                "DirectCounters",
                _ -> PresentedMsr.of(machine.get()).count("1", "cycles").close());
        resources.put(
                "PrefetchChange",
                _ -> PresentedPrefetchers.of(machine.get()).turnOff("1", "l2").close());
        resources.put("PerfData", _ -> PerfData.open(recording).close());
        resources.put("TraceFile", _ -> TraceFile.open(recording).close());
        resources.put(
                "PerfDataWriter", file -> PerfDataWriter.create(file, events).close());
        return resources;
    }

    public static void main(String[] arguments) throws Exception {
        int times = Integer.parseInt(arguments[0]);
        // It ends with this process, which holds its input.
        Process sleeper = new ProcessBuilder("cat").start();
        Map<String, Consumer<Path>> resources = resources((int) sleeper.pid());
        // The first look opens files of its own.
        holdings();
        System.out.println("resource descriptors mappings heap native resident microseconds");
        try (ExecutorService threads = Executors.newFixedThreadPool(THREADS)) {
            for (String name :
                    arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : resources.keySet()) {
                repeat(resources.get(name), Math.min(times / 10, 2000), threads);
                Holdings before = holdings();
                long start = System.nanoTime();
                repeat(resources.get(name), times, threads);
                long microseconds = (System.nanoTime() - start) / 1000 / times;
                Holdings after = holdings();
                System.out.printf(
                        "%s %d %d %d %d %d %d%n",
                        name,
                        after.descriptors - before.descriptors,
                        after.mappings - before.mappings,
                        after.heapBytes - before.heapBytes,
                        after.nativeBytes - before.nativeBytes,
                        after.residentBytes - before.residentBytes,
                        microseconds);
            }
        }
        sleeper.destroy();
    }

    private static void repeat(Consumer<Path> openAndClose, int times, ExecutorService threads)
            throws InterruptedException, ExecutionException {
        Callable<Path> share = () -> {
            Path file = Scratch.folder().resolve("perf.data");
            for (int time = 0; time < Math.ceilDiv(times, THREADS); time++) {
                openAndClose.accept(file);
            }
            return file;
        };
        for (Future<Path> done : threads.invokeAll(Collections.nCopies(THREADS, share))) {
            done.get();
        }
    }

    private static Holdings holdings() throws IOException, InterruptedException, JMException {
        long descriptors = new File("/proc/self/fd").list().length;
        // Twice, since what a cleaner frees is garbage only afterwards.
        for (int round = 0; round < 2; round++) {
            System.gc();
            Thread.sleep(40);
        }
        long heapBytes = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().startsWith("Tenured"))
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
        jcmd("systemTrimNativeHeap");
        return new Holdings(
                descriptors,
                Files.readAllLines(Path.of("/proc/self/maps")).size(),
                heapBytes,
                number("Other \\(reserved=(\\d+)", jcmd("vmNativeMemory", "scale=b")),
                1024 * number("RssAnon:\\s+(\\d+)", Files.readString(Path.of("/proc/self/status"))));
    }

    private static String jcmd(String name, String... arguments) throws JMException {
        return (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        name,
                        arguments.length == 0 ? null : new Object[] {arguments},
                        arguments.length == 0 ? null : new String[] {String[].class.getName()});
    }

    private static long number(String pattern, String text) {
        return Long.parseLong(Pattern.compile(pattern)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }
}
