package io.millrace.api.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class ChunkTest {
    private final Chunk chunk = new Chunk(List.of(Type.Int.ofBits(64), Type.Text.UNLIMITED));

    @Test
    void rowsSurviveGrowth() {
        for (int row = 0; row < 1000; row++) {
            setCurrentRow(row);
            chunk.endRow();
        }

        assertThat(chunk.size()).isEqualTo(1000);
        for (int row = 0; row < 1000; row++) {
            assertThat(chunk.vector(0).getLong(row)).isEqualTo(row);
            assertThat(ValueText.of(chunk.vector(1), row)).isEqualTo("row " + row);
        }
    }

    @Test
    void discardedRowLeavesNoValues() {
        for (int row = 0; row < 40; row++) {
            setCurrentRow(row);
            chunk.truncate(chunk.size());
            chunk.endRow();

            assertThat(chunk.vector(0).isNull(row)).isTrue();
            assertThat(chunk.vector(1).isNull(row)).isTrue();
        }
    }

    @Test
    void truncatingKeepsEarlierRows() {
        setCurrentRow(1);
        chunk.endRow();
        setCurrentRow(2);
        chunk.endRow();

        chunk.truncate(1);
        setCurrentRow(3);
        chunk.endRow();

        assertThat(ValueText.of(chunk.vector(1), 0)).isEqualTo("row 1");
        assertThat(ValueText.of(chunk.vector(1), 1)).isEqualTo("row 3");
    }

    @Test
    void emptiedChunkCountsNoBytesAndKeepsItsBuffer() {
        setCurrentRow(1);
        chunk.endRow();
        byte[] buffer = chunk.vector(1).bytes();
        assertThat(chunk.estimateSizeBytes()).isGreaterThan("row 1".length());

        chunk.truncate(0);
        assertThat(chunk.estimateSizeBytes()).isZero();

        setCurrentRow(2);
        assertThat(chunk.vector(1).bytes()).isSameAs(buffer);
    }

    @Test
    void rangeIsCopiedWithNullsAndDeletions() {
        for (int row = 0; row < 100; row++) {
            if (row != 50) {
                setCurrentRow(row);
            }
            if (row == 60) {
                chunk.endDeletion();
            } else {
                chunk.endRow();
            }
        }
        var copy = new Chunk(List.of(chunk.vector(0).type(), chunk.vector(1).type()));

        copy.add(chunk, 0, 1);
        copy.add(chunk, 41, 100);

        assertThat(copy.size()).isEqualTo(60);
        assertThat(copy.vector(0).isNull(10) && copy.vector(1).isNull(10)).isTrue();
        assertThat(IntStream.range(0, 60).filter(copy::isDeletion)).containsExactly(20);
        assertThat(copy.vector(0).getLong(59)).isEqualTo(99);
        assertThat(ValueText.of(copy.vector(1), 59)).isEqualTo("row 99");
    }

    private void setCurrentRow(int number) {
        byte[] text = ("<row " + number + ">").getBytes(UTF_8);
        chunk.vector(0).setLong(chunk.size(), number);
        chunk.vector(1).setBytes(chunk.size(), text, 1, text.length - 1);
    }
}
