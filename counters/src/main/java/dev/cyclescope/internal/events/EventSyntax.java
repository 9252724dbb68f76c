package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import java.util.ArrayList;
import java.util.List;

/// Splits a list such as `cycles:u,{cpu/event=0x3c,umask=1/,branches}:k` into its events.
final class EventSyntax {
    /// One event's text, with the modifiers of its group added to its own.
    record Item(String text, int group) {}

    private static final int MOST_CHARACTERS = 1 << 20;
    private static final int MOST_CHARACTERS_OF_AN_EVENT = 1024;

    private final List<Item> items = new ArrayList<>();
    private int groups;
    private String list = "";
    private int at;

    private EventSyntax() {}

    static List<Item> split(List<String> lists) {
        var syntax = new EventSyntax();
        lists.forEach(syntax::read);
        return syntax.items;
    }

    private void read(String text) {
        if (text.length() > MOST_CHARACTERS) {
            throw new CyclescopeException("a list of events may have at most " + MOST_CHARACTERS + " characters");
        }
        list = text;
        at = 0;
        while (skipSeparators()) {
            if (list.charAt(at) == '{') {
                readGroup();
            } else if (list.charAt(at) == '}') {
                throw new CyclescopeException("'" + list + "' has a '}' without a '{'");
            } else {
                items.add(new Item(word(), Event.NO_GROUP));
            }
        }
    }

    private void readGroup() {
        var members = new ArrayList<String>();
        for (at++; skipSeparators() && list.charAt(at) != '}'; members.add(word())) {
            if (list.charAt(at) == '{') {
                throw new CyclescopeException("'" + list + "' has a group inside a group");
            }
        }
        if (at == list.length() || members.isEmpty()) {
            throw new CyclescopeException(
                    "'" + list + (at == list.length() ? "' lacks its closing '}'" : "' has an empty group"));
        }
        at++;
        String modifiers = list.startsWith(":", at) ? word() : "";
        for (String member : members) {
            items.add(new Item(member + modifiers, groups));
        }
        groups++;
    }

    private boolean skipSeparators() {
        while (at < list.length() && isSeparator(list.charAt(at))) {
            at++;
        }
        return at < list.length();
    }

    private static boolean isSeparator(char c) {
        return c == ',' || c == ';' || Character.isWhitespace(c) || c == '\uFEFF';
    }

    private String word() {
        int start = at;
        // A breakpoint's one slash comes before its length, and opens no terms.
        boolean breakpoint = Breakpoints.isOne(list.substring(at, Math.min(list.length(), at + 4)));
        boolean inTerms = false;
        for (; at < list.length(); at++) {
            char c = list.charAt(at);
            if (!inTerms && (isSeparator(c) || c == '{' || c == '}')) {
                break;
            }
            inTerms ^= c == '/' && !breakpoint;
        }
        if (at - start > MOST_CHARACTERS_OF_AN_EVENT) {
            throw new CyclescopeException("an event may have at most " + MOST_CHARACTERS_OF_AN_EVENT + " characters");
        }
        return list.substring(start, at).strip();
    }

    /// A number as perf reads one: decimal, or hexadecimal after `0x`.
    static long number(String what, String text) {
        try {
            return text.regionMatches(true, 0, "0x", 0, 2)
                    ? Long.parseUnsignedLong(text.substring(2), 16)
                    : Long.parseUnsignedLong(text);
        } catch (NumberFormatException _) {
            throw new CyclescopeException(what + " needs a number such as 12 or 0xc, not '" + text + "'");
        }
    }

    static boolean isWildcard(String pattern) {
        return pattern.contains("*") || pattern.contains("?");
    }

    /// Whether `name` fits a pattern with `*` and `?`, in any letter case.
    static boolean matches(String pattern, String name) {
        int p = 0;
        int afterStar = -1;
        int resume = 0;
        for (int n = 0; n < name.length(); ) {
            if (pattern.startsWith("*", p)) {
                afterStar = ++p;
                resume = n;
            } else if (pattern.startsWith("?", p) || pattern.regionMatches(true, p, name, n, 1)) {
                p++;
                n++;
            } else if (afterStar >= 0) {
                p = afterStar;
                n = ++resume;
            } else {
                return false;
            }
        }
        return pattern.substring(p).replace("*", "").isEmpty();
    }
}
