package io.millrace.datax;

import static java.util.stream.Collectors.joining;

import io.millrace.api.Settings;
import io.millrace.core.job.PluginConfig;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// The configuration of `streamreader`, which generates rows.
record StreamReaderConfig(PluginConfig source) implements ReaderConfig {
    static StreamReaderConfig of(ConfigNode parameter) {
        String[] generatorSpecs = parameter.get("column").getItems().stream()
                .map(StreamReaderConfig::formatGeneratorSpec)
                .toArray(String[]::new);
        if (generatorSpecs.length == 0) {
            throw parameter.get("column").createError("is missing");
        }
        return new StreamReaderConfig(new PluginConfig(
                "generator",
                Settings.NONE
                        .with(
                                "sliceRecordCount",
                                parameter.get("sliceRecordCount").requireText())
                        .with("column", generatorSpecs)));
    }

    private static String formatGeneratorSpec(ConfigNode column) {
        String type = column.get("type").findText().orElse("string").toLowerCase(Locale.ROOT);
        Optional<String> format = column.get("dateFormat").findText();
        UnaryOperator<String> normalizer = text ->
                type.equals("date") && format.isPresent() ? normalizeDate(column, text.strip(), format.get()) : text;
        Optional<String> bounds = column.get("random").findText();
        return column.get("value")
                .findRawText()
                .map(normalizer)
                .map("value:"::concat)
                .orElseGet(() -> {
                    String range = bounds.orElseThrow(() -> column.createError("must specify value or random"));
                    return type.replace("bytes", "string").replace("boolean", "bool") + ":"
                            + Stream.of(range.split(",", -1)).map(normalizer).collect(joining(","));
                });
    }

    private static String normalizeDate(ConfigNode column, String text, String format) {
        try {
            var formatter = new DateTimeFormatterBuilder()
                    .appendPattern(format)
                    .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
                    .toFormatter(Locale.US);
            return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT)
                    .format(LocalDateTime.parse(text, formatter));
        } catch (DateTimeException | IllegalArgumentException _) {
            throw column.createError("has a date that does not match its dateFormat");
        }
    }
}
