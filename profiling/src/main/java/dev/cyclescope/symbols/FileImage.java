package dev.cyclescope.symbols;

import dev.cyclescope.internal.perfdata.Bytes;
import dev.cyclescope.internal.symbols.Elf;
import dev.cyclescope.internal.symbols.RunningKernel;
import dev.cyclescope.internal.threads.Once;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/// A mapped file, or the vDSO. A file that is not the recorded build gives neither names nor code.
final class FileImage extends Image {
    private static final String VDSO = "[vdso]";
    private static final String DAMAGED = "its ELF tables are damaged";

    private record Names(Elf elf, Plt plt, @Nullable SymbolTable table) {}

    private final String buildId;
    private final SymbolOptions options;
    private volatile @Nullable String problem;
    private volatile boolean asked;
    private final Once<MemorySegment> content = new Once<>(this::findContent);
    private final Once<Optional<Names>> names = new Once<>(this::readNames);

    FileImage(String path, String buildId, SymbolOptions options) {
        super(path, path.startsWith("//") ? path : path.substring(path.lastIndexOf('/') + 1));
        this.buildId = buildId;
        this.options = options;
    }

    @Override
    public MemorySegment content() {
        asked = true;
        return content.get();
    }

    @Override
    void load() {
        var _ = names.get();
    }

    @Override
    Optional<String> warning() {
        return Optional.ofNullable(problem).filter(_ -> asked).map(why -> "no names for " + path() + ": " + why);
    }

    private MemorySegment findContent() {
        boolean vdso = path().equals(VDSO);
        if (!vdso && (!path().startsWith("/") || path().startsWith("//"))) {
            return MemorySegment.NULL;
        }
        Optional<MemorySegment> here = vdso
                ? RunningKernel.vdso()
                        .filter(_ -> !buildId.isEmpty() || options.symfs().isEmpty())
                : options.resolve(path()).flatMap(Image::map);
        Optional<MemorySegment> right = here.filter(this::isRecordedBuild)
                .or(() -> SymbolOptions.inPerfCache(buildId, vdso ? "vdso" : "elf")
                        .flatMap(Image::map)
                        .filter(this::isRecordedBuild));
        if (right.isEmpty()) {
            problem = here.isEmpty() ? "it is missing or cannot be read" : "it is not the build that was recorded";
        }
        return right.orElse(MemorySegment.NULL);
    }

    private boolean isRecordedBuild(MemorySegment file) {
        return buildId.isEmpty()
                || sameBuild(buildId, Elf.of(file).map(Elf::buildId).orElse(""));
    }

    private Optional<Names> readNames() {
        try {
            return Elf.of(content.get()).map(this::readNames);
        } catch (IndexOutOfBoundsException _) {
            problem = DAMAGED;
            return Optional.empty();
        }
    }

    private Names readNames(Elf elf) {
        Elf full =
                elf.section(Elf.SHT_SYMTAB).isPresent() ? elf : debugFile(elf).orElse(elf);
        Optional<SymbolTable> table = table(full, Elf.SHT_SYMTAB).or(() -> table(elf, Elf.SHT_DYNSYM));
        return new Names(elf, new Plt(elf, options.demangler()), table.orElse(null));
    }

    private Optional<SymbolTable> table(Elf elf, int type) {
        return elf.section(type).map(section -> new ElfSymbols(elf, section, options.demangler()).table());
    }

    /// Looks where GDB does, by build id and then by the name and checksum in `.gnu_debuglink`.
    private Optional<Elf> debugFile(Elf elf) {
        String id = elf.buildId();
        var places = new ArrayList<String>();
        if (id.length() > 2) {
            places.add("/usr/lib/debug/.build-id/" + id.substring(0, 2) + "/" + id.substring(2) + ".debug");
        }
        Optional<MemorySegment> link = elf.section(".gnu_debuglink").map(elf::content);
        String folder = path().substring(0, path().lastIndexOf('/') + 1);
        link.map(section -> new Bytes(section).text(section.byteSize()))
                .ifPresent(name -> places.addAll(
                        List.of(folder + name, folder + ".debug/" + name, "/usr/lib/debug" + folder + name)));
        return places.stream()
                .flatMap(place -> options.resolve(place).flatMap(Image::map).stream())
                .filter(file -> !id.isEmpty() || hasChecksum(file, link.orElseThrow()))
                .flatMap(file -> Elf.of(file).stream())
                .filter(debug -> debug.buildId().equals(id)
                        && debug.section(Elf.SHT_SYMTAB).isPresent())
                .findFirst();
    }

    private static boolean hasChecksum(MemorySegment file, MemorySegment link) {
        var crc = new CRC32();
        for (var in = new Bytes(file); in.remaining() > 0; ) {
            crc.update(in.array(Math.min(in.remaining(), 1 << 20)));
        }
        return crc.getValue()
                == new Bytes(link).skip(link.byteSize() - Integer.BYTES).u32();
    }

    @Override
    Location locate(Mapping mapping, long address, long time) {
        if (!asked) {
            asked = true;
        }
        try {
            Names found = names.get().orElse(null);
            OptionalLong linked = found == null ? OptionalLong.empty() : found.elf.addressOf(mapping.offsetOf(address));
            if (found == null || linked.isEmpty()) {
                return Location.lasting(mapping, null, address);
            }
            long shift = address - linked.getAsLong();
            SymbolTable table = found.table;
            Symbol stub = found.plt.find(
                    address,
                    shift,
                    at -> table == null
                            ? null
                            : table.locate(mapping, at, shift).symbol());
            return stub != null || table == null
                    ? Location.lasting(mapping, stub, address)
                    : table.locate(mapping, address, shift);
        } catch (IndexOutOfBoundsException _) {
            problem = DAMAGED;
            return Location.lasting(mapping, null, address);
        }
    }
}
