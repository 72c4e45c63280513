package io.millrace.format.csv;

import io.millrace.api.PluginDescriptor;
import io.millrace.api.Settings;
import io.millrace.api.format.Format;
import java.nio.charset.Charset;

/// Configures CSV as the format of a job.
public record Csv(Settings settings) implements PluginDescriptor<Format> {
    /// CSV with the field delimiter `delimiter`, a backslash as the escape character, and no quote character.
    public static Csv delimitedBy(String delimiter) {
        return new Csv(Settings.NONE).option(CsvOptions.FIELD_DELIMITER.name(), delimiter);
    }

    /// Sets the quote character that may enclose a field.
    public Csv quotedBy(char quote) {
        return option(CsvOptions.ENCLOSURE.name(), String.valueOf(quote));
    }

    /// Disables the escape character, so that a backslash is literal.
    public Csv withoutEscape() {
        return option(CsvOptions.ESCAPE.name(), "");
    }

    /// Maps fields to columns by the header in the first line of each message or file.
    public Csv withHeader() {
        return option(CsvOptions.PARSE_HEADER.name(), "TRUE");
    }

    public Csv nullIf(String... values) {
        return option(CsvOptions.NULL_IF.name(), values);
    }

    public Csv encoding(Charset charset) {
        return option(CsvOptions.ENCODING.name(), charset.name());
    }

    /// Sets the option `key`, as the `FORMAT` clause does.
    public Csv option(String key, String... values) {
        return new Csv(settings.with(key, values));
    }

    @Override
    public String type() {
        return "csv";
    }
}
