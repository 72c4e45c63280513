package io.millrace.format.csv;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;

/// The options of the CSV format, and the validation of their combinations.
final class CsvOptions {
    static final Option<String> LINE_DELIMITER =
            createDelimiterOption("LINE_DELIMITER").orElse("\n").help("The characters that end a row.");
    static final Option<String> FIELD_DELIMITER =
            createDelimiterOption("FIELD_DELIMITER").orElse("\t").help("The characters between two fields.");
    static final Option<String> ESCAPE =
            Option.text("ESCAPE").orElse("\\").help("The character that starts an escape sequence, or '' for none.");
    static final Option<String> ENCLOSURE = Option.text("FIELD_OPTIONALLY_ENCLOSED_BY")
            .orElse("")
            .help("The quote character that may enclose a field, or '' for none.");
    static final Option<Charset> ENCODING = Option.text("ENCODING")
            .map(CharsetResolver::resolveName)
            .orElse("UTF8MB4")
            .help("The character set of the messages.");
    static final Option<List<String>> NULL_IF = Option.list("NULL_IF").orElse().help("Values that are read as NULL.");
    static final Option<Boolean> SKIP_BLANK_LINES = Option.flag("SKIP_BLANK_LINES")
            .orElse("FALSE")
            .help("Skips blank lines, which are otherwise rows of one empty field.");
    static final Option<Boolean> TRIM_SPACE =
            Option.flag("TRIM_SPACE").orElse("FALSE").help("Removes the spaces at both ends of each value.");
    static final Option<Boolean> EMPTY_FIELD_AS_NULL =
            Option.flag("EMPTY_FIELD_AS_NULL").orElse("FALSE").help("Reads an empty value as NULL.");
    static final Option<Boolean> ALLOW_MISSING_COLUMNS = Option.flag("allow_missing_columns")
            .orElse("FALSE")
            .help("Pads a row that has too few fields with NULL. Such a row is otherwise invalid.");

    static final Option<Boolean> ALLOW_EXTRA_COLUMNS = Option.flag("allow_extra_columns")
            .orElse("FALSE")
            .help("Ignores the fields after the last one that the job reads. Such a row is otherwise invalid.");
    static final Option<Boolean> SKIP_EMPTY_ROWS =
            Option.flag("SKIP_EMPTY_ROWS").orElse("FALSE").help("Skips rows that contain only delimiters and spaces.");
    static final Option<Boolean> UNQUOTED_NULL = Option.flag("UNQUOTED_NULL")
            .orElse("TRUE")
            .help("Reads an unquoted NULL as NULL, if a quote character is set.");
    static final Option<Boolean> STRICT_QUOTES = Option.flag("STRICT_QUOTES")
            .orElse("FALSE")
            .help(
                    "Makes a row invalid if a quoted field has an unescaped quote, which is otherwise part of the value.");
    static final Option<Long> SKIP_HEADER = Option.integer("SKIP_HEADER", 0, 10_000)
            .orElse("0")
            .help("The number of lines to skip at the start of each file or message.");
    static final Option<Boolean> PARSE_HEADER = Option.flag("PARSE_HEADER")
            .orElse("FALSE")
            .help("Reads the first row after the skipped lines as a header, and maps fields by name.");

    static final Option<Boolean> SKIP_REPEATED_HEADER = Option.flag("SKIP_REPEATED_HEADER")
            .orElse("TRUE")
            .help("Skips a row that equals the header, as in concatenated files.");
    static final Option<Boolean> REJECT_JOINED_ROWS = Option.flag("REJECT_JOINED_ROWS")
            .orElse("FALSE")
            .help("Makes a row invalid if its quotes join lines that each look like a row.");
    static final Option<Boolean> UNQUOTED_EMPTY_AS_NULL = Option.flag("UNQUOTED_EMPTY_AS_NULL")
            .orElse("FALSE")
            .help("Reads an empty field as NULL unless it is quoted, as PostgreSQL does.");
    static final Option<List<String>> FORCE_NOT_NULL =
            Option.list("FORCE_NOT_NULL").orElse().help("The columns to which UNQUOTED_EMPTY_AS_NULL does not apply.");
    static final Option<List<String>> FORCE_NULL =
            Option.list("FORCE_NULL").orElse().help("The columns in which a quoted empty field is NULL.");

    static final Option<CompatibilityMode> COMPATIBILITY_MODE = Option.text("CSV_RULES")
            .map(CompatibilityMode::parse)
            .orElse("OCEANBASE")
            .help("The rules for quotes, escapes and NULL: OCEANBASE, DORIS or STARROCKS.");
    static final Option<Boolean> TRIM_DOUBLE_QUOTES = Option.flag("trim_double_quotes")
            .orElse("FALSE")
            .help("Removes one pair of double quotes around a value. A delimiter between them still ends the field.");

