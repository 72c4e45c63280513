package io.millrace.core.internal.convert;

import static io.millrace.core.internal.convert.DateField.CLOCK_HOUR;
import static io.millrace.core.internal.convert.DateField.DAY;
import static io.millrace.core.internal.convert.DateField.FRACTION;
import static io.millrace.core.internal.convert.DateField.HOUR;
import static io.millrace.core.internal.convert.DateField.LITERAL;
import static io.millrace.core.internal.convert.DateField.MERIDIEM;
import static io.millrace.core.internal.convert.DateField.MINUTE;
import static io.millrace.core.internal.convert.DateField.MONTH;
import static io.millrace.core.internal.convert.DateField.MONTH_NAME;
import static io.millrace.core.internal.convert.DateField.SECOND;
import static io.millrace.core.internal.convert.DateField.TWO_DIGIT_YEAR;
import static io.millrace.core.internal.convert.DateField.YEAR;
import static java.util.stream.Collectors.joining;

import io.millrace.api.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// A syntax of date patterns, defined by a table of rules. At each position, the first rule that matches applies.
public final class DatePatternDialect {
    /// The options `DATE_FORMAT` and `TIMESTAMP_FORMAT`, which accept the patterns of Oracle, PostgreSQL, Java and
    /// `strftime`. The pivot year is that of POSIX.
    static final DatePatternDialect FORMAT_OPTION = new DatePatternDialect(
            "a format such as 'DD/MM/YYYY HH24:MI:SS', or epoch_seconds, epoch_millis or epoch_micros",
            1969,
            Stream.of(
                    new Rule("(?i:yyyy|uuuu)|%Y", YEAR),
                    new Rule("(?i:yy)|%y", TWO_DIGIT_YEAR),
                    new Rule("(?i:day|dy)|E+|%[aAW]", DateField.WEEKDAY),
                    new Rule("(?i:month|mon|mmmm?)|%[bBM]", MONTH_NAME),
                    new Rule("(?i:ff\\d?|us)|MS|S{3,}|%f", FRACTION),
                    new Rule("(?i:mi)|%i", MINUTE),
                    new Rule("(?i:mm?)|%[mc]", MONTH),
                    new Rule("(?i:dd?)|%[de]", DAY),
                    new Rule("(?i:hh24|hh12|hh?)|%[HIhkl]", HOUR),
                    new Rule("(?i:ss?)|%[Ss]", SECOND),
                    new Rule("(?i:am|pm)|a|%p", MERIDIEM),
                    new Rule("(?i:tzh:tzm|of|x+)|Z+|%z", DateField.OFFSET),
                    new Rule("'([^']*)'", LITERAL),
                    new Rule("\"([^\"]*)\"", LITERAL),
                    new Rule("T|[^A-Za-z%]", LITERAL)));

    /// MySQL's `DATE_FORMAT` and `STR_TO_DATE`. The caller expands the shorthands `%T` and `%r`.
    public static final DatePatternDialect MYSQL = new DatePatternDialect(
            "MySQL's specifiers, as in %Y-%m-%d %H:%i:%s.%f",
            1970,
            Stream.concat(
                    Stream.of(
                            new Rule("[^%]+|%\\z", LITERAL),
                            new Rule("%(%)", LITERAL),
                            new Rule("%I", CLOCK_HOUR),
                            new Rule("%S", SECOND)),
                    Stream.of(DateField.values())
                            .filter(field -> !field.getMySqlSpecifier().isEmpty())
                            .map(field -> new Rule(field.getMySqlSpecifier(), field))));

    /// The Java-style patterns that Doris accepts in addition to MySQL's.
    public static final DatePatternDialect DORIS = new DatePatternDialect(
            MYSQL.expectedSyntax + ", or the pattern letters of yyyy-MM-dd HH:mm:ss",
            MYSQL.pivotYear,
            Stream.of(
                    new Rule("[^A-SU-Ya-z]+", LITERAL),
                    new Rule("yyyy", YEAR),
                    new Rule("MM", MONTH),
                    new Rule("dd", DAY),
                    new Rule("HH", HOUR),
                    new Rule("mm", MINUTE),
                    new Rule("ss", SECOND),
                    new Rule("SSSSSS", FRACTION)));

