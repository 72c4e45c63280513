package io.millrace.core.internal.order;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

final class MessageCopierTest {
    private final MessageCopier copier = new MessageCopier();

    @Test
    void copiesEqualTheirOriginalsAfterTheBufferIsOverwritten() {
        List<String> values = List.of(
                "schema:1",
                "schema:22",
                "schema:1",
                "schema",
                "schema:1 and more",
                "",
                "other",
                "x".repeat(20_000),
                "xx");

        List<MessageCopier.ValueCopy> copies =
                values.stream().map(this::copyAndOverwrite).toList();

        assertThat(copies.stream().map(copy -> UTF_8.decode(copy.toBuffer()).toString()))
                .containsExactlyElementsOf(values);
        assertThat(copies.stream().map(copy -> copy.toBuffer().remaining()))
                .containsExactlyElementsOf(values.stream().map(String::length).toList());
    }

    @Test
    void scratchIsUsedOnlyForValuesThatFit() {
        var _ = copyAndOverwrite("schema:1");
        var scratch = new byte[10];

        ByteBuffer large = copyAndOverwrite("schema:4444").toBuffer(scratch);
        ByteBuffer small = copyAndOverwrite("schema:22").toBuffer(scratch);

        assertThat(scratch).startsWith("schema:22".getBytes(UTF_8));
        assertThat(UTF_8.decode(small).toString()).isEqualTo("schema:22");
        assertThat(UTF_8.decode(large).toString()).isEqualTo("schema:4444");
    }

    private MessageCopier.ValueCopy copyAndOverwrite(String value) {
        byte[] bytes = ("--" + value + "--").getBytes(UTF_8);
        MessageCopier.ValueCopy copy = requireNonNull(copier.copyValue(ByteBuffer.wrap(bytes, 2, value.length())));
        Arrays.fill(bytes, (byte) 0);
        return copy;
    }
}