    static final List<Option<?>> ALL = List.of(
            COMPATIBILITY_MODE,
            TRIM_DOUBLE_QUOTES,
            LINE_DELIMITER,
            FIELD_DELIMITER,
            ESCAPE,
            ENCLOSURE,
            ENCODING,
            NULL_IF,
            SKIP_BLANK_LINES,
            TRIM_SPACE,
            EMPTY_FIELD_AS_NULL,
            ALLOW_MISSING_COLUMNS,
            ALLOW_EXTRA_COLUMNS,
            SKIP_EMPTY_ROWS,
            UNQUOTED_NULL,
            STRICT_QUOTES,
            SKIP_HEADER,
            PARSE_HEADER,
            SKIP_REPEATED_HEADER,
            REJECT_JOINED_ROWS,
            UNQUOTED_EMPTY_AS_NULL,
            FORCE_NOT_NULL,
            FORCE_NULL);

    private final Settings settings;

    private CsvOptions(Settings settings) {
        this.settings = settings;
    }

    /// @throws InvalidJobException if the settings conflict
    static CsvDialect createDialect(Settings settings) {
        return new CsvOptions(settings).createDialect();
    }

    private static Option<String> createDelimiterOption(String name) {
        return Option.text(name).map(text -> {
            if (text.isEmpty()) {
                throw new IllegalArgumentException("expected at least one character");
            }
            return text;
        });
    }

    private CsvDialect createDialect() {
        // The reverse is allowed, because the line delimiter is matched first: '|' may separate fields if '|\n' ends
        // rows.
        requireDistinct(FIELD_DELIMITER, LINE_DELIMITER);
        ByteSequence enclosure = parseCharacter(ENCLOSURE);
        ByteSequence escape = parseCharacter(ESCAPE);
        return new CsvDialect(
                settings.get(COMPATIBILITY_MODE),
                parseBytes(LINE_DELIMITER),
                parseBytes(FIELD_DELIMITER),
                enclosure,
                // An escape character that equals the quote means doubled quotes, which are always supported.
                escape.equals(enclosure) ? ByteSequence.NONE : escape,
                settings.get(NULL_IF).stream()
                        .map(text -> parseBytes(NULL_IF, text))
                        .toList(),
                settings.get(SKIP_BLANK_LINES),
                settings.get(TRIM_SPACE),
                settings.get(TRIM_DOUBLE_QUOTES),
                settings.get(EMPTY_FIELD_AS_NULL),
                settings.get(ALLOW_MISSING_COLUMNS),
                settings.get(ALLOW_EXTRA_COLUMNS),
                settings.get(SKIP_EMPTY_ROWS),
                settings.get(UNQUOTED_NULL),
                settings.get(STRICT_QUOTES),
                settings.get(SKIP_HEADER),
                settings.get(PARSE_HEADER),
                settings.get(SKIP_REPEATED_HEADER),
                settings.get(REJECT_JOINED_ROWS),
                new CsvDialect.EmptyFields(
                        settings.get(UNQUOTED_EMPTY_AS_NULL), settings.get(FORCE_NOT_NULL), settings.get(FORCE_NULL)));
    }

    private ByteSequence parseCharacter(Option<String> option) {
        ByteSequence sequence = parseBytes(option);
        if (sequence.getLength() > 1) {
            throw new InvalidJobException(
                    "%s is longer than one byte in UTF-8. Specify one ASCII character, or '' for none."
                            .formatted(formatOption(option)));
        }
        requireDistinct(FIELD_DELIMITER, option);
        requireDistinct(LINE_DELIMITER, option);
        return sequence;
    }

    private void requireDistinct(Option<String> outer, Option<String> inner) {
        if (parseBytes(outer).contains(parseBytes(inner))) {
            String relation = parseBytes(outer).equals(parseBytes(inner)) ? "is the same as" : "contains";
            throw new InvalidJobException("%s %s %s, which is ambiguous. Change one of them."
                    .formatted(formatOption(outer), relation, formatOption(inner)));
        }
    }

    private ByteSequence parseBytes(Option<String> option) {
        return parseBytes(option, settings.get(option));
    }

    private ByteSequence parseBytes(Option<?> option, String text) {
        try {
            return ByteSequence.parse(text, settings.get(ENCODING));
        } catch (CharacterCodingException e) {
            throw new InvalidJobException(
                    "The bytes %s in %s are not valid %s. Specify complete characters, or change %s."
                            .formatted(Wording.quote(text), option.name(), settings.get(ENCODING), ENCODING.name()),
                    e);
        }
    }

    private String formatOption(Option<String> option) {
        return option.name() + " " + Wording.quote(settings.get(option));
    }
}
