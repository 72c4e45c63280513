package io.millrace.format.csv;

import static io.millrace.toolkit.ByteSearch.NO_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Settings;
import io.millrace.api.format.Cutter;
import io.millrace.api.format.DetectionInput;
import io.millrace.toolkit.ByteSearch;
import java.nio.charset.Charset;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/// Scans the physical lines of the entire input as UTF-8, regardless of quotes. It decodes no field, so it costs a
/// small fraction of a load.
final class LineScanner {
    private final DetectionInput input;
    private final CsvFormat format;
    private boolean isFound;

    /// @param skippedLineCount the number of lines at the start of a file that are not scanned
    LineScanner(DetectionInput input, Settings dialect, long skippedLineCount) {
        this.input = input;
        format = CsvFormat.of(dialect.with(CsvOptions.ENCLOSURE.name(), "")
                .with(CsvOptions.PARSE_HEADER.name(), "FALSE")
                .with(CsvOptions.SKIP_HEADER.name(), String.valueOf(skippedLineCount)));
    }

    /// Passes each line, with its line delimiter, to `visitor`.
    void scanLines(DetectionInput.RecordVisitor visitor) {
        scanAsUtf8(format.cutter(List.of()), visitor);
    }

    /// Whether any line, without trailing white space, satisfies `predicate`.
    boolean containsLine(Predicate<String> predicate) {
        isFound = false;
        scanLines((bytes, startIndex, endIndex) -> {
            isFound = isFound
                    || predicate.test(new String(bytes, startIndex, endIndex - startIndex, UTF_8).stripTrailing());
            return !isFound;
        });
        return isFound;
    }

    /// Whether a blank line precedes one that is not blank.
    boolean containsInnerEmptyLine() {
        var hasEmptyLine = new AtomicBoolean();
        return containsLine(line -> {
            hasEmptyLine.compareAndSet(false, line.isBlank());
            return hasEmptyLine.get() && !line.isBlank();
        });
    }

    /// Whether any line contains `text`. It searches many lines at a time, including the skipped ones.
    boolean containsText(String text) {
        ByteSequence sequence = ByteSequence.of(text);
        var search = new ByteSearch(sequence.getFirstByte(), NO_BYTE, NO_BYTE, NO_BYTE);
        isFound = false;
        Cutter cutter = format.encoding().equals(UTF_8)
                ? this::findLastLineEnd
                : new TranscodingCutter(format.encoding(), this::findLastLineEnd);
        scanAsUtf8(cutter, (bytes, startIndex, endIndex) -> {
            for (int index = search.find(bytes, startIndex, endIndex);
                    index < endIndex && !isFound;
                    index = search.find(bytes, index + 1, endIndex)) {
                isFound = sequence.isPrefixOf(bytes, index, endIndex);
            }
            return !isFound;
        });
        return isFound;
    }

    private void findLastLineEnd(byte[] bytes, int startIndex, int endIndex, Cutter.Pieces out) {
        ByteSequence lineDelimiter = format.dialect().lineDelimiter();
        for (int index = endIndex - 1; index >= startIndex; index--) {
            if (lineDelimiter.isPrefixOf(bytes, index, endIndex)) {
                out.add(index + lineDelimiter.getLength(), 0);
                return;
            }
        }
    }

    private void scanAsUtf8(Cutter cutter, DetectionInput.RecordVisitor visitor) {
        Charset encoding = CharsetResolver.resolveByteOrder(input.getSamples().getFirst(), format.encoding());
        input.scan(
                cutter,
                encoding.equals(UTF_8)
                        ? visitor
                        : (bytes, startIndex, endIndex) -> {
                            byte[] text =
                                    new String(bytes, startIndex, endIndex - startIndex, encoding).getBytes(UTF_8);
                            return visitor.visitRecord(text, 0, text.length);
                        });
    }
}
