package dev.cyclescope.internal.sampling;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.MemoryArea;
import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.symbols.Elf;
import dev.cyclescope.internal.symbols.RunningKernel;
import dev.cyclescope.perfdata.SideBand;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// What `/proc` says of running processes, as the records that the kernel would have written for them.
public final class Proc {
    private static final Pattern MODULE = Pattern.compile("(\\S+) (\\d+) .* 0x(\\p{XDigit}+).*");

    private final Kernel kernel;
    private final Map<Object, String> buildIds = new HashMap<>();

    public Proc(Kernel kernel) {
        this.kernel = kernel;
    }

    public static int ownTid() {
        try {
            return Integer.parseInt(String.valueOf(
                    Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName()));
        } catch (IOException failure) {
            throw new CyclescopeException("sampling needs Linux with /proc mounted", failure);
        }
    }

    /// The processes in `/proc`, or the threads in a process's `task`.
    public List<Integer> numbersIn(String folder) {
        return kernel.list(folder).stream()
                .filter(name -> Character.isDigit(name.charAt(0)))
                .map(Integer::valueOf)
                .toList();
    }

    /// The last number of a line in `status`: for `Tgid` the thread's process, for `NStgid` its pid in its container.
    public int status(int id, String key) {
        Matcher line = Pattern.compile("(?m)^" + key + ":.*\\b(\\d+)$")
                .matcher(kernel.text("/proc/" + id + "/status").orElse(""));
        return line.find() ? Integer.parseInt(line.group(1)) : id;
    }

    public void describe(int pid, boolean withData, Consumer<SideBand> records) {
        for (int tid : numbersIn("/proc/" + pid + "/task")) {
            kernel.text("/proc/" + pid + "/task/" + tid + "/comm")
                    .ifPresent(comm -> records.accept(new SideBand.Comm(pid, tid, comm, false)));
        }
        for (MemoryArea area : MemoryArea.of(kernel, Integer.toString(pid), withData ? "" : "x")) {
            boolean code = area.rights().contains("x");
            String buildId = code && area.path().startsWith("/") ? buildId("/proc/" + pid + "/root" + area.path()) : "";
            records.accept(new SideBand.Mmap(
                    pid, pid, area.start(), area.end() - area.start(), area.fileOffset(), code, buildId, area.name()));
        }
    }

    /// Empty unless it is an ELF file with one.
    public String buildId(String path) {
        try (var arena = Arena.ofConfined()) {
            var file = Files.readAttributes(Path.of(path), BasicFileAttributes.class);
            if (file.isRegularFile() && !buildIds.containsKey(file.fileKey())) {
                buildIds.put(
                        file.fileKey(),
                        Elf.of(Bytes.map(Path.of(path), arena))
                                .map(Elf::buildId)
                                .orElse(""));
            }
            return buildIds.getOrDefault(file.fileKey(), "");
        } catch (IOException | InvalidPathException _) {
            return "";
        }
    }

    /// The kernel's mapping reaches up to the first module, since finding its true end means listing all its symbols.
    public void describeKernel(Consumer<SideBand> records) {
        String[] anchor = kernelAnchor().split(" ", -1);
        long start = Long.parseUnsignedLong(anchor[0], 16);
        long end = start == 0 ? 0 : -1;
        var modules = new ArrayList<SideBand>();
        for (String line : kernel.text("/proc/modules").orElse("").split("\n", -1)) {
            Matcher module = MODULE.matcher(line);
            long address = module.matches() ? Long.parseUnsignedLong(module.group(3), 16) : 0;
            if (address != 0) {
                end = address > start && address < end ? address : end;
                modules.add(
                        kernelMapping(address, Long.parseLong(module.group(2)), 0, "", "[" + module.group(1) + "]"));
            }
        }
        records.accept(
                kernelMapping(start, end - start, start, RunningKernel.buildId(), "[kernel.kallsyms]" + anchor[2]));
        modules.forEach(records);
    }

    private static SideBand kernelMapping(long start, long length, long offset, String buildId, String name) {
        return new SideBand.Mmap(SideBand.Mmap.KERNEL_PID, 0, start, length, offset, true, buildId, name);
    }

    /// The line for the start of the kernel's code, whose address is 0 if that is hidden from this user.
    private String kernelAnchor() {
        String hidden = "0 T _text";
        try (var lines = Files.lines(kernel.path("/proc/kallsyms"), StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.endsWith(" _text") || line.endsWith(" _stext"))
                    .findFirst()
                    .orElse(hidden);
        } catch (IOException _) {
            return hidden;
        }
    }
}
