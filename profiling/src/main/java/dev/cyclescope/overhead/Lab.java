package dev.cyclescope.overhead;

import dev.cyclescope.doctor.Finding;
import dev.cyclescope.doctor.Mechanism;
import dev.cyclescope.internal.cpu.WorkLoop;
import dev.cyclescope.internal.doctor.Trials;
import dev.cyclescope.internal.linux.Affinity;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.process.ScratchFolder;
import dev.cyclescope.tracing.TraceMechanism;
import dev.cyclescope.tracing.TraceOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;

/// What the experiments of one session share. Closing it gives the thread back its CPUs.
final class Lab implements AutoCloseable {
    /// @param type empty unless there are several
    record Core(String type, int cpu) {}

    final Rig rig;
    final Kernel kernel;
    final BitSet allowed = Affinity.current();

    private final Trials trials;
    private final Map<WorkLoop.Kind, LongUnaryOperator> loops = new EnumMap<>(WorkLoop.Kind.class);
    private final ScratchFolder folder = new ScratchFolder();
    /// A trace can have gigabytes, which Ctrl-C must not leave behind.
    private final Thread cleaner = new Thread(folder::close);

    Lab(Rig rig) {
        this.rig = rig;
        this.kernel = rig.kernel;
        this.trials = new Trials(kernel);
        Runtime.getRuntime().addShutdownHook(cleaner);
    }

    static Lab real() {
        return new Lab(new Rig(Kernel.real()));
    }

    /// The last CPU of each type, since the first tends to get the most interrupts.
    List<Core> cores(Set<Integer> wanted) {
        var chosen = wanted.isEmpty() ? (BitSet) allowed.clone() : new BitSet();
        for (int cpu : wanted) {
            Affinity.pin(kernel, cpu).close();
            chosen.set(cpu);
        }
        var cores = new ArrayList<Core>();
        List<Pmu> types = Pmu.cores(kernel);
        for (Pmu type : types.size() > 1 ? types : List.<Pmu>of()) {
            BitSet own = type.cpus().orElseGet(BitSet::new);
            own.and(chosen);
            if (!own.isEmpty()) {
                cores.add(new Core(type.name(), own.length() - 1));
            }
        }
        return cores.isEmpty() ? List.of(new Core("", chosen.length() - 1)) : cores;
    }

    Optional<String> obstacle(Instrument instrument) {
        return switch (instrument) {
            case READ -> Optional.empty();
            case SAMPLING -> obstacle(Mechanism.SOFTWARE_EVENTS).or(() -> obstacle(Mechanism.SAMPLE_BUFFERS));
            case STEP -> rig.obstacle(new TraceOptions().with(TraceMechanism.STEP));
            case BTS -> obstacle(new TraceOptions().with(TraceMechanism.BTS), Mechanism.BTS);
            case PT -> obstacle(new TraceOptions().with(TraceMechanism.PT), Mechanism.PT);
            case PTWRITE -> obstacle(new TraceOptions().ptwrite(), Mechanism.PTWRITE);
        };
    }

    /// The tracer knows whether it can, and the doctor has the words.
    private Optional<String> obstacle(TraceOptions options, Mechanism mechanism) {
        return rig.obstacle(options).map(why -> obstacle(mechanism).orElse(why));
    }

    Optional<String> obstacle(Mechanism mechanism) {
        Finding finding = trials.tryOut(mechanism);
        return finding.obstacle().filter(_ -> !finding.works()).map(Finding.Obstacle::cause);
    }

    LongUnaryOperator loop(WorkLoop.Kind kind) {
        return loops.computeIfAbsent(kind, rig::loop);
    }

    Path file(String name) {
        return folder.path().resolve(name);
    }

    @Override
    public void close() {
        Affinity.set(allowed);
        try {
            Runtime.getRuntime().removeShutdownHook(cleaner);
            folder.close();
        } catch (IllegalStateException _) {
            // The JVM is ending, and the hook is at work.
        }
    }
}
