package io.millrace.core.monitoring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Origin;
import io.millrace.api.ledger.Reject;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.envelope.ChangeCollector;
import io.millrace.core.internal.envelope.ChangeDecoder;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.Envelope;
import io.millrace.core.internal.envelope.EnvelopeFactory;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.load.RejectedRowReplayer;
import io.millrace.core.job.Job;
import io.millrace.toolkit.Identifiers;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Locates the invalid field of a rejected row, by decoding the row again with the job's format.
final class InvalidFieldLocator {
    private final Map<String, List<String>> fieldNamesByTable = new HashMap<>();
    private final Format format;
    private final @Nullable Envelope envelope;
    private boolean hasFailed;

    InvalidFieldLocator(Format format, Job job, List<TableBinding> bindings) {
        for (TableBinding binding : bindings) {
            fieldNamesByTable.put(
                    binding.table().name(),
                    (job.columns().isEmpty() ? binding.loaded() : job.columns())
                            .stream()
                                    .map(name -> Identifiers.findMatch(name, binding.loaded())
                                            .orElse(name))
                                    .toList());
        }
        this.format = format;
        envelope = EnvelopeFactory.createEnvelope(job, format);
    }

    RejectedRowDetail locateInvalidField(RejectedRowDetail detail) {
        Reject reject = detail.reject();

        List<String> fieldNames = fieldNamesByTable.getOrDefault(detail.table(), List.of());
        int fieldIndex = reject.column() == null ? -1 : fieldNames.indexOf(reject.column());
        if (hasFailed || fieldIndex < 0 || reject.metadata().isTombstone()) {
            return detail;
        }
        var recorder = new FieldRangeRecorder(fieldNames, fieldIndex, reject.copyRawBytes());
        try {
            if (envelope == null) {
                decodeRow(reject, recorder);
            } else {
                decodeEvent(envelope, detail, recorder);
            }
        } catch (MillraceException _) {
            // The row is shown without a location. The other rows do not wait for the same failure.
            hasFailed = true;
            return detail;
        }
        return detail.withInvalidField(recorder.getSpan(detail.row()));
    }

    private void decodeRow(Reject reject, FieldRangeRecorder recorder) {
        try (Decoder decoder = format.open(recorder)) {
            byte[] header = reject.copyHeaderBytes();
            if (header != null) {
                decoder.follow(header);
            }
            decoder.decode(recorder.raw, 0, recorder.raw.length, reject.metadata());
        }
    }

    private static void decodeEvent(Envelope envelope, RejectedRowDetail detail, FieldRangeRecorder recorder) {
        var message = new RejectedRowReplayer.ReplayedMessage(detail.reject());
        try (EnvelopeReader reader = envelope.openReader();
                ChangeDecoder decoder =
                        reader.openDecoder(new FieldCollector(requireNonNullElse(detail.table(), ""), recorder))) {
            ChangeEvent event = reader.readEvent(message);
            if (event.kind() == ChangeEvent.Kind.ROWS) {
                decoder.decodeRows(message, event, message.getOrigin());
            }
        }
    }

    /// Passes both the rows and the keys of an event to `fields`.
    private record FieldCollector(String table, Fields fields) implements ChangeCollector {
        @Override
        public String getTableName() {
            return table;
        }

        @Override
        public void filterRow(Origin origin) {}

        @Override
        public Fields getRowFields() {
            return fields;
        }

        @Override
        public Fields findKeyFields() {
            return fields;
        }

        @Override
        public void beginKeyChange() {}
    }

    /// Records the byte range of one field in a row.
    private static final class FieldRangeRecorder extends Fields.Discarding {
        private final int targetFieldIndex;
        private final byte[] raw;
        private int start = -1;
        private int length;

        FieldRangeRecorder(List<String> fieldNames, int targetFieldIndex, byte[] raw) {
            super(fieldNames);
            this.targetFieldIndex = targetFieldIndex;
            this.raw = raw;
        }

        @Override
        public void setSourceRange(int fieldIndex, byte[] message, int startIndex, int endIndex) {
            if (fieldIndex == targetFieldIndex) {
                length = endIndex - startIndex;
                start = Arrays.equals(message, raw)
                        ? startIndex
                        : findUniqueOffset(new String(message, startIndex, length, ISO_8859_1));
            }
        }

        /// An unescaped copy does not replace the range that the decoder has reported.
        @Override
        public void text(int fieldIndex, byte[] utf8, int startIndex, int endIndex) {
            if (start < 0 || Arrays.equals(utf8, raw)) {
                setSourceRange(fieldIndex, utf8, startIndex, endIndex);
            }
        }

        @Override
        public void setCanonical(int fieldIndex, byte[] ascii, int startIndex, int endIndex) {
            text(fieldIndex, ascii, startIndex, endIndex);
        }

        RejectedRowDetail.@Nullable Span getSpan(String row) {
            boolean isEntireRow = row.equals(Wording.decodeUtf8(raw, 0, raw.length));
            // The row's text may omit the message's framing or its wrapper.
            byte[] rowBytes = row.getBytes(UTF_8);
            int rowStart = isEntireRow ? 0 : new String(raw, ISO_8859_1).lastIndexOf(new String(rowBytes, ISO_8859_1));
            if (rowStart < 0 || start < rowStart) {
                return null;
            }
            boolean isEscaped = isEntireRow && !Arrays.equals(raw, rowBytes);
            return new RejectedRowDetail.Span(
                    countCodePoints(rowStart, start, isEscaped), countCodePoints(start, start + length, isEscaped));
        }

        /// Locates a value that the decoder has copied. It returns -1 unless the value occurs exactly once.
        private int findUniqueOffset(String value) {
            var rowText = new String(raw, ISO_8859_1);
            return rowText.indexOf(value) == rowText.lastIndexOf(value) ? rowText.indexOf(value) : -1;
        }

        /// Returns the number of code points that a byte range occupies in the row's [Wording#decodeUtf8].
        private int countCodePoints(int startIndex, int endIndex, boolean isEscaped) {
            return isEscaped
                    ? IntStream.range(startIndex, endIndex)
                            .map(i -> raw[i] < 0 ? "\\xFF".length() : 1)
                            .sum()
                    : (int) new String(raw, startIndex, endIndex - startIndex, UTF_8)
                            .codePoints()
                            .count();
        }
    }
}
