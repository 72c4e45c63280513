package io.millrace.sql;

import io.millrace.api.Wording;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// Distinguishes Millrace statements from pass-through statements. A misspelled Millrace statement counts as one, so
/// that its passwords are not sent to the database.
final class StatementClassifier {
    private static final Set<String> MILLRACE_VERBS = Set.of("PAUSE", "RESUME", "STOP", "REPLAY", "PURGE");

    private StatementClassifier() {}

    /// @param words the leading words of a statement, in uppercase
    static boolean isMillraceStatement(List<String> words) {
        for (int i = 1; i < words.size(); i++) {
            if (isSimilar(words.get(i - 1), "ROUTINE") && isSimilar(words.get(i), "LOAD")) {
                return true;
            }
        }
        if (words.isEmpty()) {
            return false;
        }
        String verb = words.getFirst();
        List<String> rest = words.stream()
                .skip(1)
                .dropWhile(word -> word.equals("OR") || word.equals("ALL") || isSimilar(word, "REPLACE"))
                .toList();
        // PostgreSQL has ALTER ROUTINE and DROP ROUTINE.
        boolean hasPartialKeyword = (isSimilar(verb, "CREATE") || verb.equals("SHOW"))
                && (startsWithKeyword(rest, "ROUTINE") || startsWithKeyword(rest, "LOAD"));
        boolean isSharedVerb =
                Stream.of("CREATE", "ALTER", "DROP", "SHOW").anyMatch(sharedVerb -> isSimilar(verb, sharedVerb));
        return MILLRACE_VERBS.contains(verb)
                || hasPartialKeyword
                || (isSharedVerb
                        && (startsWithKeyword(rest, "ROUTINELOAD")
                                || startsWithKeyword(rest, "DATASOURCE")
                                || isDataSource(rest)));
    }

    private static boolean startsWithKeyword(List<String> words, String keyword) {
        return !words.isEmpty() && isSimilar(words.getFirst(), keyword);
    }

    private static boolean isDataSource(List<String> words) {
        return words.size() > 1 && words.getFirst().equals("DATA") && isSimilar(words.get(1), "SOURCE");
    }

    private static boolean isSimilar(String word, String keyword) {
        // CREATE LOCAL TEMPORARY TABLE is a pass-through statement.
        return Math.abs(word.length() - keyword.length()) <= 1
                && !word.equals("LOCAL")
                && Wording.findClosestName(word, List.of(keyword)).isPresent();
    }
}
