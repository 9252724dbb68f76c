package dev.cyclescope.symbols;

import static java.util.Objects.requireNonNull;

import dev.cyclescope.perfdata.Feature;
import dev.cyclescope.perfdata.JitNames;
import dev.cyclescope.perfdata.PerfData;
import dev.cyclescope.perfdata.SideBand;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;

/// The images of one recording, each made once.
final class Images {
    private static final List<String> ANONYMOUS =
            List.of("//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "[anon", "[heap]", "[stack");

    private final SymbolOptions options;
    private final @Nullable PerfData data;
    private final Map<String, Image> byPathAndBuild = new LinkedHashMap<>();
    private final Map<Integer, JitImage> jitByPid = new HashMap<>();
    private final Map<Integer, Set<Path>> jitDumps = new HashMap<>();
    private final Set<String> warnings = new ConcurrentSkipListSet<>();
    private final Kallsyms kallsyms;
    private final JitSymbols kernelGenerated = new JitSymbols();
    private final JitImage bpf = new JitImage("[bpf]", () -> kernelGenerated, "");

    Images(SymbolOptions options, @Nullable PerfData data) {
        this.options = options;
        this.data = data;
        this.kallsyms = new Kallsyms(
                options, data == null ? "" : data.text(Feature.OS_RELEASE).orElse(""), warnings::add);
    }

    Image user(SideBand.Mmap mmap) {
        String path = mmap.path();
        if (mmap.executable() && (path.isEmpty() || ANONYMOUS.stream().anyMatch(path::startsWith))) {
            return jitByPid.computeIfAbsent(
                    mmap.pid(),
                    pid -> new JitImage(
                            "[JIT] tid " + pid,
                            () -> jitSymbols(pid),
                            "no names for the generated code of process " + pid + ": there are none in "
                                    + perfMapOf(pid) + " or a jitdump"));
        }
        // A runtime announces its jitdump by mapping it.
        if (path.endsWith(".dump") && path.startsWith("jit-", path.lastIndexOf('/') + 1)) {
            options.resolve(path).ifPresent(jitDumps.computeIfAbsent(mmap.pid(), _ -> new LinkedHashSet<>())::add);
        }
        String buildId = buildId(mmap, path);
        return byPathAndBuild.computeIfAbsent(buildId + " " + path, _ -> new FileImage(path, buildId, options));
    }

    Image kernel(SideBand.Mmap mmap) {
        if (!mmap.path().startsWith(Kallsyms.NAME)) {
            String file = mmap.path().substring(mmap.path().lastIndexOf('/') + 1);
            int suffix = file.indexOf(".ko");
            return new KernelImage(
                    mmap.path(),
                    suffix < 0 ? file : "[" + file.substring(0, suffix).replace('-', '_') + "]",
                    kallsyms,
                    true);
        }
        kallsyms.describe(
                buildId(mmap, Kallsyms.NAME), mmap.path().substring(Kallsyms.NAME.length()), mmap.fileOffset());
        return new KernelImage(Kallsyms.NAME, Kallsyms.NAME, kallsyms, false);
    }

    Image kernelSymbol(SideBand.KernelSymbol symbol, long time) {
        kernelGenerated.add(symbol.address(), symbol.length(), time, symbol::name);
        return bpf;
    }

    private String buildId(SideBand.Mmap mmap, String path) {
        return !mmap.buildId().isEmpty() || data == null
                ? mmap.buildId()
                : data.buildIds().getOrDefault(path, "");
    }

    /// Names inside the recording are surely that process's, so `/tmp/perf-PID.map` is only for want of them.
    private JitSymbols jitSymbols(int pid) {
        var symbols = new JitSymbols();
        for (JitNames names : data == null ? List.<JitNames>of() : data.jitNames()) {
            if (names.pid() == pid) {
                PerfMap.read(names.perfMap(), names.since(), symbols);
            }
        }
        for (Path dump : jitDumps.getOrDefault(pid, Set.of())) {
            Image.map(dump).ifPresent(content -> JitDump.read(content, requireNonNull(data), symbols));
        }
        String perfMap = perfMapOf(pid);
        if (symbols.isEmpty()) {
            options.resolve(perfMap)
                    .flatMap(Image::map)
                    .or(() -> Image.map(Path.of(perfMap)))
                    .ifPresent(content -> PerfMap.read(content, 0, symbols));
        }
        return symbols;
    }

    private static String perfMapOf(int pid) {
        return "/tmp/perf-" + pid + ".map";
    }

    void preload() {
        Thread kernelReader = Thread.ofPlatform().daemon().start(kallsyms::load);
        var inOrderOfNeed = new ArrayList<Image>(jitByPid.values());
        inOrderOfNeed.addAll(byPathAndBuild.values());
        var _ = options.demangler().apply("_Z4warmIiEvv");
        for (int i = 0; i < inOrderOfNeed.size() && kernelReader.isAlive(); i++) {
            inOrderOfNeed.get(i).load();
        }
    }

    List<String> warnings() {
        var all = new TreeSet<>(warnings);
        byPathAndBuild.values().forEach(image -> image.warning().ifPresent(all::add));
        jitByPid.values().forEach(image -> image.warning().ifPresent(all::add));
        return List.copyOf(all);
    }
}
