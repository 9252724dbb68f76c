package dev.cyclescope.internal.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.CpuId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/// Reads `mapfile.csv`, which says which event lists describe which processor.
final class Mapfile {
    /// A list, or a folder of lists.
    ///
    /// @param path relative to the mapfile
    /// @param pmu the core PMU that its events belong to unless they name another
    record Entry(String path, String pmu) {}

    private static final Set<String> EVENT_TYPES = Set.of("core", "hybridcore", "uncore", "uncore experimental");

    // Columns.
    private static final int PATH = 2;
    private static final int TYPE = 3;
    private static final int ROLE = 6;

    private Mapfile() {}

    /// The rows of the first pattern that fits: later patterns may be wider, as those of AMD's families are.
    static List<Entry> entries(Path file, CpuId cpu) {
        var entries = new ArrayList<Entry>();
        String chosen = null;
        List<String> lines = read(file).lines().toList();
        for (int number = 1; number <= lines.size(); number++) {
            List<String> cells = cells(lines.get(number - 1));
            String pattern = cells.getFirst();
            if (!pattern.regionMatches(true, 0, cpu.vendor(), 0, cpu.vendor().length())) {
                continue;
            }
            String place = file + ":" + number;
            if (cells.size() <= TYPE) {
                throw new CyclescopeException(place + ": a row needs a processor, a version, a file and a type");
            }
            chosen = chosen == null && fits(pattern, cpu, place) ? pattern : chosen;
            if (pattern.equalsIgnoreCase(chosen)
                    && EVENT_TYPES.contains(cells.get(TYPE).toLowerCase(Locale.ROOT))) {
                entries.add(new Entry(path(cells.get(PATH), place), pmu(cells.size() > ROLE ? cells.get(ROLE) : "")));
            }
        }
        return entries;
    }

    private static String read(Path file) {
        try {
            return new String(ListFiles.read(file), UTF_8).replace("\uFEFF", "");
        } catch (IOException failure) {
            throw ListFiles.unreadable(file, failure);
        }
    }

    /// No cell holds a separator, so those that spreadsheets choose can all be taken as one.
    private static List<String> cells(String line) {
        var cells = new ArrayList<String>();
        for (String cell : line.replace(';', ',').replace('\t', ',').split(",", -1)) {
            cells.add(cell.replace("\"", "").strip());
        }
        return cells;
    }

    private static boolean fits(String posixPattern, CpuId cpu, String place) {
        Pattern pattern;
        try {
            pattern = Pattern.compile(posixPattern.replace("[:xdigit:]", "0-9A-F"), Pattern.CASE_INSENSITIVE);
        } catch (PatternSyntaxException failure) {
            throw new CyclescopeException(place + ": '" + posixPattern + "' is not a pattern", failure);
        }
        String model = new CpuId(cpu.vendor(), cpu.family(), cpu.model(), CpuId.ANY_STEPPING).toString();
        if (pattern.matcher(model).matches()) {
            return true;
        }
        if (cpu.stepping() == CpuId.ANY_STEPPING
                && pattern.matcher(model + "-0").matches()) {
            throw new CyclescopeException(
                    "the events of " + model + " depend on its stepping; add that, as in " + model + "-4");
        }
        return pattern.matcher(cpu.toString()).matches();
    }

    private static String path(String cell, String place) {
        String path = cell.startsWith("/") ? cell.substring(1) : cell;
        if (!path.matches("\\w[\\w.-]{0,99}(/\\w[\\w.-]{0,99}){0,8}")) {
            throw new CyclescopeException(place + ": '" + cell + "' is not a plain path below the mapfile");
        }
        return path;
    }

    private static String pmu(String role) {
        return switch (role.toLowerCase(Locale.ROOT)) {
            case "core" -> "cpu_core";
            case "atom" -> "cpu_atom";
            case "lowpower_atom" -> "cpu_lowpower";
            default -> "cpu";
        };
    }
}
