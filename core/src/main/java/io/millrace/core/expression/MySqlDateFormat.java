package io.millrace.core.expression;

import io.millrace.core.internal.convert.DatePatternDialect;
import io.millrace.core.internal.convert.DatePatternDialect.Token;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/// The format argument of `date_format` and `str_to_date`.
record MySqlDateFormat(List<Token> tokens) {
    private static final Pattern SHORTHAND = Pattern.compile("%[%Tr]");

    /// Parses MySQL's specifiers or, if `format` has none, a pattern such as `yyyy-MM-dd HH:mm:ss`, as Doris does.
    ///
    /// @throws IllegalArgumentException with the expected syntax if `format` is invalid
    static MySqlDateFormat parse(String format) {
        String expanded = SHORTHAND.matcher(format).replaceAll(match -> switch (match.group()) {
            case "%T" -> "%H:%i:%s";
            case "%r" -> "%h:%i:%s %p";
            default -> match.group();
        });
        return new MySqlDateFormat(
                (format.contains("%") ? DatePatternDialect.MYSQL : DatePatternDialect.DORIS).tokenize(expanded));
    }

    boolean isDateOnly() {
        return tokens.stream().noneMatch(token -> token.field().isTimeField());
    }

    DateTimeFormatter createFormatter() {
        var builder = new DateTimeFormatterBuilder();
        for (Token token : tokens) {
            switch (token.field()) {
                case LITERAL -> builder.appendLiteral(token.text());
                // The pattern letters for weeks depend on the locale.
                case ISO_WEEK_YEAR -> builder.appendValue(IsoFields.WEEK_BASED_YEAR, 4);
                case ISO_WEEK -> builder.appendValue(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2);
                default -> builder.appendPattern(token.field().getJavaPattern());
            }
        }
        return builder.toFormatter(Locale.US);
    }
}
