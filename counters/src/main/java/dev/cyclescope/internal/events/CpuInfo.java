package dev.cyclescope.internal.events;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.internal.linux.Kernel;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/// What `/proc/cpuinfo` says of the first processor.
public final class CpuInfo {
    private final Map<String, String> fields = new HashMap<>();

    public CpuInfo(Kernel kernel) {
        // The rest of the file is long, and slow to make, on a machine with many CPUs.
        try (var lines = Files.newBufferedReader(kernel.path("/proc/cpuinfo"), StandardCharsets.ISO_8859_1)) {
            for (String line; (line = lines.readLine()) != null && !line.isBlank(); ) {
                String[] parts = line.split(":", 2);
                fields.put(parts[0].strip(), parts[parts.length - 1].strip());
            }
        } catch (IOException _) {
            // Without /proc the processor is simply unknown.
        }
    }

    /// Empty on processors other than x86.
    public Optional<CpuId> id() {
        int family = number("cpu family");
        int model = number("model");
        return Optional.ofNullable(fields.get("vendor_id"))
                .filter(_ -> family >= 0 && model >= 0)
                .map(vendor -> new CpuId(vendor, family, model, number("stepping")));
    }

    private int number(String field) {
        try {
            return Integer.parseInt(fields.getOrDefault(field, ""));
        } catch (NumberFormatException _) {
            return CpuId.ANY_STEPPING;
        }
    }

    public String name() {
        return fields.getOrDefault(
                "model name",
                fields.containsKey("CPU part")
                        ? "Arm implementer " + fields.get("CPU implementer") + ", part " + fields.get("CPU part")
                        : "unknown processor");
    }

    /// Whether the kernel lists a feature such as `hypervisor` or `intel_pt`.
    public boolean has(String flag) {
        return (" " + fields.getOrDefault("flags", "") + " ").contains(" " + flag + " ");
    }
}