    /// The subset of [java.text.SimpleDateFormat] that has an equivalent in MySQL, for DataX job files.
    public static final DatePatternDialect SIMPLE_DATE_FORMAT = new DatePatternDialect(
            "the pattern letters of EEE yyyy-MM-dd hh:mm:ss.SSS a, or yy, MMM, MMMM or HH",
            MYSQL.pivotYear,
            Stream.of(
                    new Rule("yyyy(?!y)", YEAR),
                    new Rule("yy(?!y)", TWO_DIGIT_YEAR),
                    new Rule("MMMM(?!M)", MONTH_NAME),
                    new Rule("MMM(?!M)", DateField.SHORT_MONTH_NAME),
                    new Rule("MM?(?!M)", MONTH),
                    new Rule("dd?(?!d)", DAY),
                    new Rule("EEE(?!E)", DateField.SHORT_WEEKDAY),
                    new Rule("HH?(?!H)", HOUR),
                    new Rule("hh?(?!h)", CLOCK_HOUR),
                    new Rule("mm?(?!m)", MINUTE),
                    new Rule("ss?(?!s)", SECOND),
                    new Rule("(?:SSS){1,2}(?!S)", FRACTION),
                    new Rule("a(?!a)", MERIDIEM),
                    new Rule("'([^']*)'", LITERAL),
                    new Rule("[^A-Za-z]", LITERAL)));

    /// One field or literal of a pattern.
    ///
    /// @param text the unquoted content of a literal, or the pattern letters of any other field
    public record Token(DateField field, String text) {}

    /// @param regex matches a token. If it has a group, the group is the token's text.
    private record Rule(Pattern regex, DateField field) {
        Rule(String regex, DateField field) {
            this(Pattern.compile(regex), field);
        }
    }

    private final String expectedSyntax;
    private final int pivotYear;
    private final List<Rule> rules;

    /// @param pivotYear the first of the 100 years that a two-digit year can denote
    private DatePatternDialect(String expectedSyntax, int pivotYear, Stream<Rule> rules) {
        this.expectedSyntax = expectedSyntax;
        this.pivotYear = pivotYear;
        this.rules = rules.toList();
    }

    /// Splits `pattern` into tokens.
    ///
    /// @throws IllegalArgumentException with the expected syntax if a part of `pattern` matches no rule
    public List<Token> tokenize(String pattern) {
        var tokens = new ArrayList<Token>();
        Matcher matcher = rules.getFirst().regex().matcher(pattern);
        for (int index = 0; index < pattern.length(); index = matcher.end()) {
            tokens.add(readToken(matcher, pattern, index));
        }
        return tokens;
    }

    /// Returns `pattern` in the [#MYSQL] dialect.
    public String translateToMySql(String pattern) {
        return tokenize(pattern).stream()
                .map(token -> token.field() == LITERAL
                        ? token.text().replace("%", "%%")
                        : token.field().getMySqlSpecifier())
                .collect(joining());
    }

    /// Returns the year that `twoDigitYear` denotes.
    public int expandYear(int twoDigitYear) {
        return pivotYear + Math.floorMod(twoDigitYear - pivotYear, 100);
    }

    private Token readToken(Matcher matcher, String pattern, int index) {
        for (Rule rule : rules) {
            if (matcher.usePattern(rule.regex()).region(index, pattern.length()).lookingAt()) {
                return new Token(rule.field(), matcher.group(matcher.groupCount()));
            }
        }
        throw new IllegalArgumentException(
                "expected %s, but found %s".formatted(expectedSyntax, Wording.quote(pattern.substring(index))));
    }
}
