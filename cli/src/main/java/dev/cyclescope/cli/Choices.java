package dev.cyclescope.cli;

import dev.cyclescope.cli.output.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/// Options whose value is a list of words.
public final class Choices {
    private Choices() {}

    /// Reads a list of words such as `dso, Symbol`, by the lower-case names of an enum's constants or their aliases.
    public static <E extends Enum<E>> List<E> parse(String option, String list, E[] all, Map<String, E> aliases) {
        var byName = new LinkedHashMap<String, E>();
        for (E choice : all) {
            byName.put(Text.word(choice), choice);
        }
        var chosen = new ArrayList<E>();
        for (String word : list.toLowerCase(Locale.ROOT).replace(',', ' ').split(" ", -1)) {
            E choice = byName.getOrDefault(word, aliases.get(word));
            if (choice != null) {
                chosen.add(choice);
            } else if (!word.isEmpty()) {
                throw new UsageException(
                        option + " has no '" + word + "'; choose from " + String.join(", ", byName.keySet()));
            }
        }
        if (chosen.isEmpty()) {
            throw new UsageException(option + " needs at least one of " + String.join(", ", byName.keySet()));
        }
        return chosen;
    }
}
