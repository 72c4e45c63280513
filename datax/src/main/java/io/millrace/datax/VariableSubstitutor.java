package io.millrace.datax;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.internal.SecretRedactor;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/// Replaces `$name` and `${name}` in the text of a job file, before it is parsed.
final class VariableSubstitutor {
    /// `${env:NAME}` and similar forms are secret references. `$[yyyymmdd]` is a DataWorks variable, and `$[0]` a JSON
    /// path.
    private static final String VARIABLE_SYNTAX =
            "\\$\\{(?!env:|file:|secret:)([^}$\"\\n]++)}|\\$([A-Za-z_]\\w*|\\[(?i:yy|mm|dd|hh|add_)[^]$\"\\n]*+])";

    /// A string, a comment, an unquoted key, or a variable outside them. An unterminated token extends to the end of
    /// the text, so that matching takes linear time.
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)\"(?:[^\"\\\\]++|\\\\.)*+\"?|'(?:[^'\\\\]++|\\\\.)*+'?|(?://|#)[^\\n]*+|/\\*.*?(?:\\*/|\\z)|\\b\\w++(?=\\s*+:)|"
                    + VARIABLE_SYNTAX);

    /// `$$` does not start a variable: it is a PostgreSQL dollar quote, a part of a password, or a mistake.
    private static final Pattern VARIABLE = Pattern.compile("\\$\\$|" + VARIABLE_SYNTAX);
    private static final Pattern DOUBLE_DOLLAR = Pattern.compile("\\$\\$(?:\\{?+([A-Za-z_]\\w*+))?");
    private static final Pattern PASSWORD_CLAUSE = Pattern.compile("(?i)(?:password|identified\\s++by)\\s*+=?+\\s*+'");
    private static final Pattern COLON = Pattern.compile("\\s*+:");
    private static final Pattern SECRET_KEY = Pattern.compile(SecretRedactor.SECRET_PREFIX + "|(?i)url");

    private static final Pattern SELECTION_KEY = Pattern.compile("[\"']?(table|where|querySql|path|fileName)[\"']?");

    private final Map<String, String> values;
    private final SortedMap<String, String> selectionValues = new TreeMap<>();
    private final Set<String> undefinedNames = new TreeSet<>();
    private boolean isInSecret;
    private boolean isInSelection;

    /// The text of a job file after substitution.
    ///
    /// @param selectionValues the variables that select the rows or the output file, with their values
    record Result(String text, SortedMap<String, String> selectionValues) {}

    private VariableSubstitutor(Map<String, String> values) {
        this.values = values;
    }

    /// Returns `text` with each variable replaced by its value. A value inside a string is escaped.
    ///
    /// @throws InvalidJobException if a variable is not in `values`
    static Result substituteVariables(String text, Map<String, String> values) {
        var substitutor = new VariableSubstitutor(values);
        String substituted = TOKEN.matcher(text)
                .replaceAll(token -> Matcher.quoteReplacement(substitutor.substituteVariables(
                        token.group(),
                        COLON.matcher(text).region(token.end(), text.length()).lookingAt())));
        if (!substitutor.undefinedNames.isEmpty()) {
            throw new InvalidJobException(
                    "No value is specified for %s. Add -D %s=..., or write \\u0024 for a literal dollar sign."
                            .formatted(
                                    String.join(", ", substitutor.undefinedNames),
                                    substitutor.undefinedNames.iterator().next().substring(1)));
        }
        return new Result(substituted, substitutor.selectionValues);
    }

    private String substituteVariables(String token, boolean isKey) {
        if (token.startsWith("/") || token.startsWith("#")) {
            return token;
        }
        isInSecret = isKey ? SECRET_KEY.matcher(token).find() : isInSecret;
        isInSelection = isKey ? SELECTION_KEY.matcher(token).matches() : isInSelection;
        checkDoubleDollars(token);
        return VARIABLE.matcher(token).replaceAll(match -> Matcher.quoteReplacement(resolveVariable(match, token)));
    }

    /// Rejects `$$name`, unless it opens a dollar-quoted string or is a part of a password, and no `name` is defined.
    private void checkDoubleDollars(String token) {
        List<MatchResult> matches = DOUBLE_DOLLAR.matcher(token).results().toList();
        boolean mayBeSecret = isInSecret || PASSWORD_CLAUSE.matcher(token).find();
        for (int index = 0; index < matches.size(); index++) {
            String name = matches.get(index).group(1);
            boolean opensQuote = matches.size() % 2 == 0
                    && index % 2 == 0
                    && matches.get(index + 1).group(1) == null;
            if (name != null && (values.containsKey(name) || !(opensQuote || mayBeSecret))) {
                throw new InvalidJobException(
                        "$$%s is not a variable, and would be sent as text. Write $%<s for the value of -D %<s=..., or \\u0024 for each literal dollar sign."
                                .formatted(name));
            }
        }
    }

    private String resolveVariable(MatchResult match, String token) {
        String name = match.group(1) == null ? match.group(2) : match.group(1);
        String value = name == null ? null : values.get(name);
        if (name != null && value != null) {
            if (isInSelection) {
                selectionValues.put(name, value);
            }
            String quoted = JsonMapper.shared().writeValueAsString(value);
            String escaped = quoted.substring(1, quoted.length() - 1);
            return token.startsWith("$") ? value : token.startsWith("'") ? escaped.replace("'", "\\'") : escaped;
        }
        // Inside a password, a dollar sign is literal, and the text after it must not be shown.
        boolean mayBeSecret = isInSecret && match.group(1) == null;
        if (name != null && (!mayBeSecret || token.equals("\"" + match.group() + "\""))) {
            undefinedNames.add(mayBeSecret ? "$... in a password" : "$" + Wording.escapeControlCharacters(name));
        }
        return match.group();
    }
}
