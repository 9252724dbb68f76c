package dev.cyclescope.internal.events;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/// Finds the names that a misspelt one was probably meant to be.
public final class Spelling {
    private static final int MOST_SUGGESTIONS = 3;

    private Spelling() {}

    /// A question such as "did you mean cycles?", if any name is near enough.
    public static Optional<String> suggestion(String typed, Collection<String> names) {
        List<String> near = nearest(typed, names);
        near = near.isEmpty() ? withTheSameWords(typed, names) : near;
        return near.isEmpty() ? Optional.empty() : Optional.of("did you mean " + String.join(" or ", near) + "?");
    }

    private static List<String> nearest(String typed, Collection<String> names) {
        int allowed = Math.clamp(typed.length() / 4, 1, 4);
        Map<String, Integer> distances = new TreeMap<>();
        for (String name : names) {
            if (Math.abs(name.length() - typed.length()) <= allowed) {
                distances.put(name, distance(plain(typed), plain(name)));
            }
        }
        return best(distances, allowed);
    }

    private static List<String> best(Map<String, Integer> distances, int allowed) {
        int least = distances.values().stream().reduce(allowed, Math::min);
        return distances.entrySet().stream()
                .filter(entry -> entry.getValue() == least)
                .limit(MOST_SUGGESTIONS)
                .map(Map.Entry::getKey)
                .toList();
    }

    /// Finds a name that was cut short, or that another generation words a little differently.
    private static List<String> withTheSameWords(String typed, Collection<String> names) {
        Set<String> words = words(typed);
        Map<String, Integer> differences = new TreeMap<>();
        for (String name : names) {
            Set<String> others = words(name);
            int shared = (int) others.stream().filter(words::contains).count();
            if (shared == words.size() || (shared >= 3 && shared == words.size() - 1)) {
                differences.put(name, 2 * (words.size() - shared) + others.size() - shared);
            }
        }
        return best(differences, Integer.MAX_VALUE);
    }

    private static Set<String> words(String name) {
        return new HashSet<>(List.of(plain(name).replace(':', '-').split("-", -1)));
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replace('_', '-').replace('.', '-');
    }

    /// Edits needed, with a swap of two neighbours as one.
    private static int distance(String a, String b) {
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replaced = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replaced, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
