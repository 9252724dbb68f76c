package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.internal.linux.Arch;
import dev.cyclescope.internal.records.EventAttr;
import java.util.List;
import java.util.Locale;

/// Hardware breakpoints, written `mem:ADDRESS[/LENGTH][:ACCESS][:MODIFIERS]`.
final class Breakpoints {
    /// What a breakpoint's text says.
    record Parsed(Event.Encoding encoding, String modifiers) {}

    private static final int READ = 1;
    private static final int WRITE = 2;
    private static final int EXECUTE = 4;

    private Breakpoints() {}

    static boolean isOne(String text) {
        return text.regionMatches(true, 0, "mem:", 0, 4);
    }

    static Parsed parse(String typed, Arch arch) {
        String[] parts = typed.split(":", 4);
        String[] place = parts[1].split("/", 2);
        long address = EventSyntax.number("the address of '" + typed + "'", place[0]);
        boolean hasAccess = parts.length > 2 && parts[2].matches("(?i)[rwx]+");
        String access = hasAccess ? parts[2].toLowerCase(Locale.ROOT) : "rw";
        int type = (access.contains("r") ? READ : 0)
                | (access.contains("w") ? WRITE : 0)
                | (access.contains("x") ? EXECUTE : 0);
        if (type > EXECUTE) {
            throw new CyclescopeException("'" + typed + "' mixes x with r or w; a breakpoint watches code or data");
        }
        if (type == READ && arch == Arch.X86_64) {
            throw new CyclescopeException("x86 cannot watch reads alone, as '" + typed + "' asks; use :rw");
        }
        long length = place.length > 1
                ? EventSyntax.number("the length of '" + typed + "'", place[1])
                : type == EXECUTE && arch == Arch.X86_64 ? Long.BYTES : Integer.BYTES;
        if (type != EXECUTE && arch == Arch.X86_64 && (Long.bitCount(length) != 1 || (address & (length - 1)) != 0)) {
            throw new CyclescopeException("'" + typed + "' watches " + length + " bytes; the length must be 1, 2, 4"
                    + " or 8, as in mem:0x1001/1, and the address a multiple of it");
        }
        String modifiers = String.join(":", List.of(parts).subList(hasAccess ? 3 : 2, parts.length));
        return new Parsed(
                new Event.Encoding("breakpoint", false, EventAttr.TYPE_BREAKPOINT, 0, address, length, type),
                modifiers);
    }
}
