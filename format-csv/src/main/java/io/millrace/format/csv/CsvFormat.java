package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Settings;
import io.millrace.api.format.Cutter;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser;
import io.millrace.api.sink.Column;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;

/// Delimited text in one dialect and encoding.
record CsvFormat(Settings settings, CsvDialect dialect, Charset encoding) implements Format, Guesser {
    static CsvFormat of(Settings settings) {
        return new CsvFormat(settings, CsvOptions.createDialect(settings), settings.get(CsvOptions.ENCODING));
    }

    @Override
    public Decoder open(Fields out) {
        return encoding.equals(UTF_8) ? new CsvDecoder(dialect, out) : new TranscodingDecoder(encoding, dialect, out);
    }

    @Override
    public Decoder openKeys(Fields out) {
        return of(settings.with(CsvOptions.SKIP_HEADER.name(), "0").with(CsvOptions.PARSE_HEADER.name(), "FALSE"))
                .open(out);
    }

    @Override
    public Cutter cutter(List<String> fieldNames) {
        var utf8Cutter = new CsvCutter(dialect, fieldNames);
        return encoding.equals(UTF_8) ? utf8Cutter : new TranscodingCutter(encoding, utf8Cutter);
    }

    @Override
    public Optional<DetectedFormat> guess(DetectionInput input, List<Column> columns, Settings userSettings) {
        return Optional.of(CsvDetector.detectFormat(input, columns, userSettings));
    }
}
