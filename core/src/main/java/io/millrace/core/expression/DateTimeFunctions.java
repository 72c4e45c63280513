package io.millrace.core.expression;

import static io.millrace.api.function.SqlFunction.declare;
import static io.millrace.api.function.ValueType.DATE;
import static io.millrace.api.function.ValueType.DATETIME;
import static io.millrace.api.function.ValueType.DECIMAL;
import static io.millrace.api.function.ValueType.INSTANT;
import static io.millrace.api.function.ValueType.INTEGER;
import static io.millrace.api.function.ValueType.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.data.Type;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.ParameterType;
import io.millrace.api.function.SqlFunction;
import io.millrace.core.expression.DateTimeArithmetic.Unit;
import io.millrace.core.internal.convert.TimeZones;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Date and time functions, which use the job's time zone.
final class DateTimeFunctions {
    private static final int MICRO_DIGITS = 6;
    private static final Pattern WITH_OFFSET = Pattern.compile("(?i):\\d\\d([.,]\\d++)? ?(z|utc|gmt|[+-]\\d\\d)");
    private static final ParameterType FORMATTER =
            ParameterType.parsedWith(format -> MySqlDateFormat.parse(format).createFormatter());
    private static final ParameterType PARSER =
            ParameterType.parsedWith(format -> new MySqlDateParser(MySqlDateFormat.parse(format)));
    private static final ParameterType ZONE = ParameterType.parsedWith(TimeZones::parseZone);

    private static final ArgumentBinder ZONELESS_TIME = DateTimeFunctions::bindZonelessTime;
    private static final ArgumentBinder TIME_OF_DAY = DateTimeFunctions::extractTimeOfDay;

    private static final SqlFunction DATE_FORMAT = declare("date_format(time, format)", "`time` formatted as a string.")
            .withParameters(DATETIME, FORMATTER)
            .returning(TEXT, args -> args.get(1, DateTimeFormatter.class).format(args.getDateTime(0)));
    private static final SpecialForm STR_TO_DATE = new SpecialForm(
            "str_to_date(text, format)",
            "Parses a date or a timestamp. Trailing text is ignored, except PM or further digits of a year. `format` needs a year, a month and a day.",
            DateTimeFunctions::compileStrToDate);
    private static final SqlFunction NOW = declare(
                    "now|current_timestamp([digits])",
                    "The time at which the row is read, with `digits` fractional digits.")
            .withParameters(INTEGER)
            .nondeterministic()
            .returning(
                    INSTANT,
                    args -> getCurrentMicros(args.getCount() == 0 ? 0 : Math.clamp(args.getLong(0), 0, MICRO_DIGITS)));
    private static final SqlFunction FROM_SECOND = declareFromEpoch("second", 0);

    static final List<FunctionDeclaration> ALL = List.of(
            new SpecialForm(
                    "from_unixtime(seconds[, format])",
                    "The timestamp for a Unix time, formatted if `format` is specified. `seconds` may have a fraction.",
                    DateTimeFunctions::compileFromUnixTime),
            FROM_SECOND,
            declareFromEpoch("millisecond", 3),
            declareFromEpoch("microsecond", MICRO_DIGITS),
            new SpecialForm(
                    "unix_timestamp([time[, format]])",
                    "The Unix time of `time` in seconds, including any fraction. `time` defaults to `now()`.",
                    DateTimeFunctions::compileUnixTimestamp),
            STR_TO_DATE,
            DATE_FORMAT,
            NOW,
            new SpecialForm(
                    "curdate|current_date()",
                    "The date on which the row is read.",
                    (arguments, coercion) -> coercion.coerce(
                            ExpressionType.DATE, FunctionCompiler.compileCall(NOW, arguments, coercion))),
            declare("date|to_date(time)", "The date part of `time`.")
                    .withParameters(DATE)
                    .returning(DATE, args -> args.getLong(0)),
            declareFieldExtractor("year(time)", "The year.", ChronoField.YEAR),
            declareFieldExtractor("quarter(time)", "The quarter, from 1 to 4.", IsoFields.QUARTER_OF_YEAR),
            declareFieldExtractor("month(time)", "The month, from 1 to 12.", ChronoField.MONTH_OF_YEAR),
            declareFieldExtractor(
                    "day|dayofmonth(time)", "The day of the month, from 1 to 31.", ChronoField.DAY_OF_MONTH),
            declareFieldExtractor("hour(time)", "The hour, from 0 to 23.", ChronoField.HOUR_OF_DAY),
            declareFieldExtractor("minute(time)", "The minute, from 0 to 59.", ChronoField.MINUTE_OF_HOUR),
            declareFieldExtractor("second(time)", "The second, from 0 to 59.", ChronoField.SECOND_OF_MINUTE),
            new SpecialForm(
                    "date_add|adddate(time, count[, unit])",
                    "`time` plus `count` units, by default days. Also `date_add(time, INTERVAL n HOUR)` and `time + INTERVAL n HOUR`.",
                    (arguments, coercion) -> compileDateAdd(arguments, 1, coercion)),
            new SpecialForm(
                    "date_sub|subdate(time, count[, unit])",
                    "`time` minus `count` units, by default days.",
                    (arguments, coercion) -> compileDateAdd(arguments, -1, coercion)),
            declareUnitAdd(Unit.DAY),
            declareUnitAdd(Unit.HOUR),
            declareUnitAdd(Unit.MINUTE),
            declareUnitAdd(Unit.SECOND),
            new SpecialForm(
                    "date_trunc(time, unit)",
                    "`time` truncated to `'hour'`, `'day'`, `'week'` or another unit. The arguments may be in either order.",
                    DateTimeFunctions::compileDateTrunc),
            declare("datediff(a, b)", "The date of `a` minus the date of `b`, in days.")
                    .withParameters(DATE)
                    .returning(INTEGER, args -> (args.getLong(0) - args.getLong(1)) / TimeZones.MICROS_PER_DAY),
            declare(
                            "convert_tz(time, from, to)",
                            "`time` converted from the time zone `from` to `to`. An offset in a string `time` overrides `from`.")
                    .withParameters(ZONELESS_TIME, ZONE)
                    .returning(
                            DATETIME,
                            args -> DateTimeArithmetic.checkRange(() -> TimeZones.toLocal(
                                    args.get(0, ZonelessTime.class).toUtc(args.get(1, ZoneId.class)),
                                    args.get(2, ZoneId.class)))));

