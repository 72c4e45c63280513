package io.millrace.format.json;

import io.millrace.api.MillraceException;
import io.millrace.api.format.Cutter;

/// Splits a stream into records: its documents or, if the stream is a single array of rows, that array's elements.
///
/// For an array, the header extends through the opening bracket. Each record is an element with its trailing comma, and
/// the last record extends to the end of the stream.
final class JsonCutter implements Cutter {
    private final JsonFormat format;

    /// Zero unless the stream is a single array.
    private int headerEnd;

    JsonCutter(JsonFormat format) {
        this.format = format;
    }

    @Override
    public void head(byte[] sample, boolean isEntireStream, Pieces out) {
        var scanner = new JsonScanner();
        scanner.reset(sample, JsonText.skipWhitespace(sample, 0, sample.length), sample.length);
        try {
            if (format.stripsArray()) {
                new RootLocator(format.selection(), scanner, () -> skipRows(scanner)).scanDocument();
                headerEnd = scanner.hasToken() ? 0 : headerEnd;
            }
        } catch (MalformedJsonException _) {
            // The sample ends inside the array, or has a syntax error that the decoder will report.
        }
        out.add(headerEnd, JsonText.countLines(sample, 0, headerEnd));
    }

    @Override
    public void cut(byte[] bytes, int start, int end, Pieces out) {
        for (int recordStart = start, recordEnd = findRecordEnd(bytes, start, end);
                recordEnd != JsonBoundaryScanner.NOT_FOUND;
                recordStart = recordEnd, recordEnd = findRecordEnd(bytes, recordStart, end)) {
            out.add(recordEnd, JsonText.countLines(bytes, recordStart, recordEnd));
        }
    }

    @Override
    public boolean isComplete(byte[] remainder) {
        return isSingleArray()
                && JsonBoundaryScanner.findElementEnd(remainder, 0, remainder.length) != JsonBoundaryScanner.NOT_FOUND;
    }

    @Override
    public void end(byte[] remainder) {
        if (isSingleArray() && !isComplete(remainder)) {
            throw new MillraceException(
                    "The JSON array is never closed: the file is truncated, or the element at this position is malformed.");
        }
    }

    private void skipRows(JsonScanner scanner) {
        headerEnd = scanner.peekToken() == '[' ? scanner.getPosition() + 1 : 0;
        scanner.skipValue();
    }

    private boolean isSingleArray() {
        return headerEnd > 0;
    }

    private int findRecordEnd(byte[] bytes, int start, int end) {
        if (!isSingleArray()) {
            return JsonBoundaryScanner.findDocumentEnd(bytes, start, end);
        }
        int separatorIndex = JsonBoundaryScanner.findElementEnd(bytes, start, end);
        return separatorIndex != JsonBoundaryScanner.NOT_FOUND && bytes[separatorIndex] == ','
                ? separatorIndex + 1
                : JsonBoundaryScanner.NOT_FOUND;
    }
}
