package dev.cyclescope.doctor;

import dev.cyclescope.events.CpuId;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/// The processor, and what stands between it and us.
///
/// @param coreTypes the CPUs of each core PMU, such as `cpu_atom` to `16-23`
/// @param smt whether any core has more than one CPU online
/// @param paranoid the level of `kernel.perf_event_paranoid`, if it can be read
public record Machine(
        String processor,
        Optional<CpuId> cpuId,
        int sockets,
        int cores,
        int cpus,
        boolean smt,
        Map<String, String> coreTypes,
        Optional<String> hypervisor,
        String kernel,
        OptionalLong paranoid) {}
