package dev.cyclescope.internal.events;

import dev.cyclescope.CyclescopeException;
import dev.cyclescope.events.Event;
import dev.cyclescope.events.Modifiers;
import java.util.EnumSet;

/// Reads modifiers such as `upp`. As in perf, `p` differs from `P`, and `h` from `H`.
final class ModifierLetters {
    /// In the order of [Modifiers.Flag].
    private static final String FLAGS = "PhGHIDeSW";

    private static final String OTHERS = "uUkKp:";
    private static final int MOST_PRECISE = 3;

    private ModifierLetters() {}

    static boolean areValid(String letters) {
        return letters.chars().allMatch(letter -> (FLAGS + OTHERS).indexOf(letter) >= 0);
    }

    static Modifiers parse(String typed, String letters, long period, long frequency) {
        // Several capital Ps can only be an event typed all in capitals.
        String plain = letters.replace("PPP", "ppp")
                .replace("PP", "pp")
                .replace('U', 'u')
                .replace('K', 'k');
        int precise = plain.length() - plain.replace("p", "").length();
        if (!areValid(letters) || precise > MOST_PRECISE) {
            throw new CyclescopeException("the event '" + typed + "' has an unknown modifier; use :u for user mode,"
                    + " :k for the kernel, :p, :pp, :ppp or :P for precision, or one of h G H I D e S W");
        }
        var flags = EnumSet.noneOf(Modifiers.Flag.class);
        for (Modifiers.Flag flag : Modifiers.Flag.values()) {
            if (plain.contains(letter(flag))) {
                flags.add(flag);
            }
        }
        boolean user = plain.contains("u");
        boolean kernel = plain.contains("k");
        Event.Mode mode = user
                ? kernel ? Event.Mode.USER_AND_KERNEL : Event.Mode.USER
                : kernel ? Event.Mode.KERNEL : Event.Mode.PERMITTED;
        return new Modifiers(mode, precise, flags, period, frequency);
    }

    @SuppressWarnings("EnumOrdinal")
    private static String letter(Modifiers.Flag flag) {
        return FLAGS.substring(flag.ordinal(), flag.ordinal() + 1);
    }
}
