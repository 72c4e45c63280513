package io.millrace.core.inference;

import io.millrace.api.format.Cutter;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A file as the input of detection. Each scan reads it again through its source.
final class FileInput implements DetectionInput {
    private final Source source;
    private final byte[] prefix;
    private long lineNumber;

    FileInput(Source source, byte[] prefix) {
        this.source = source;
        this.prefix = prefix;
    }

    @Override
    public boolean isFile() {
        return true;
    }

    @Override
    public List<byte[]> getSamples() {
        return List.of(prefix);
    }

    @Override
    public void scan(Cutter framer, RecordVisitor visitor) {
        var sourceOutput = new Feed() {
            byte @Nullable [] header;
            boolean isStopped;

            @Override
            public Cutter cutter() {
                return framer;
            }

            @Override
            public void accept(Split split, Message message) {
                ByteBuffer value = message.value();
                if (isStopped || value == null) {
                    return;
                }
                if (header == null && (header = message.head()) != null) {
                    visitor.visitHeader(header);
                }
                lineNumber = message.line();
                isStopped = !visitor.visitRecord(
                        value.array(), value.arrayOffset() + value.position(), value.arrayOffset() + value.limit());
            }

            @Override
            public void advance(Split split, Position next) {}
        };
        try (SplitReader reader = source.open(source.preview(1), 0)) {
            while (!reader.poll(sourceOutput, Duration.ZERO) && !sourceOutput.isStopped) {
                // `sourceOutput` passes each record to `visitor`.
            }
        }
    }

    @Override
    public long getLineNumber() {
        return lineNumber;
    }
}
