package dev.cyclescope.internal.registers;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.linux.Descriptor;
import dev.cyclescope.internal.linux.Kernel;
import dev.cyclescope.internal.linux.SystemCallException;
import dev.cyclescope.registers.Register;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/// The file from which a run's writes can be undone after it has died. The run keeps it locked while it lives.
///
/// ```
/// boot 7d3c...
/// run prefetch run (pid 4711)
/// holds CPU-2 CPU-6
/// undo PREFETCH_CONTROL msr/2/1a4/1/0 msr/2/1a4/1/0
/// ```
///
/// An `undo` line is a [Step]: its name, its setting, and those that make it needless. A setting is the kind of
/// register, its CPU or device, and in hexadecimal the address, the mask and the value.
final class Journal implements AutoCloseable {
    static final String SUFFIX = ".journal";

    /// @param run the command that wrote it, in words
    record Content(String boot, String run, List<String> resources, List<Step> steps) {}

    private final Path file;
    private final Descriptor lock;

    private Journal(Path file, Descriptor lock) {
        this.file = file;
        this.lock = lock;
    }

    /// Names sort by the time since boot. The file gets its name once it is locked, so it never seems abandoned.
    static Journal create(Kernel kernel, String purpose, List<String> resources) {
        long pid = ProcessHandle.current().pid();
        String header = "boot " + boot(kernel) + "\nrun " + purpose + " (pid " + pid + ")\nholds "
                + String.join(" ", resources) + "\n";
        Path file = JournalFolder.create(kernel)
                .resolve(HexFormat.of().toHexDigits(System.nanoTime()) + "-" + pid + SUFFIX);
        Path unnamed = Path.of(file + ".new");
        Descriptor lock = Descriptor.create(unnamed);
        try {
            lock.tryLock(true);
            Files.move(Files.writeString(unnamed, header), file, StandardCopyOption.ATOMIC_MOVE);
            return new Journal(file, lock);
        } catch (IOException failure) {
            lock.close();
            throw failure("write", file, failure);
        }
    }

    static String boot(Kernel kernel) {
        return kernel.text("/proc/sys/kernel/random/boot_id")
                .orElseThrow(() -> new CyclescopeException("cannot tell this boot from others; mount /proc"));
    }

    void append(List<Step> steps) {
        var lines = new StringBuilder();
        for (Step step : steps) {
            lines.append("undo ").append(step.name()).append(' ').append(format(step.setting()));
            step.leftIf().forEach(condition -> lines.append(' ').append(format(condition)));
            lines.append('\n');
        }
        try {
            Files.writeString(file, lines, StandardOpenOption.APPEND);
        } catch (IOException failure) {
            throw failure("write", file, failure);
        }
    }

    private static String format(Setting setting) {
        String place = switch (setting.register()) {
            case Register.OfCpu msr -> "msr/" + msr.cpu();
            case Register.OfPci pci -> "pci/" + pci.device();
            case Register.OfMemory _ -> throw new IllegalArgumentException("mapped registers are only read");
        };
        return LongStream.of(setting.register().address(), setting.mask(), setting.value())
                .mapToObj(Long::toHexString)
                .collect(Collectors.joining("/", place + "/", ""));
    }

    /// Whether the file is there, and its run has ended.
    static boolean isAbandoned(Path file) {
        try (Descriptor probe = Descriptor.open(file, false)) {
            // A run deletes its journal before it lets go.
            return probe.tryLock(false) && Files.exists(file);
        } catch (SystemCallException _) {
            return false;
        }
    }

    /// A last line with no end was being written when the run died, and so before any of its writes.
    static Content read(Path file) {
        List<String> lines;
        try {
            String text = Files.readString(file);
            lines = text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
        } catch (IOException failure) {
            throw failure("read", file, failure);
        }
        int at = 0;
        try {
            String boot = after("boot ", lines.get(at));
            String run = after("run ", lines.get(++at));
            List<String> resources = List.of(after("holds ", lines.get(++at)).split(" ", -1));
            var steps = new ArrayList<Step>();
            while (++at < lines.size()) {
                String[] words = after("undo ", lines.get(at)).split(" ", -1);
                List<Setting> leftIf =
                        Stream.of(words).skip(2).map(Journal::parse).toList();
                steps.add(new Step(words[0], parse(words[1]), leftIf));
            }
            return new Content(boot, run, resources, steps);
        } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
            throw new CyclescopeException(
                    file + ":" + (at + 1) + ": the journal is damaged; mend or remove it, or reboot");
        }
    }

    private static String after(String keyword, String line) {
        if (!line.startsWith(keyword)) {
            throw new IllegalArgumentException(line);
        }
        return line.substring(keyword.length());
    }

    private static Setting parse(String word) {
        String[] parts = word.split("/", -1);
        long address = Long.parseUnsignedLong(parts[2], 16);
        Register register = switch (parts[0]) {
            case "msr" -> new Register.OfCpu(Integer.parseInt(parts[1]), address);
            case "pci" -> new Register.OfPci(parts[1], address);
            default -> throw new IllegalArgumentException(word);
        };
        return new Setting(register, Long.parseUnsignedLong(parts[3], 16), Long.parseUnsignedLong(parts[4], 16));
    }

    void delete() {
        delete(file);
    }

    static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException failure) {
            throw failure("remove", file, failure);
        }
    }

    private static CyclescopeException failure(String action, Path file, IOException cause) {
        return new CyclescopeException("cannot " + action + " the journal " + file + ": " + cause.getMessage(), cause);
    }

    @Override
    public void close() {
        lock.close();
    }
}