    /// A timestamp that is local time in `zone`, unless it has its own offset.
    private interface ZonelessTime {
        long toUtc(ZoneId zone);
    }

    private DateTimeFunctions() {}

    /// Extracts the time of day from a time, a timestamp, or a string that contains either.
    static CompiledExpression extractTimeOfDay(CompiledExpression value, TypeCoercion coercion) {
        if (value.type() != ExpressionType.TEXT) {
            return value.type() == ExpressionType.TIME
                    ? value
                    : coercion.coerce(ExpressionType.DATETIME, value)
                            .map(ExpressionType.TIME, micros -> Math.floorMod((Long) micros, TimeZones.MICROS_PER_DAY));
        }
        Function<byte[], @Nullable Object> timeParser = coercion.createParser(new Type.Time(MICRO_DIGITS), value);
        Function<byte[], @Nullable Object> timestampParser =
                coercion.createParser(new Type.Timestamp(MICRO_DIGITS, false), value);
        return coercion.mapOrCoerceToNull(value, ExpressionType.TIME, input -> {
            byte[] text = (byte[]) input;
            boolean isTimeOnly = text.length > 2 && (text[1] == ':' || text[2] == ':');
            return (isTimeOnly ? timeParser : timestampParser).apply(text) instanceof Long micros
                    ? Math.floorMod(micros, TimeZones.MICROS_PER_DAY)
                    : null;
        });
    }

    private static CompiledExpression bindZonelessTime(CompiledExpression time, TypeCoercion coercion) {
        if (time.type() != ExpressionType.TEXT) {
            return coercion.coerce(ExpressionType.DATETIME, time).map(ExpressionType.DATETIME, local ->
                    (ZonelessTime) zone -> TimeZones.toUtc((Long) local, zone));
        }
        Function<byte[], @Nullable Object> localParser =
                coercion.createParser(new Type.Timestamp(MICRO_DIGITS, false), time);
        Function<byte[], @Nullable Object> instantParser =
                coercion.createParser(new Type.Timestamp(MICRO_DIGITS, true), time);
        return coercion.mapOrCoerceToNull(time, ExpressionType.DATETIME, text -> {
            boolean hasOffset =
                    WITH_OFFSET.matcher(new String((byte[]) text, UTF_8)).find();
            return (hasOffset ? instantParser : localParser).apply((byte[]) text) instanceof Long micros
                    ? (ZonelessTime) zone -> hasOffset ? micros : TimeZones.toUtc(micros, zone)
                    : null;
        });
    }

    private static SpecialForm declareUnitAdd(Unit unit) {
        String units = unit.name().toLowerCase(Locale.ROOT) + "s";
        CompiledExpression name = CompiledExpression.ofConstant(ExpressionType.TEXT, units.getBytes(UTF_8));
        return new SpecialForm(
                units + "_add(time, count)",
                "`time` plus `count` %s.".formatted(units),
                (arguments, coercion) ->
                        compileDateAdd(List.of(arguments.getFirst(), arguments.getLast(), name), 1, coercion));
    }

