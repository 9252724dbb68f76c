package dev.cyclescope.internal.events;

import dev.cyclescope.events.CpuId;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.records.EventAttr;
import java.util.HashMap;
import java.util.Optional;
import java.util.Set;

/// The layouts of x86 PMUs, for a processor whose kernel cannot be asked.
final class PublishedFormats {
    private static final String EVERY_UNIT = "event=config:0-7 umask=config:8-15 edge=config:18 inv=config:23";
    private static final String CORE = " cmask=config:24-31";
    private static final String AMD_CORE = " event=config:0-7,32-35";
    private static final String INTEL_CORE =
            " pc=config:19 offcore_rsp=config1:0-63 ldlat=config1:0-15 frontend=config1:0-23";
    private static final String WITH_ANY_THREAD = " any=config:21";
    private static final String WITHOUT_ANY_THREAD = " umask=config:8-15,40-47 eq=config:36";

    /// Intel's models before Ice Lake and Goldmont.
    private static final Set<Integer> ANY_THREAD_MODELS = Set.of(
            0x1A, 0x1C, 0x1E, 0x1F, 0x25, 0x26, 0x27, 0x2A, 0x2C, 0x2D, 0x2E, 0x2F, 0x35, 0x36, 0x37, 0x3A, 0x3C, 0x3D,
            0x3E, 0x3F, 0x45, 0x46, 0x47, 0x4A, 0x4C, 0x4D, 0x4E, 0x4F, 0x55, 0x56, 0x57, 0x5A, 0x5E, 0x85, 0x8E, 0x9E,
            0xA5, 0xA6);

    private PublishedFormats() {}

    static PmuFormat core(String name, Optional<CpuId> id) {
        int type = name.equals("cpu") || name.equals("cpu_core") ? EventAttr.TYPE_RAW : Event.Encoding.UNKNOWN_TYPE;
        return format(
                name,
                type,
                true,
                id.map(cpu -> EVERY_UNIT + CORE + vendorTerms(cpu)).orElse("event=config:0-15"));
    }

    private static String vendorTerms(CpuId cpu) {
        boolean anyThread = cpu.family() == 6 && ANY_THREAD_MODELS.contains(cpu.model());
        return cpu.isIntel() ? INTEL_CORE + (anyThread ? WITH_ANY_THREAD : WITHOUT_ANY_THREAD) : AMD_CORE;
    }

    static PmuFormat uncore(String name) {
        String terms = switch (name) {
            case "amd_l3" -> " enallslices=config:46 enallcores=config:47 sliceid=config:48-50 threadmask=config:56-57";
            case "amd_df" -> " event=config:0-7,32-37 umask=config:8-15,24-27";
            case "amd_umc" -> " rdwrmask=config:8-9";
            default ->
                " event=config:0-7,21 umask=config:8-15,32-63 thresh=config:24-31 ch_mask=config:36-43 fc_mask=config:44-46";
        };
        return format(name, Event.Encoding.UNKNOWN_TYPE, false, EVERY_UNIT + terms + CORE);
    }

    /// A term that is given twice has its later layout.
    private static PmuFormat format(String name, int type, boolean core, String terms) {
        var formats = new HashMap<String, String>();
        for (String term : terms.split(" ", -1)) {
            String[] parts = term.split("=", 2);
            formats.put(parts[0], parts[1]);
        }
        return new PmuFormat(name, type, core, null, formats);
    }
}
