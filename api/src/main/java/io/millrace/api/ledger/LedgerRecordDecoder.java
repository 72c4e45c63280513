package io.millrace.api.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Reads what [LedgerRecordEncoder] writes. It relies on the left-to-right evaluation of arguments.
final class LedgerRecordDecoder {
    private final ByteBuffer input;

    private LedgerRecordDecoder(byte[] bytes) {
        input = ByteBuffer.wrap(bytes);
    }

    static LedgerRecord decodeRecord(byte[] bytes) {
        try {
            return new LedgerRecordDecoder(bytes).readRecord();
        } catch (BufferUnderflowException | IllegalArgumentException | DateTimeException e) {
            throw new MillraceException(
                    "A ledger record of %d bytes is corrupt. Restore the target from a backup.".formatted(bytes.length),
                    e);
        }
    }

    private LedgerRecord readRecord() {
        long format = input.getLong();
        if (format > LedgerRecordEncoder.FORMAT) {
            throw new MillraceException(
                    "A ledger record has format %d, but this release supports formats up to %d. Upgrade Millrace."
                            .formatted(format, LedgerRecordEncoder.FORMAT));
        }
        return switch (LedgerKey.Kind.valueOf(readText())) {
            case JOB -> new LedgerRecord.OfJob(readJob());
            case NAME -> new LedgerRecord.OfName(readText(), input.getLong());
            case LEASE -> new LedgerRecord.OfLease(input.getLong(), new Lease(readText(), readInstant(), readText()));
            case PROGRESS -> new LedgerRecord.OfProgress(input.getLong(), readProgress(), readText());
            case REJECT -> new LedgerRecord.OfReject(input.getLong(), readReject());
        };
    }

    private JobRecord readJob() {
        return new JobRecord(
                input.getLong(),
                readText(),
                JobKind.valueOf(readText()),
                input.getLong(),
                readInstant(),
                readStatus(),
                readText(),
                readText(),
                null);
    }

    private JobRecord.Status readStatus() {
        return new JobRecord.Status(
                JobRecord.State.valueOf(readText()),
                readInstant(),
                ErrorCode.valueOf(readText()),
                readText(),
                readList(input.getLong(), this::readRemediation),
                readNullable(Split::new));
    }

    private Remediation readRemediation() {
        return new Remediation(Remediation.Action.valueOf(readText()), readText(), readText(), readText());
    }

    private SplitProgress readProgress() {
        return new SplitProgress(
                new Split(readText()),
                new Position(readText()),
                readCounters(),
                new SplitProgress.ErrorWindow(readInstant(), input.getLong(), input.getLong()),
                readBoolean(),
                readText(),
                readMap(input::getLong),
                readMap(this::readCounters),
                readText());
    }

    private Reject readReject() {
        return new Reject(
                readText(),
                new Split(readText()),
                readText(),
                input.getLong(),
                readBytes(),
                readNullableBytes(),
                readMetadata(),
                readNullable(text -> text),
                readNullable(text -> text),
                readText(),
                readInstant(),
                readBoolean());
    }

    private MessageMetadata readMetadata() {
        return new MessageMetadata(
                readNullable(text -> text),
                readNullable(Long::valueOf),
                readNullable(Long::valueOf),
                readNullable(Instant::parse),
                readNullableBytes(),
                readMap(this::readBytes),
                readBoolean());
    }

    private LoadCounters readCounters() {
        return LoadCounters.fromList(readList(LoadCounters.ZERO.toList().size(), input::getLong));
    }

    private static <T> List<T> readList(long size, Supplier<T> elementReader) {
        var elements = new ArrayList<T>();
        while (elements.size() < size) {
            elements.add(elementReader.get());
        }
        return elements;
    }

    private <T> Map<String, T> readMap(Supplier<T> valueReader) {
        var map = new HashMap<String, T>();
        for (long remainingCount = input.getLong(); remainingCount > 0; remainingCount--) {
            map.put(readText(), valueReader.get());
        }
        return map;
    }

    private Instant readInstant() {
        return Instant.parse(readText());
    }

    private boolean readBoolean() {
        return Boolean.parseBoolean(readText());
    }

    private String readText() {
        return UTF_8.decode(readBytes()).toString();
    }

    private <T> @Nullable T readNullable(Function<String, T> parser) {
        ByteBuffer bytes = readNullableBytes();
        return bytes == null ? null : parser.apply(UTF_8.decode(bytes).toString());
    }

    private ByteBuffer readBytes() {
        ByteBuffer bytes = readNullableBytes();
        if (bytes == null) {
            throw new IllegalArgumentException("A required field is null.");
        }
        return bytes;
    }

    private @Nullable ByteBuffer readNullableBytes() {
        long length = input.getLong();
        if (length < 0) {
            return null;
        } else if (length > input.remaining()) {
            throw new BufferUnderflowException();
        }
        var bytes = new byte[(int) length];
        input.get(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