    private static SqlFunction declareFromEpoch(String unit, int digits) {
        return declare("from_%s(count)".formatted(unit), "The timestamp for a Unix time in %ss.".formatted(unit))
                .withParameters(DECIMAL)
                .returning(
                        INSTANT,
                        args -> DateTimeArithmetic.checkRange(() -> args.getDecimal(0)
                                .movePointRight(MICRO_DIGITS - digits)
                                .setScale(0, RoundingMode.HALF_UP)
                                .longValueExact()));
    }

    private static SqlFunction declareFieldExtractor(String signature, String help, TemporalField field) {
        ParameterType time = field.isTimeBased() ? TIME_OF_DAY : DATETIME;
        return declare(signature, help)
                .withParameters(time)
                .returning(INTEGER, args -> args.getDateTime(0).getLong(field));
    }

    private static long getCurrentMicros(int digits) {
        long micros = Instant.EPOCH.until(Instant.now(), ChronoUnit.MICROS);
        return micros - micros % Math.powExact(10L, MICRO_DIGITS - digits);
    }

    private static CompiledExpression compileFromUnixTime(List<CompiledExpression> arguments, TypeCoercion coercion) {
        CompiledExpression time = FunctionCompiler.compileCall(FROM_SECOND, arguments.subList(0, 1), coercion);
        return arguments.size() == 1
                ? time
                : FunctionCompiler.compileCall(DATE_FORMAT, List.of(time, arguments.getLast()), coercion);
    }

    private static CompiledExpression compileUnixTimestamp(List<CompiledExpression> arguments, TypeCoercion coercion) {
        CompiledExpression time = switch (arguments.size()) {
            case 0 -> FunctionCompiler.compileCall(NOW, arguments, coercion);
            case 1 -> arguments.getFirst();
            default -> FunctionCompiler.compileCall(STR_TO_DATE, arguments, coercion);
        };
        return coercion.coerce(ExpressionType.INSTANT, time)
                .map(
                        ExpressionType.DECIMAL,
                        micros -> (Long) micros % TimeZones.MICROS_PER_SECOND == 0
                                ? BigDecimal.valueOf((Long) micros / TimeZones.MICROS_PER_SECOND)
                                : BigDecimal.valueOf((Long) micros, MICRO_DIGITS)
                                        .stripTrailingZeros());
    }

    private static CompiledExpression compileStrToDate(List<CompiledExpression> arguments, TypeCoercion coercion) {

        SqlFunction parser = declare("str_to_date(text, format)", "")
                .withParameters(TEXT, PARSER)
                .returning(
                        DATETIME,
                        args -> args.getBytes(0).length == 0
                                ? null
                                : DateTimeArithmetic.toEpochMicros(
                                        args.get(1, MySqlDateParser.class).parse(args.getBytes(0))));
        CompiledExpression time = FunctionCompiler.compileCall(parser, arguments, coercion);
        boolean isDate = arguments
                .getLast()
                .findStringConstant()
                .map(MySqlDateFormat::parse)
                .filter(MySqlDateFormat::isDateOnly)
                .isPresent();
        return isDate ? coercion.coerce(ExpressionType.DATE, time) : time;
    }

    private static CompiledExpression compileDateAdd(
            List<CompiledExpression> arguments, int direction, TypeCoercion coercion) {
        Unit unit = arguments.size() > 2 ? Unit.parseRequired(arguments.getLast()) : Unit.DAY;
        CompiledExpression time = arguments.getFirst();
        // MySQL rounds the count to an integer for every unit except seconds.
        boolean isSeconds = unit == Unit.SECOND;
        return coercion.coerce(ExpressionType.DATETIME, time)
                .combine(
                        coercion.coerce(ExpressionType.DECIMAL, arguments.get(1)),
                        getResultType(time, unit),
                        (micros, count) -> {
                            long units = TypeCoercion.roundToLong(
                                    ((BigDecimal) count).movePointRight(isSeconds ? MICRO_DIGITS : 0),
                                    RoundingMode.HALF_UP);
                            return (isSeconds ? Unit.MICROSECOND : unit).add((Long) micros, direction * units);
                        });
    }

    private static CompiledExpression compileDateTrunc(List<CompiledExpression> arguments, TypeCoercion coercion) {
        List<CompiledExpression> ordered = Unit.of(arguments.getFirst()).isPresent() ? arguments.reversed() : arguments;
        Unit unit = Unit.parseRequired(ordered.getLast());
        return coercion.coerce(ExpressionType.DATETIME, ordered.getFirst())
                .map(getResultType(ordered.getFirst(), unit), micros -> unit.truncate((Long) micros));
    }

    private static ExpressionType getResultType(CompiledExpression time, Unit unit) {
        return time.type() == ExpressionType.DATE && unit.isWholeDays() ? ExpressionType.DATE : ExpressionType.DATETIME;
    }
}
