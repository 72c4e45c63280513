package io.millrace.core.internal.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.data.ValueText;
import io.millrace.api.format.Format;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.job.Job;
import io.millrace.json.JsonValue;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Renders the raw bytes of rows as text for users. Not thread-safe.
public final class RowRenderer {
    private final Format format;
    private final boolean hasEnvelope;
    private boolean hasFailed;

    /// Creates a renderer for the rows of `job` in `format`, which the caller closes.
    public RowRenderer(Job job, Format format) {
        hasEnvelope = job.findEnvelope().isPresent();
        this.format = format;
    }

    /// Returns the row as JSON if the format can render it, and otherwise [#formatBytes]. It may do I/O.
    public String renderRow(byte[] raw, byte @Nullable [] header, MessageMetadata metadata) {
        try {
            String text = hasFailed
                    ? formatBytes(raw)
                    : format.renderAsJson(raw, header, metadata, metadata.isTombstone())
                            .orElseGet(() -> formatBytes(raw));
            return hasEnvelope ? omitSchema(text) : text;
        } catch (MillraceException _) {
            // The other rows do not wait for the same failure.
            hasFailed = true;
            return formatBytes(raw);
        }
    }

    /// Returns the payload if `event` has Connect's wrapper, whose schema would fill any excerpt of the event.
    private static String omitSchema(String event) {
        return JsonValue.parse(event)
                .filter(value -> value instanceof JsonValue.JsonObject object
                        && object.names().equals(List.of("schema", "payload")))
                .flatMap(wrapper -> wrapper.findMember("payload"))
                .map(JsonValue::json)
                .orElse(event);
    }

    /// Returns the bytes as text, or in hexadecimal if the format is binary and they are not text. It does no I/O.
    public String formatBytes(byte[] raw) {
        String text = Wording.decodeUtf8(raw, 0, raw.length);
        boolean isBinary = format.isBinary()
                && !(Arrays.equals(text.getBytes(UTF_8), raw) && text.chars().noneMatch(Character::isISOControl));
        return isBinary ? ValueText.formatBytes(raw, 0, raw.length) : text;
    }
}
