package dev.cyclescope.internal.linux;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/// A performance monitoring unit, as `/sys/bus/event_source/devices` describes it.
public record Pmu(Kernel kernel, String name, int type) {
    private static final String DEVICES = "/sys/bus/event_source/devices/";

    public static List<Pmu> all(Kernel kernel) {
        return kernel.list(DEVICES).stream()
                .flatMap(name -> named(kernel, name).stream())
                .toList();
    }

    /// The PMUs inside the cores: none in many virtual machines, and one for each core type on a hybrid CPU.
    public static List<Pmu> cores(Kernel kernel) {
        return kernel.list(DEVICES).stream()
                .filter(name -> name.equals("cpu")
                        || !kernel.text(DEVICES + name + "/cpus").orElse("").isEmpty())
                .flatMap(name -> named(kernel, name).stream())
                .sorted(Comparator.comparingInt(Pmu::type))
                .toList();
    }

    public static Optional<Pmu> named(Kernel kernel, String name) {
        return kernel.text(DEVICES + name + "/type").map(type -> new Pmu(kernel, name, Integer.parseInt(type)));
    }

    /// The CPUs of its core type, or the one CPU that stands for each of its boxes; empty if it works on any.
    public Optional<BitSet> cpus() {
        return text("cpus").or(() -> text("cpumask")).map(CpuList::parse);
    }

    /// The content of one of its files, such as `format/umask`.
    public Optional<String> text(String file) {
        return kernel.text(DEVICES + name + "/" + file);
    }

    /// The names in one of its directories, such as `events`.
    public List<String> list(String directory) {
        return kernel.list(DEVICES + name + "/" + directory);
    }
}
