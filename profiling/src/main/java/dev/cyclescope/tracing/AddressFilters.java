package dev.cyclescope.tracing;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.internal.tracing.CodeArea;
import dev.cyclescope.internal.tracing.FunctionFinder;
import dev.cyclescope.process.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Turns the user's filters into the kernel's, which has only offsets in files and addresses.
final class AddressFilters {
    private static final Pattern FILTER = Pattern.compile("(?i)(?:(filter|stop)\\s+)?([^@]+?)\\s*(?:@\\s*(.+))?");
    private static final Pattern RANGE = Pattern.compile("(?i)0x([0-9a-f]{1,16})\\s*/\\s*0x(0*[1-9a-f][0-9a-f]{0,14})");

    private AddressFilters() {}

    static List<String> ranges(Recording.Request request) {
        var ranges = new ArrayList<String>();
        for (String filter : request.options().filters) {
            Matcher parts = FILTER.matcher(filter.strip());
            if (!parts.matches()
                    || (parts.group(2).matches("\\d.*")
                            && !RANGE.matcher(parts.group(2)).matches())) {
                throw new CyclescopeException("'" + filter
                        + "' is no filter; write one like main, 'stop exit@/lib/libc.so.6' or 0x1000/0x200");
            }
            String action = parts.group(1) == null ? "filter " : parts.group(1).toLowerCase(Locale.ROOT) + " ";
            Optional<Path> file = Optional.ofNullable(parts.group(3)).map(AddressFilters::real);
            Matcher range = RANGE.matcher(parts.group(2));
            if (range.matches()) {
                ranges.add(action + "0x" + range.group(1) + "/0x" + range.group(2)
                        + file.map(AddressFilters::at).orElse(""));
            } else {
                extents(parts.group(2), file.map(List::of).orElseGet(() -> filesOf(request)))
                        .forEach(extent -> ranges.add(action + extent));
            }
        }
        return ranges;
    }

    private static List<String> extents(String name, List<Path> files) {
        List<String> extents = files.stream()
                .flatMap(file -> FunctionFinder.find(file, name).stream()
                        .filter(extent -> extent.sizeBytes() > 0)
                        .map(extent -> "0x%x/0x%x%s".formatted(extent.fileOffset(), extent.sizeBytes(), at(file))))
                .toList();
        if (extents.isEmpty()) {
            throw new CyclescopeException("there is no function " + name + " with a size in "
                    + (files.size() == 1 ? files.getFirst() : "the target's files") + "; name its file as in " + name
                    + "@FILE");
        }
        return extents;
    }

    private static String at(Path file) {
        if (file.toString().matches("(?s).*[\\s,].*")) {
            throw new CyclescopeException(
                    "the kernel cannot filter by " + file + ", since its path has a space or a comma");
        }
        return "@" + file;
    }

    private static Path real(String name) {
        try {
            return Path.of(name).toRealPath();
        } catch (IOException | InvalidPathException failure) {
            throw new CyclescopeException("cannot filter by " + name + ": there is no such file", failure);
        }
    }

    /// A command's program, or all that running processes have mapped.
    private static List<Path> filesOf(Recording.Request request) {
        if (!request.tracesCommand()) {
            return request.processes().stream()
                    .flatMap(pid -> CodeArea.of(pid).stream())
                    .filter(area -> area.path().startsWith("/") && !area.isInNoFile())
                    .map(area -> Path.of(area.path()))
                    .distinct()
                    .toList();
        }
        String program = request.target().command().getFirst();
        return List.of(real(Programs.find(program).map(File::getPath).orElse(program)));
    }
}
