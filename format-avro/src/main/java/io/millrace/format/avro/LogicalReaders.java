package io.millrace.format.avro;

import io.millrace.api.data.Type;
import io.millrace.api.format.RowSchema;
import io.millrace.format.avro.PrimitiveReaders.ByteStringReader;
import io.millrace.format.avro.PrimitiveReaders.VarintReader;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.schema.value.ValueWriter;
import java.util.Optional;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/// The readers of the logical types in the Avro specification.
final class LogicalReaders {
    private static final int MILLI_DIGITS = 3;
    private static final int MICRO_DIGITS = 6;
    private static final int NANO_DIGITS = 9;

    private LogicalReaders() {}

    /// Returns the reader of the logical type of `schema`, unless it has none, or one that is unknown or invalid.
    ///
    /// @param size the size of a [ByteStringReader] for `schema`
    static Optional<ValueReader> findReader(Schema schema, int size) {
        LogicalType logicalType = schema.getLogicalType();
        if (logicalType instanceof LogicalTypes.Decimal decimal) {
            return Optional.of(createDecimalReader(size, decimal.getPrecision(), decimal.getScale()));
        }
        return Optional.ofNullable(
                switch (logicalType == null ? "" : logicalType.getName()) {
                    case "big-decimal" -> new BigDecimalReader(size);
                    case "uuid" -> createUuidReader(size);
                    case "date" -> new DateReader();
                    case "time-millis" -> createTimeReader(MILLI_DIGITS);
                    case "time-micros" -> createTimeReader(MICRO_DIGITS);
                    case "timestamp-millis" -> createTimestampReader(MILLI_DIGITS, true);
                    case "timestamp-micros" -> createTimestampReader(MICRO_DIGITS, true);
                    case "timestamp-nanos" -> createTimestampReader(NANO_DIGITS, true);
                    case "local-timestamp-millis" -> createTimestampReader(MILLI_DIGITS, false);
                    case "local-timestamp-micros" -> createTimestampReader(MICRO_DIGITS, false);
                    case "local-timestamp-nanos" -> createTimestampReader(NANO_DIGITS, false);
                    case "duration" -> new DurationReader();
                    default -> null;
                });
    }

    private static ValueReader createDecimalReader(int size, int precision, int scale) {
        return new ByteStringReader(new Type.Decimal(precision, scale), size) {
            @Override
            public void read(BinaryInput in, ValueWriter out) {
                int start = advance(in);
                out.writeDecimal(in.getBytes(), start, in.getPosition(), scale);
            }
        };
    }

    private static ValueReader createUuidReader(int size) {
        return new ByteStringReader(ColumnTypes.UUID, size) {
            @Override
            public RowSchema.Field describeField(String name) {
                return new RowSchema.Field(name, getType(), false, "uuid", null, false);
            }

            @Override
            public void read(BinaryInput in, ValueWriter out) {
                int start = advance(in);
                if (size == PrimitiveReaders.LENGTH_PREFIXED) {
                    out.writeSymbol(in.getBytes(), start, in.getPosition());
                } else {
                    out.writeUuid(in.getBytes(), start);
                }
            }
        };
    }

    private static ValueReader createTimeReader(int digits) {
        long nanosPerUnit = Math.powExact(10L, NANO_DIGITS - digits);
        long maxValue = Long.MAX_VALUE / nanosPerUnit;
        return new VarintReader(new Type.Time(digits)) {
            @Override
            public void read(BinaryInput in, ValueWriter out) {
                long value = in.readZigzag();
                if (value > maxValue || value < -maxValue) {
                    throw new InvalidMessageException("The value %d is out of range for a time.".formatted(value));
                }
                out.writeTime(value * nanosPerUnit);
            }
        };
    }

    private static ValueReader createTimestampReader(int digits, boolean isInstant) {
        return new VarintReader(new Type.Timestamp(Math.min(digits, MICRO_DIGITS), isInstant)) {
            @Override
            public void read(BinaryInput in, ValueWriter out) {
                long value = in.readZigzag();
                // With constant divisors, the compiler replaces the divisions with multiplications.
                switch (digits) {
                    case MILLI_DIGITS -> out.writeEpochTime(value, 1_000, isInstant);
                    case MICRO_DIGITS -> out.writeEpochTime(value, 1_000_000, isInstant);
                    default -> out.writeEpochTime(value, 1_000_000_000, isInstant);
                }
            }
        };
    }

    private static final class DateReader extends VarintReader {
        DateReader() {
            super(ColumnTypes.DATE);
        }

        @Override
        public void read(BinaryInput in, ValueWriter out) {
            out.writeDate(readInt(in));
        }
    }

    /// The bytes contain the unscaled value as Avro `bytes`, and then the scale as an Avro `int`.
    private static final class BigDecimalReader extends ByteStringReader {
        BigDecimalReader(int size) {
            super(Type.Decimal.UNLIMITED, size);
        }

        @Override
        public void read(BinaryInput in, ValueWriter out) {
            int start = advance(in);
            int end = in.getPosition();
            in.setPosition(start);
            int unscaledStart = in.advance(in.readZigzag());
            int unscaledEnd = in.getPosition();
            int scale = readInt(in);
            if (in.getPosition() != end) {
                throw new InvalidMessageException("The length of a big-decimal is %d, but that of its content is %d."
                        .formatted(end - start, in.getPosition() - start));
            }
            out.writeDecimal(in.getBytes(), unscaledStart, unscaledEnd, scale);
        }
    }

    /// Months, days and milliseconds, as unsigned little-endian integers.
    private static final class DurationReader extends ByteStringReader {
        DurationReader() {
            super(ColumnTypes.INTERVAL, 3 * Integer.BYTES);
        }

        @Override
        public RowSchema.Field describeField(String name) {
            return new RowSchema.Field(name, getType(), false, "duration", null, false);
        }

        @Override
        public void read(BinaryInput in, ValueWriter out) {
            long months = Integer.toUnsignedLong(in.readFixed32());
            long days = Integer.toUnsignedLong(in.readFixed32());
            long millis = Integer.toUnsignedLong(in.readFixed32());
            out.writeInterval(months, days, millis / 1_000, millis % 1_000 * 1_000_000);
        }
    }
}
