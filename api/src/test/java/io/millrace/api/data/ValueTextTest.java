package io.millrace.api.data;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

final class ValueTextTest {
    @Example
    void valuesAreFormattedAsInSql() {
        assertThat(formatValue(new Type.Bool(), 1)).isEqualTo("true");
        assertThat(formatValue(Type.Int.ofBits(64), Long.MIN_VALUE)).isEqualTo("-9223372036854775808");
        assertThat(formatValue(new Type.Decimal(18, 10), -50)).isEqualTo("-0.0000000050");
        assertThat(formatValue(new Type.Real(true), Double.doubleToLongBits(0.1f)))
                .isEqualTo("0.1");
        assertThat(formatValue(new Type.Date(), -719_162)).isEqualTo("0001-01-01");
        assertThat(formatValue(new Type.Time(6), 50_000)).isEqualTo("00:00:00.05");
        assertThat(formatValue(new Type.Timestamp(6, true), -1)).isEqualTo("1969-12-31 23:59:59.999999+00:00");
    }

    @Property(seed = "20240105")
    void timestampAgreesWithJavaTime(
            @ForAll @LongRange(min = -62_135_596_800_000_000L, max = 253_402_300_799_999_999L) long micros) {
        LocalDateTime dateTime = LocalDateTime.of(1970, 1, 1, 0, 0).plus(micros, ChronoUnit.MICROS);

        assertThat(formatValue(new Type.Timestamp(6, false), micros))
                .isEqualTo(ISO_LOCAL_DATE_TIME.format(dateTime).replace('T', ' '));
    }

    private static String formatValue(Type type, long value) {
        ColumnVector vector = new Chunk(List.of(type)).vector(0);
        vector.setLong(0, value);
        return ValueText.of(vector, 0);
    }
}
