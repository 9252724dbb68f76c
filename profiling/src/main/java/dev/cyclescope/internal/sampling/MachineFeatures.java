package dev.cyclescope.internal.sampling;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.internal.events.CpuInfo;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.linux.CpuList;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.Libc;
import dev.cyclescope.internal.linux.Pmu;
import dev.cyclescope.internal.linux.Tracefs;
import dev.cyclescope.internal.perfdata.Packer;
import dev.cyclescope.internal.symbols.Elf;
import dev.cyclescope.internal.symbols.RunningKernel;
import dev.cyclescope.perfdata.Feature;
import dev.cyclescope.perfdata.PerfDataWriter;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;

/// Describes this machine in a recording's header.
public final class MachineFeatures {
    private MachineFeatures() {}

    public static void write(Kernel kernel, List<String> tracepoints, PerfDataWriter writer) {
        var cpu = new CpuInfo(kernel);
        BitSet online = CpuList.online(kernel);
        kernel.text("/proc/sys/kernel/hostname").ifPresent(name -> writer.text(Feature.HOSTNAME, name));
        writer.text(Feature.OS_RELEASE, System.getProperty("os.version"));
        writer.text(Feature.ARCH, kernel.arch() == Arch.X86_64 ? "x86_64" : "aarch64");
        writer.feature(
                Feature.CPU_COUNT,
                new Packer().i32(online.length(), online.cardinality()).toBytes());
        writer.text(Feature.CPU_DESCRIPTION, cpu.name());
        cpu.id()
                .ifPresent(id -> writer.text(
                        Feature.CPU_ID, id.vendor() + "," + id.family() + "," + id.model() + "," + id.stepping()));
        List<Pmu> pmus = Pmu.all(kernel);
        var mappings = new Packer().i32(pmus.size());
        pmus.forEach(pmu -> mappings.i32(pmu.type()).sizedText(pmu.name()));
        writer.feature(Feature.PMU_MAPPINGS, mappings.toBytes());
        RunningKernel.vdso()
                .flatMap(Elf::of)
                .map(Elf::buildId)
                .filter(id -> !id.isEmpty())
                .ifPresent(id -> writer.buildId("[vdso]", id));
        if (!tracepoints.isEmpty()) {
            try (Tracefs tracefs = Tracefs.open(kernel).orElseThrow()) {
                writer.feature(Feature.TRACING_DATA, tracingData(tracefs, tracepoints));
            }
        }
    }

    /// The formats of tracepoints, as trace-cmd stores them. Without them perf refuses the file.
    private static byte[] tracingData(Tracefs tracefs, List<String> tracepoints) {
        var out = new Packer()
                .text("\027\010Dtracing0.6", 1)
                .bytes(new byte[] {0, Long.BYTES})
                .i32(Libc.pageBytes());
        for (String header : List.of("header_page", "header_event")) {
            addFile(out.text(header, 1), tracefs, header);
        }
        // No formats of ftrace's own, and then each tracepoint as a system with one event.
        out.i32(0, tracepoints.size());
        for (String tracepoint : tracepoints) {
            String[] parts = tracepoint.toLowerCase(Locale.ROOT).split(":", -1);
            String name = tracefs.names(parts[0]).stream()
                    .filter(parts[1]::equalsIgnoreCase)
                    .findFirst()
                    .orElse(parts[1]);
            addFile(out.text(parts[0], 1).i32(1), tracefs, parts[0] + "/" + name + "/format");
        }
        // No kernel symbols, printk formats or saved command names.
        return out.i32(0, 0).i64(0).toBytes();
    }

    private static void addFile(Packer out, Tracefs tracefs, String file) {
        byte[] content = (tracefs.text(file).orElse("") + "\n").getBytes(UTF_8);
        out.i64(content.length).bytes(content);
    }
}
