package io.millrace.testkit;

import io.millrace.api.format.Cutter;
import io.millrace.api.format.DetectionInput;
import java.util.Arrays;
import java.util.List;

/// An in-memory input for a [io.millrace.api.format.Guesser].
public final class MemoryInput implements DetectionInput {
    private static final int SAMPLE_BYTES = 1 << 20;

    private final byte[] content;
    private final boolean isFile;
    private int offset;
    private long lineNumber;
    private boolean isStopped;

    private MemoryInput(byte[] content, boolean isFile) {
        this.content = content;
        this.isFile = isFile;
    }

    /// Returns the input of a file with `content`.
    public static MemoryInput ofFile(byte[] content) {
        return new MemoryInput(content, true);
    }

    /// Returns the input of a stream with one split, in which each line of `content` is a message.
    public static MemoryInput ofMessages(byte[] content) {
        return new MemoryInput(content, false);
    }

    @Override
    public boolean isFile() {
        return isFile;
    }

    @Override
    public List<byte[]> getSamples() {
        return List.of(Arrays.copyOf(content, Math.min(content.length, SAMPLE_BYTES)));
    }

    @Override
    public void scan(Cutter fileCutter, RecordVisitor visitor) {
        offset = 0;
        lineNumber = 1;
        isStopped = false;
        Cutter cutter = isFile ? fileCutter : Cutter.lines();
        if (isFile) {
            cutter.head(getSamples().getFirst(), content.length <= SAMPLE_BYTES, this::advance);
            visitor.visitHeader(Arrays.copyOf(content, offset));
        }
        Cutter.Pieces records = (end, lineCount) -> {
            isStopped = isStopped || !visitor.visitRecord(content, offset, end);
            advance(end, lineCount);
        };
        cutter.cut(content, offset, content.length, records);
        if (offset < content.length) {
            records.add(content.length, 0);
        }
    }

    @Override
    public long getLineNumber() {
        return lineNumber;
    }

    private void advance(int end, int lineCount) {
        offset = end;
        lineNumber += lineCount;
    }
}
