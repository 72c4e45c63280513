package io.millrace.core.internal.convert;

import static io.millrace.core.internal.convert.FieldConversions.INVALID;
import static io.millrace.core.internal.convert.FieldConversions.convert;
import static io.millrace.core.internal.convert.FieldConversions.convertToString;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static java.time.temporal.ChronoUnit.MICROS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.data.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/// Compares the byte parsers with the JDK's parsers.
final class RandomValuesTest {
    private static final String SEED = "20240105";

    @Property(seed = SEED, tries = 3000)
    void integerAgreesWithBigDecimal(
            @ForAll("generateNumbers") String field, @ForAll @IntRange(min = 1, max = 8) int bytes) {
        var value = new BigDecimal(field);
        boolean fits =
                value.stripTrailingZeros().scale() <= 0 && value.toBigInteger().bitLength() < bytes * 8;

        assertThat(convertToString(Type.Int.ofBits(bytes * 8), field))
                .isEqualTo(fits ? value.toBigInteger().toString() : INVALID);
    }

    @Property(seed = SEED)
    void everyLongIsValid(@ForAll long value) {
        assertThat(convert(Type.Int.ofBits(64), Long.toString(value)).getLong(0))
                .isEqualTo(value);
    }

    @Property(seed = SEED, tries = 5000)
    void decimalAgreesWithBigDecimal(
            @ForAll("generateNumbers") String field,
            @ForAll @IntRange(min = 1, max = 40) int precision,
            @ForAll @IntRange(min = -2, max = 20) int scale) {
        BigDecimal rounded = new BigDecimal(field).setScale(scale, RoundingMode.HALF_UP);
        boolean fits = rounded.abs().compareTo(BigDecimal.ONE.scaleByPowerOfTen(precision - scale)) < 0;

        assertThat(convertToString(new Type.Decimal(precision, scale), field))
                .isEqualTo(fits ? rounded.toPlainString() : INVALID);
        assertThat(convertToString(Type.Decimal.UNLIMITED, field)).isEqualTo(new BigDecimal(field).toPlainString());
    }

    @Property(seed = SEED, tries = 5000)
    void floatAgreesWithJdkParser(@ForAll("generateNumbers") String field) {
        assertThat(convertToString(new Type.Real(false), field)).isEqualTo(Double.toString(Double.parseDouble(field)));
        assertThat(convertToString(new Type.Real(true), field)).isEqualTo(Float.toString(Float.parseFloat(field)));
    }

    @Property(seed = SEED)
    void dateAgreesWithJavaTime(@ForAll @IntRange(min = -719_162, max = 2_932_896) int day) {
        assertThat(convert(new Type.Date(), LocalDate.ofEpochDay(day).toString())
                        .getLong(0))
                .isEqualTo(day);
    }

    @Property(seed = SEED)
    void timestampWithoutOffsetAgreesWithJavaTime(
            @ForAll("generateDateTimes") LocalDateTime dateTime, @ForAll("generateZones") ZoneId zone) {
        LocalDateTime rounded = dateTime.plusNanos(500).truncatedTo(MICROS);
        String field = ISO_LOCAL_DATE_TIME.format(dateTime);

        assertThat(convertToInstant(false, zone, field)).isEqualTo(rounded.toInstant(UTC));
        assertThat(convertToInstant(true, zone, field))
                .isEqualTo(rounded.atZone(zone).toInstant());
    }

    @Property(seed = SEED)
    void timestampWithOffsetAgreesWithJavaTime(
            @ForAll("generateDateTimes") LocalDateTime dateTime,
            @ForAll("generateZones") ZoneId zone,
            @ForAll @IntRange(min = -18 * 60, max = 18 * 60) int minutes) {
        var offset = ZoneOffset.ofTotalSeconds(minutes * 60);
        Instant rounded = dateTime.plusNanos(500).truncatedTo(MICROS).toInstant(offset);
        String field = ISO_LOCAL_DATE_TIME.format(dateTime) + offset;

        assertThat(convertToInstant(true, zone, field)).isEqualTo(rounded);
        assertThat(convertToInstant(false, zone, field))
                .isEqualTo(LocalDateTime.ofInstant(rounded, zone).toInstant(UTC));
    }

    /// A leading space forces any field onto the slow path.
    @Property(seed = SEED, tries = 5000)
    void fastAndSlowPathsAgreeOnMutatedValues(@ForAll("generateMutatedValues") String field) {
        Stream.of(
                        new Type.Bool(),
                        Type.Int.ofBits(64),
                        new Type.Decimal(9, 3),
                        new Type.Decimal(30, 4),
                        Type.Decimal.UNLIMITED,
                        new Type.Real(false),
                        new Type.Date(),
                        new Type.Time(3),
                        new Type.Timestamp(6, true))
                .forEach(type -> assertThat(convertToString(type, field))
                        .as("%s", type)
                        .isEqualTo(convertToString(type, " " + field)));
    }

    @Provide
    Arbitrary<String> generateNumbers() {
        Arbitrary<String> digits = Arbitraries.oneOf(
                Arbitraries.strings().numeric().ofMaxLength(21),
                Arbitraries.strings().withChars("0459").ofMaxLength(6));
        return Combinators.combine(
                        Arbitraries.of("", "", "-", "-", "+"),
                        digits,
                        Arbitraries.oneOf(Arbitraries.just(""), digits.map(fraction -> "." + fraction)),
                        Arbitraries.of("", "", "", "", "e5", "E-7"))
                .filter((_, integerPart, fraction, _) -> !integerPart.isEmpty() || fraction.length() > 1)
                .as((sign, integerPart, fraction, exponent) -> sign + integerPart + fraction + exponent);
    }

    @Provide
    Arbitrary<LocalDateTime> generateDateTimes() {
        return Combinators.combine(
                        Arbitraries.longs().between(-62_135_000_000L, 253_402_000_000L),
                        Arbitraries.integers().between(0, 999_999_999))
                .as((second, nano) -> LocalDateTime.ofEpochSecond(second, nano, UTC));
    }

    @Provide
    Arbitrary<ZoneId> generateZones() {
        return Arbitraries.of("UTC", "-03:30", "America/New_York", "Australia/Lord_Howe", "Pacific/Apia")
                .map(ZoneId::of);
    }

    @Provide
    Arbitrary<String> generateMutatedValues() {
        return Combinators.combine(
                        Arbitraries.of(
                                "true",
                                "-12.50",
                                "2024-02-29",
                                "23:59:59.25",
                                "2024-01-31 10:00:00",
                                "2024-01-31T10:00:00.5+08:00",
                                "2024-01-31 10:00:00-05"),
                        Arbitraries.integers().between(0, 1000),
                        Arbitraries.strings().withChars("0169-+.:/TZé ").ofMaxLength(2))
                .as((value, index, replacement) -> new StringBuilder(value)
                        .replace(index % value.length(), index % value.length() + 1, replacement)
                        .toString());
    }

    private static Instant convertToInstant(boolean zoned, ZoneId zone, String field) {
        return Instant.EPOCH.plus(
                convert(new Type.Timestamp(6, zoned), zone, field.getBytes(UTF_8))
                        .getLong(0),
                MICROS);
    }
}
