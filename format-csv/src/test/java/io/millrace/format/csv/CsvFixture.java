package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.format.Format;
import io.millrace.testkit.RecordingFields;
import java.util.List;
import java.util.stream.IntStream;

/// Decodes test messages with the CSV format and `settings`.
record CsvFixture(Settings settings) {
    static final CsvFixture DEFAULTS = new CsvFixture(Settings.NONE);
    static final CsvFixture COMMAS = DEFAULTS.with("FIELD_DELIMITER", ",");
    static final CsvFixture QUOTED = COMMAS.with("FIELD_OPTIONALLY_ENCLOSED_BY", "\"");
    static final CsvFixture RFC_4180 = QUOTED.with("ESCAPE", "");

    CsvFixture with(String option, String... values) {
        return new CsvFixture(settings.with(option, values));
    }

    Format createFormat() {
        return CsvPlugin.FACTORY.create(new Context("test", settings, _ -> {}));
    }

    RecordingFields decode(int fieldCount, String message) {
        return decode(fieldCount, message.getBytes(UTF_8));
    }

    RecordingFields decode(int fieldCount, byte[]... messages) {
        return RecordingFields.decodeMessages(createFormat(), createFieldNames(fieldCount), messages);
    }

    static List<String> createFieldNames(int fieldCount) {
        return IntStream.rangeClosed(1, fieldCount).mapToObj(i -> "c" + i).toList();
    }

    @Override
    public String toString() {
        return settings.values().toString();
    }
}
