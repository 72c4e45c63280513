package io.millrace.format.csv;

import static java.util.stream.Collectors.joining;

import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.format.Format;
import io.millrace.testkit.FormatContract;
import java.nio.charset.Charset;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("listVariants")
final class CsvContractTest extends FormatContract {
    record Variant(String encoding, String fieldDelimiter, String lineDelimiter, String quote) {}

    private final Variant variant;

    CsvContractTest(Variant variant) {
        this.variant = variant;
    }

    static Stream<Variant> listVariants() {
        return Stream.of(
                new Variant("UTF-8", "\t", "\n", ""),
                new Variant("UTF-8", ",", "\n", "\""),
                new Variant("UTF-8", "||", "\r\n", "'"),
                new Variant("GB18030", "|", "\n", "\""),
                new Variant("UTF-16", ",", "\n", "\""),
                new Variant("UTF-16LE", "\t", "\n", ""));
    }

    @Override
    protected Factory<Format> factory() {
        return CsvPlugin.FACTORY;
    }

    @Override
    protected Settings settings() {
        return Settings.NONE
                .with("ENCODING", variant.encoding())
                .with("FIELD_DELIMITER", variant.fieldDelimiter())
                .with("LINE_DELIMITER", variant.lineDelimiter())
                .with("FIELD_OPTIONALLY_ENCLOSED_BY", variant.quote());
    }

    @Override
    protected byte[] row(String id, String name, String note) {
        return encodeRow(id, name, note);
    }

    @Override
    protected byte[] badRow() {
        return encodeRow("one", "field", "too", "many");
    }

    private byte[] encodeRow(String... values) {
        return Stream.of(values)
                .map(this::encodeField)
                .collect(joining(variant.fieldDelimiter(), "", variant.lineDelimiter()))
                .getBytes(Charset.forName(variant.encoding()));
    }

    private String encodeField(String value) {
        if (value == null) {
            return "\\N";
        }
        String quote = variant.quote();
        return quote.isEmpty()
                ? value.replaceAll("[\\\\\t\r\n]", "\\\\$0")
                : quote + value.replace("\\", "\\\\").replace(quote, quote + quote) + quote;
    }
}
