package io.millrace.api.internal;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Finds secrets heuristically, in text for which no `Option` declares them. It prefers false positives to leaks.
public final class SecretRedactor {
    /// The replacement for a secret in all output.
    public static final String MASK = "******";

    /// Includes common misspellings.
    private static final String SECRET_NAME =
            "(?:p[as]{2,4}[word]{1,5}|passphrase|pwd|sec[ert]{3}|jaas|token|credential|authorization)";

    /// The colon of `user:password@`, as opposed to that of a URL scheme or a time of day.
    private static final String LOGIN_COLON = ":(?!//|(?<=[ T':]\\d\\d:)\\d\\d\\b)(?=\\S{1,500}@)";

    /// A regular expression for the text that precedes a secret: a name such as `password`, or the colon of a login.
    public static final String SECRET_PREFIX =
            "(?i:" + SECRET_NAME + "[\\w.]*+|\\bidentified(?:\\s++by)?+\\b|" + LOGIN_COLON + ")";

    private static final Pattern BEFORE_SECRET = Pattern.compile(SECRET_PREFIX + "\\W?+(?=.)", Pattern.DOTALL);
    private static final Pattern NEXT_WORD = Pattern.compile(SECRET_PREFIX + "(?=[\\s='\"]*+(\\S{4,500}+))");
    private static final Pattern NEXT_STRINGS = Pattern.compile(SECRET_PREFIX + "[^']{0,100}+('[^']++(?:'.*')?)");
    private static final Pattern SECRET_VALUE =
            Pattern.compile("(?i)^\\s*+(?:jdbc:.*@|\\w++://[^/:]*+:[^/]*@|(?:jdbc:|\\w++://).*[?&;]\\w*" + SECRET_NAME
                    + "=)|PRIVATE KEY-----");

    /// A value that is neither a reference, a mask nor a pattern.
    private static final String LITERAL = "(?!\\$\\{|[*%(\\[\\\\.<]|\\s)[^'\"\\s]";

    private static final Pattern CREDENTIAL = Pattern.compile("""
            (?ix) \\w://[\\w.@%%+-]{0,100}+:(?!\\d++[/?,])%1$s[^/@'"\\s]{0,200}+@[\\w\\[]
                | (?:jdbc:|\\w://)[^'"\\s]{1,500}?[?&;](?:\\w{0,30}(?:password|secret)|pwd|access_token)=%1$s
                | \\b(?:host|server|dbname|user|uid)=[^'"\\n]{1,200}?[\\s;](?<!\\b(?:and|or)\\s)(?:password|pwd)=%1$s
                | \\bidentified\\s++by\\s++['"]%1$s
                | PRIVATE\\ KEY-----\\s*+[\\w+/]{20}""".formatted(LITERAL));
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?i)(?:password|passwd|passphrase|\\bpwd|secret(?:_key)?|密码)['\"]?+\\s*+"
                    + "(?:=\\s*+['\"]?+|[:：]\\s*+['\"]?+(?![a-z]++(?:[,;]|\\s++\\S)))" + LITERAL);

    /// Shorter fragments of a secret occur in any message.
    private static final int MIN_FRAGMENT_LENGTH = 4;

    private SecretRedactor() {}

    /// Returns `text` with everything from the first possible secret onward replaced by [#MASK].
    public static String redactSuffix(String text) {
        Matcher prefix = BEFORE_SECRET.matcher(text);
        return prefix.find() ? text.substring(0, prefix.end()) + MASK : text;
    }

    /// Returns the possible secrets in a `statement` of any SQL dialect.
    public static List<String> findSecrets(String statement) {
        return Stream.of(NEXT_WORD, NEXT_STRINGS)
                .flatMap(value -> value.matcher(statement).results())
                .map(match -> match.group(1))
                .toList();
    }

    /// Masks every fragment of `secrets` in a third-party `message`, which may have escaped them, truncated them or
    /// changed their case.
    public static String redactSecrets(Collection<String> secrets, String message) {
        var redactedIndexes = new BitSet();
        var fragments = new HashSet<String>();
        for (String secret : secrets) {
            String lowerCase = secret.toLowerCase(Locale.ROOT);
            int length = Math.min(MIN_FRAGMENT_LENGTH, lowerCase.length());
            for (int index = 0; index + length <= lowerCase.length(); index++) {
                fragments.add(lowerCase.substring(index, index + length));
            }
        }
        for (int index = 0; index < message.length(); index++) {
            for (int end = index + 1; end <= Math.min(index + MIN_FRAGMENT_LENGTH, message.length()); end++) {
                if (fragments.contains(message.substring(index, end).toLowerCase(Locale.ROOT))) {
                    redactedIndexes.set(index, end);
                }
            }
        }
        var result = new StringBuilder();
        for (int index = 0;
                index < message.length();
                index = redactedIndexes.get(index) ? redactedIndexes.nextClearBit(index) : index + 1) {
            result.append(redactedIndexes.get(index) ? MASK : message.charAt(index));
        }
        return result.toString();
    }

    /// Returns whether free text, such as SQL, contains a private key, or a URL or connection string with a secret.
    public static boolean containsCredential(String text) {
        return CREDENTIAL.matcher(text).find();
    }

    /// Returns whether natural-language `text` assigns a value to a name such as `password`.
    public static boolean assignsPassword(String text) {
        return ASSIGNMENT.matcher(text).find();
    }

    /// Returns whether `value` is certainly a private key or a URL with a secret.
    public static boolean isSecretValue(String value) {
        return SECRET_VALUE.matcher(value).find();
    }
}
